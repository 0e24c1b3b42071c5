#include "mcpvisor/routing/profile.hpp"

#include <cstdint>
#include <utility>
#include <vector>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::routing {
namespace {

/// A list beyond this is left unknown.
constexpr ListCache::Limit largest_recorded{.pages = 256, .bytes = 2 * mib};
/// A server may announce a change each time that it is listed.
constexpr unsigned most_announcements = 16;

/// Whether a sleeper could give this first page, going by it alone.
bool is_sound(const mcp::ListKind& kind, const mcp::Message& answer) {
    if (answer.is_error) {
        return mcp::has_code(answer.body, mcp::ErrorCode::no_such_method);
    }
    return &kind != &tool_list || has_items(kind, answer.body) || !next_cursor(answer.body).empty();
}

}  // namespace

bool Profile::offers(const mcp::ListKind& kind) const {
    return greeting.empty() ||
           json::find(greeting, {"capabilities", kind.capability}).starts_with('{');
}

std::string Profile::serialize() const {
    auto text = json::write_bytes({{"era", audience.era == mcp::Era::legacy ? "legacy" : "modern"},
                                   {"protocolVersion", audience.version},
                                   {"client", audience.client},
                                   {"content", std::to_string(static_cast<std::uint64_t>(content))},
                                   {"asksForRoots", asks_for_roots}});
    // What the client and the server wrote stays text.
    const auto add = [&](json::Path path, std::string_view value) {
        if (!value.empty()) {
            text = json::with(text, path, value);
        }
    };
    add({"capabilities"}, audience.capabilities);
    add({"greeting"}, greeting);
    for (const auto& kind : mcp::list_kinds) {
        Strings pages;
        for (const auto& [body, is_error] : list(kind).pages()) {
            pages.push_back(json::with({}, {is_error ? "error" : "result"}, body));
        }
        add({"lists", mcp::name_of(kind.list)},
            list(kind).has_failed() ? "[]" : json::array(pages));
    }
    return text;
}

Profile Profile::parse(std::string_view text) {
    const auto field = [&](std::string_view key) { return json::unquote(json::member(text, key)); };
    Profile profile{.audience = {field("era") == "legacy" ? mcp::Era::legacy : mcp::Era::modern,
                                 field("protocolVersion"), field("client"),
                                 std::string(json::member(text, "capabilities"))},
                    .content = Digest{parse_integer<std::uint64_t>(field("content")).value_or(0)},
                    .greeting = std::string(json::member(text, "greeting")),
                    .asks_for_roots = json::member(text, "asksForRoots") == "true"};
    for (const auto& kind : mcp::list_kinds) {
        std::vector<Answer> pages;
        for (const auto page :
             json::elements(json::find(text, {"lists", mcp::name_of(kind.list)}))) {
            const bool is_error = !json::member(page, "error").empty();
            pages.push_back(
                {std::string(json::member(page, is_error ? "error" : "result")), is_error});
        }
        profile.lists[kind.index()] = List(kind, std::move(pages));
    }
    return profile;
}

void ProfileRecorder::adopt(std::optional<Profile> profile) {
    profile_ = std::move(profile);
    cache_.seed(profile_ ? profile_->lists : PerList<List>{});
}

/// Some servers with resources never answer for templates.
bool ProfileRecorder::is_whole() const {
    const auto& templates = *mcp::list_kind_of(mcp::Method::list_templates);
    return Lists(recording_.awaited).reset(templates.index()).none();
}

bool ProfileRecorder::take_news() {
    return is_whole() && std::exchange(has_news_, false) && profile_;
}

void ProfileRecorder::launched(std::optional<Digest> content) {
    recording_ = {.content = content};
    has_news_ = false;
}

void ProfileRecorder::begin() {
    const bool can_ask = handshake_.is_settled() && server_.takes_messages();
    if (!recording_.content || !can_ask || std::exchange(recording_.has_begun, true)) {
        return;
    }
    const Profile before = std::exchange(profile_, {}).value_or(Profile{});
    profile_ = {.audience = handshake_.audience(),
                .content = *recording_.content,
                .greeting = handshake_.result()};
    has_news_ = true;
    for (const auto& kind : mcp::list_kinds) {
        if (profile_->offers(kind)) {
            recording_.unmatched[kind.index()] = before.list(kind).digest();
            fetch(kind);
        } else if (!before.offers(kind) && before.content == profile_->content) {
            record(kind, before.list(kind));
        }
    }
}

void ProfileRecorder::note_call(CallId id) {
    recording_.first_call = was_called() ? recording_.first_call : id;
    recording_.last_call = id;
}

void ProfileRecorder::note_roots_request() {
    if (is_recording()) {
        has_news_ |= !std::exchange(profile_->asks_for_roots, true);
    }
}

void ProfileRecorder::fetch(const mcp::ListKind& kind) {
    recording_.awaited.set(kind.index());
    cache_.fetch(kind, largest_recorded);
}

void ProfileRecorder::record(const mcp::ListKind& kind, List list) {
    profile_->lists[kind.index()] = std::move(list);
    has_news_ = true;
}

void ProfileRecorder::on_fetched(const ListCache::Fetched& fetched, Instant /*now*/) {
    const auto& [kind, list, bytes, first, last] = fetched;
    // One that was lost stays awaited, so that a whole profile isn't replaced by a part of one.
    if (!is_recording() || !recording_.awaited[kind.index()] || list.pages().empty()) {
        return;
    }
    recording_.awaited.reset(kind.index());
    if (!list.digest() || bytes > largest_recorded.bytes) {
        return;
    }
    if (&kind == &tool_list) {
        recording_.toolless_list = list.is_failed_or_empty() ? last : CallId{};
    }
    // After a call, a change may be that call's doing. Or the server was only late to set itself
    // up, which shows in its having come to the same list as last time.
    auto& unmatched = recording_.unmatched[kind.index()];
    const bool follows_call = was_called() && recording_.first_call < first;
    if (list.digest() == unmatched) {
        unmatched.reset();
        record(kind, list);
    } else if (!follows_call) {
        record(kind, list);
    }
}

void ProfileRecorder::on_listed(const mcp::ListKind& kind, const Call& call,
                                const mcp::Message& answer) {
    if (!is_recording() || asks_for_later_page(call.request.text)) {
        return;
    }
    const List& recorded = profile_->list(kind);
    const bool is_tools = &kind == &tool_list;
    const bool was_unsound = is_tools ? recorded.is_failed_or_empty() : recorded.has_failed();
    if (is_tools) {
        recording_.toolless_list = is_sound(kind, answer) ? CallId{} : call.id;
    }
    if (profile_->offers(kind)) {
        const bool was_only_late = was_unsound && is_sound(kind, answer) && !was_called();
        if (was_only_late && !recording_.awaited[kind.index()]) {
            fetch(kind);
        }
    } else if ((recorded.pages().empty() || was_unsound) &&
               answer.body.size() <= largest_recorded.bytes) {
        // We don't ask for what it doesn't offer, but clients do.
        record(kind, List(kind, {{std::string(answer.body), answer.is_error}}));
    }
}

/// After a call, a list can only turn out to be the same as last time.
bool ProfileRecorder::may_still_learn(const mcp::ListKind& kind) const {
    if (!was_called()) {
        return true;
    }
    // A first page that was asked for ahead of any call stands, whatever comes after it.
    return recording_.awaited[kind.index()] ? !cache_.awaits_first_page(kind)
                                            : recording_.unmatched[kind.index()].has_value();
}

void ProfileRecorder::on_announced(const mcp::ListKind& kind) {
    if (!is_recording() || !server_.takes_messages() ||
        ++recording_.announcements > most_announcements) {
        return;
    }
    for (const auto& one : mcp::list_kinds) {
        if (one.announcement == kind.announcement && profile_->offers(one) &&
            may_still_learn(one)) {
            fetch(one);
        }
    }
}

}  // namespace mcpvisor::routing
