#include "mcpvisor/routing/profile_recorder.hpp"

#include <algorithm>
#include <utility>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {
namespace {

// A list beyond these is left unknown.
constexpr std::size_t most_pages = 256;
constexpr std::size_t largest_list = 2 * mib;
/// A server may announce a change each time that it is listed.
constexpr unsigned most_announcements = 16;

/// Less what may differ between two answers of one list: cursors, and `_meta`.
bool have_same_items(const mcp::ListKind& kind, const Profile::Pages& a, const Profile::Pages& b) {
    return std::ranges::equal(a, b, [&](const Profile::Answer& one, const Profile::Answer& other) {
        return json::member(one.body, kind.member) == json::member(other.body, kind.member);
    });
}

}  // namespace

bool ProfileRecorder::take_news() {
    // Some servers with resources never answer for templates.
    const auto is_awaited = [&](const mcp::ListKind& kind) {
        return kind.list != mcp::Method::list_templates && process_.fetches[kind.index()].awaited;
    };
    return has_news_ && std::ranges::none_of(mcp::list_kinds, is_awaited) &&
           std::exchange(has_news_, false) && profile_;
}

void ProfileRecorder::launched(std::optional<Digest> content) {
    process_ = {.content = content};
    has_news_ = false;
}

void ProfileRecorder::begin() {
    if (!process_.content || !server_.takes_messages() || std::exchange(process_.has_begun, true)) {
        return;
    }
    Profile before = std::exchange(profile_, {}).value_or(Profile{});
    profile_ = {.audience = handshake_.audience(),
                .content = *process_.content,
                .greeting = handshake_.result()};
    has_news_ = true;
    for (const auto& kind : mcp::list_kinds) {
        auto& pages = before.lists[kind.index()];
        if (profile_->offers(kind)) {
            process_.before[kind.index()] = std::move(pages);
            fetch(kind);
        } else if (!before.offers(kind) && before.content == profile_->content) {
            profile_->lists[kind.index()] = std::move(pages);
        }
    }
}

void ProfileRecorder::note_roots_request() {
    if (process_.has_begun && profile_) {
        has_news_ |= !std::exchange(profile_->asks_for_roots, true);
    }
}

void ProfileRecorder::fetch(const mcp::ListKind& kind) {
    process_.fetches[kind.index()] = {.awaited = server_.request(kind.list),
                                      .follows_call = was_called()};
}

CallId ProfileRecorder::first_page(const mcp::ListKind& kind) {
    const Fetch& fetch = process_.fetches[kind.index()];
    return fetch.awaited && fetch.pages.empty() ? fetch.awaited : server_.request(kind.list);
}

bool ProfileRecorder::is_comparing(const mcp::ListKind& kind) const {
    return process_.fetches[kind.index()].awaited && !process_.before[kind.index()].empty();
}

bool ProfileRecorder::note_answer(const Call& call, const mcp::Message& answer) {
    if (!process_.has_begun || !profile_) {
        return false;
    }
    const auto& kind = *mcp::list_kind_of(call.request.method);
    const auto cursor = answer.is_error ? "" : next_cursor(answer.body);
    Fetch& fetch = process_.fetches[kind.index()];
    if (call.id != fetch.awaited) {
        note_clients_answer(call, answer);
        return false;
    }
    fetch.pages.push_back({std::string(answer.body), answer.is_error});
    fetch.size += answer.body.size();
    if (fetch.pages.size() > most_pages || fetch.size > largest_list) {
        fetch = {};
        return true;
    }
    if (!cursor.empty()) {
        fetch.awaited = server_.request(kind.list, json::object({{"cursor", cursor}}));
        return false;
    }
    return finish(kind, std::exchange(fetch, {}));
}

void ProfileRecorder::note_clients_answer(const Call& call, const mcp::Message& answer) {
    if (!call.request.session ||
        json::find(call.request.text, {"params", "cursor"}).starts_with('"')) {
        return;
    }
    const auto& kind = *mcp::list_kind_of(call.request.method);
    const bool is_tools = kind.list == mcp::Method::list_tools;
    const bool is_sound =
        answer.is_error
            ? mcp::has_code(answer.body, mcp::ErrorCode::no_such_method)
            : !is_tools || has_items(kind, answer.body) || !next_cursor(answer.body).empty();
    const bool was_sound = is_tools ? !profile_->lacks_tools() : !profile_->has_failed(kind);
    if (is_tools) {
        process_.toolless_list = is_sound ? CallId{} : call.id;
    }
    auto& pages = profile_->lists[kind.index()];
    if (profile_->offers(kind)) {
        // It may just have been late to set itself up.
        if (is_sound && !was_sound && !was_called() && !process_.fetches[kind.index()].awaited) {
            fetch(kind);
        }
    } else if ((pages.empty() || !was_sound) && answer.body.size() <= largest_list) {
        // We don't ask for what it doesn't offer, but clients do.
        pages = {{std::string(answer.body), answer.is_error}};
        has_news_ = true;
    }
}

bool ProfileRecorder::finish(const mcp::ListKind& kind, Fetch fetch) {
    if (kind.list == mcp::Method::list_tools) {
        process_.toolless_list = Profile::gives_no_tools(fetch.pages) ? fetch.awaited : CallId{};
    }
    auto& before = process_.before[kind.index()];
    const bool is_same = have_same_items(kind, before, fetch.pages);
    const bool is_news = !is_same && !before.empty();
    // After a call, a change may be that call's doing. Or the server was only late to set itself
    // up, which shows in its having come to the same list as last time.
    if (!fetch.follows_call || is_same) {
        profile_->lists[kind.index()] = std::move(fetch.pages);
        has_news_ = true;
    }
    if (is_same) {
        before.clear();
    }
    return is_news && !fetch.follows_call;
}

void ProfileRecorder::note_announcement(const mcp::ListKind& kind) {
    if (!process_.has_begun || !profile_ || !server_.takes_messages() ||
        ++process_.announcements > most_announcements) {
        return;
    }
    for (const auto& one : mcp::list_kinds) {
        // A first page that was asked for ahead of any call stands, whatever comes after it.
        const Fetch& under_way = process_.fetches[one.index()];
        const bool is_ahead = under_way.awaited && under_way.pages.empty();
        const bool may_tell =
            !was_called() ||
            (!is_ahead && (under_way.awaited || !process_.before[one.index()].empty()));
        if (one.announcement == kind.announcement && profile_->offers(one) && may_tell) {
            fetch(one);
        }
    }
}

}  // namespace mcpvisor::routing
