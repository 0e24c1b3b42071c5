#include "mcpvisor/routing/profile_recorder.hpp"

#include <algorithm>
#include <utility>

#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {
namespace {

/// A server may announce a change each time that it is listed.
constexpr unsigned most_suspicions = 32;
constexpr std::size_t most_tools_called = 256;

/// Whether a sleeper could give this first page, going by it alone.
bool is_sound(const mcp::ListKind& kind, const mcp::Message& answer) {
    if (answer.is_error) {
        return mcp::has_code(answer.body, mcp::ErrorCode::no_such_method);
    }
    return &kind != &tool_list || has_items(kind, answer.body) || !next_cursor(answer.body).empty();
}

}  // namespace

void ProfileRecorder::launched(std::optional<Digest> content, const Profile* before) {
    recording_ = {.is_wanted = content.has_value()};
    Profile& profile = recording_.profile;
    profile.content = content.value_or(Digest{});
    // Some servers with resources never answer for templates.
    recording_.excused.set(mcp::list_kind_of(mcp::Method::list_templates)->index());
    if (before == nullptr) {
        return;
    }
    const bool is_same_code = before->content == content;
    profile.heeds_roots = is_same_code && before->heeds_roots;
    for (const auto& kind : mcp::list_kinds) {
        if (before->offers(kind)) {
            const auto digest = recording_.unmatched[kind.index()] = before->list(kind).digest();
            recording_.excused[kind.index()] = !digest && &kind != &tool_list;
        } else if (is_same_code) {
            profile.lists[kind.index()] = before->list(kind);
        }
    }
}

void ProfileRecorder::begin() {
    const bool can_ask = handshake_.is_settled() && server_.takes_messages();
    if (!recording_.is_wanted || !can_ask || std::exchange(recording_.has_begun, true)) {
        return;
    }
    Profile& profile = recording_.profile;
    profile.audience = handshake_.audience();
    profile.greeting = handshake_.result();
    recording_.has_news = true;
    for (const auto& kind : mcp::list_kinds) {
        if (profile.offers(kind)) {
            profile.lists[kind.index()] = {};
            fetch(kind);
        }
    }
}

void ProfileRecorder::note_call(CallId id, const mcp::Message& call) {
    recording_.first_call = was_called() ? recording_.first_call : id;
    recording_.last_call = id;
    for (unsigned& count : recording_.suspicions) {
        count = std::min(count, most_suspicions - 2);  // what this call changes must be seen
    }
    if (is_recording() && call.method == mcp::Method::call_tool &&
        recording_.tools_called.size() < most_tools_called &&
        recording_.tools_called.insert(digest_of(call.name)).second) {
        recording_.first_calls.push_back(id);
    }
}

void ProfileRecorder::note_roots_request() {
    Profile& profile = recording_.profile;
    recording_.has_news |= !std::exchange(profile.asks_for_roots, true);
    profile.heeds_roots |= !was_called();
}

void ProfileRecorder::note_habit(bool asks_at_start) {
    recording_.has_news |=
        std::exchange(recording_.profile.asks_at_start, asks_at_start) != asks_at_start;
}

void ProfileRecorder::tick(std::optional<Digest> roots) {
    if (roots && roots != recording_.roots && !(was_called() && recording_.roots)) {
        note_roots(*roots);
    }
    // A login may change the tools without a word, and few clients would ever ask again.
    const bool has_answered =
        std::erase_if(recording_.first_calls, [&](CallId id) { return !calls_.contains(id); }) > 0;
    if (has_answered && is_recording() && server_.takes_messages() && profile().offers(tool_list)) {
        fetch_again(tool_list);
    }
}

void ProfileRecorder::note_roots(Digest roots) {
    recording_.roots = roots;
    if (is_recording() && !was_called() && server_.takes_messages()) {
        recording_.has_news = true;
        // Not every server announces what its roots have changed.
        for (const auto& kind : mcp::list_kinds) {
            if (profile().offers(kind)) {
                cache_.outdate_fetch(kind);
                fetch(kind);
            }
        }
    }
}

bool ProfileRecorder::take_news() {
    return recording_.has_begun && (is_whole() || is_changed_by_call()) &&
           std::exchange(recording_.has_news, false);
}

void ProfileRecorder::fetch(const mcp::ListKind& kind) {
    recording_.awaited.set(kind.index());
    cache_.fetch(kind, Profile::largest_list);
}

void ProfileRecorder::fetch_again(const mcp::ListKind& kind) {
    // A first page that was asked for ahead of any call stands, whatever comes after it.
    if (was_called() && recording_.awaited[kind.index()] && cache_.awaits_first_page(kind)) {
        recording_.again.set(kind.index());
    } else {
        fetch(kind);
    }
}

void ProfileRecorder::record(const mcp::ListKind& kind, List list) {
    List& recorded = recording_.profile.lists[kind.index()];
    recording_.has_news |=
        list.digest() != recorded.digest() || list.has_failed() != recorded.has_failed();
    recorded = std::move(list);
}

void ProfileRecorder::note_change_by_call() {
    recording_.is_changed_by_call = recording_.has_news = true;
}

void ProfileRecorder::on_fetched(const ListCache::Fetched& fetched, Instant /*now*/) {
    const auto index = fetched.kind.index();
    if (!is_recording() || !recording_.awaited[index]) {
        return;
    }
    if (fetched.list.pages().empty()) {
        // It stays awaited, so that a whole profile isn't replaced by a part of one.
        if (recording_.suspected[index]) {
            note_change_by_call();
        }
        return;
    }
    recording_.awaited.reset(index);
    recording_.listed.set(index);
    if (fetched.list.digest() && fetched.bytes <= Profile::largest_list.bytes) {
        take(fetched);
    }
    if (!recording_.again[index]) {
        recording_.suspected.reset(index);
    } else if (is_recording() && server_.takes_messages()) {
        recording_.again.reset(index);
        fetch(fetched.kind);
    } else if (recording_.suspected[index]) {
        note_change_by_call();
    }
}

void ProfileRecorder::take(const ListCache::Fetched& fetched) {
    const auto& [kind, list, bytes, first, last] = fetched;
    // What only we have asked for after a call leaves the clients with the tools that they had.
    if (&kind == &tool_list && (!follows_call(first) || recording_.suspected[kind.index()])) {
        recording_.toolless_list = list.is_failed_or_empty() ? last : CallId{};
    }
    // After a call, a change may be that call's doing. Or the server was only late to set itself
    // up, which shows in its having come to the same list as last time.
    auto& unmatched = recording_.unmatched[kind.index()];
    if (list.digest() == unmatched) {
        unmatched.reset();
        record(kind, list);
    } else if (!follows_call(first)) {
        record(kind, list);
    } else if (!list.has_failed() && list.digest() != profile().list(kind).digest()) {
        note_change_by_call();
    }
}

void ProfileRecorder::on_listed(const mcp::ListKind& kind, const Call& call,
                                const mcp::Message& answer) {
    const bool is_sleepers = server_.stage() == ServerLink::Stage::absent;
    if (!recording_.has_begun || is_sleepers || asks_for_later_page(call.request.text)) {
        return;
    }
    const List& recorded = profile().list(kind);
    const bool is_tools = &kind == &tool_list;
    const bool was_unsound = is_tools ? recorded.is_failed_or_empty() : recorded.has_failed();
    if (is_tools) {
        recording_.toolless_list = is_sound(kind, answer) ? CallId{} : call.id;
    }
    if (!is_recording()) {
        return;
    }
    const bool can_ask = server_.takes_messages() && !recording_.awaited[kind.index()];
    if (!profile().offers(kind)) {
        // We don't ask for what it doesn't offer, but clients do.
        if ((recorded.pages().empty() || was_unsound) &&
            answer.body.size() <= Profile::largest_list.bytes) {
            record(kind, List(kind, {{std::string(answer.body), answer.is_error}}));
        }
    } else if (was_unsound) {
        if (is_sound(kind, answer) && !was_called() && can_ask) {
            fetch(kind);  // it was only late
        }
    } else if (!answer.is_error && !recorded.pages().empty() &&
               digest_of_only_page(kind, answer.body) !=
                   digest_of_only_page(kind, recorded.pages().front().body)) {
        suspect(kind);  // it has changed without a word
    }
}

void ProfileRecorder::on_announced(const mcp::ListKind& kind) {
    for (const auto& one : mcp::list_kinds) {
        if (one.announcement == kind.announcement && is_recording() && profile().offers(one)) {
            suspect(one);
        }
    }
}

/// After a call, it counts as changed unless a fetch shows otherwise.
void ProfileRecorder::suspect(const mcp::ListKind& kind) {
    if (unsigned& count = recording_.suspicions[kind.index()];
        server_.takes_messages() && count < most_suspicions) {
        ++count;
        recording_.suspected[kind.index()] = was_called();
        fetch_again(kind);
    } else if (was_called() && !server_.takes_messages()) {
        note_change_by_call();
    }
}

}  // namespace mcpvisor::routing
