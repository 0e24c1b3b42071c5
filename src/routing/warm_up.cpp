#include "mcpvisor/routing/warm_up.hpp"

#include <algorithm>
#include <utility>

namespace mcpvisor::routing {
namespace {

constexpr Duration time_to_register = 5s;
/// Not every server announces a tool that it registers late.
constexpr Duration time_between_tries = 250ms;
constexpr Duration least_time_between_tries = 10ms;
constexpr std::size_t most_questions = 16;

std::set<Digest> names_in(const List& tools) {
    std::set<Digest> names;
    for (const auto tool : tools.items()) {
        names.insert(digest_of(json::unquote(json::member(tool, "name"))));
    }
    return names;
}

}  // namespace

void WarmUp::expect(const Profile& profile) {
    for (const auto& kind : mcp::list_kinds) {
        const List& list = profile.list(kind);
        state_.known[kind.index()] = profile.offers(kind) && list.digest() && !list.has_failed();
    }
    if (state_.known[tool_list.index()]) {
        state_.missing = state_.tools = names_in(profile.list(tool_list));
    }
}

void WarmUp::begin(Instant now) {
    if (state_.expects_latest) {
        state_.missing.merge(names_in(cache_.latest(tool_list)));
    }
    if (state_.known.any() || awaits_tools()) {
        state_.until = now + time_to_register;
        state_.next_try = now + time_between_tries;
        state_.awaits_roots = roots_.is_waiting();
    }
}

bool WarmUp::awaits_tool_of(const mcp::Message& call) const {
    return state_.missing.contains(digest_of(json::unquote(call.name)));
}

bool WarmUp::holds_back(const mcp::Message& request) {
    const bool holds = state_.is_checking && request.method != mcp::Method::list_roots &&
                       request.method != mcp::Method::ping &&
                       state_.questions.size() < most_questions;
    if (holds) {
        state_.questions.emplace_back(request.text);
    }
    return holds;
}

bool WarmUp::withholds(const ListCache::Fetched& fetched, Instant now) {
    const List& list = fetched.list;
    const bool has_time = now < state_.until;
    const bool is_partial = &fetched.kind == &tool_list && is_part_of_profile(list);
    if (&fetched.kind == &tool_list && !list.pages().empty()) {
        state_.is_partial = is_partial && has_time;
        if (awaits_tools() && state_.until != never) {
            // A call may be waiting, which should lose little beside the time that its tool takes.
            const Duration taken = now - (state_.until - time_to_register);
            state_.next_try =
                std::min(state_.next_try, now + std::max(taken / 4, least_time_between_tries));
        }
    }
    if (!state_.known[fetched.kind.index()]) {
        return false;
    }
    if (state_.is_checking && (list.pages().empty() || list.has_failed())) {
        state_.failed = has_time ? state_.failed : &fetched.kind;
        return true;
    }
    return has_time && !list.pages().empty() && (is_partial || state_.awaits_roots);
}

/// Notes which have come. One with a new tool is another list, and no part of the profile's.
bool WarmUp::is_part_of_profile(const List& tools) {
    if (!awaits_tools()) {
        return false;
    }
    const auto names = names_in(tools);
    std::erase_if(state_.missing, [&](Digest name) { return names.contains(name); });
    if (!awaits_tools() || std::ranges::includes(names, state_.tools)) {
        state_.tools.clear();
    }
    return !state_.tools.empty() && std::ranges::includes(state_.tools, names);
}

Instant WarmUp::deadline() const {
    return awaits_tools() || cache_.has_withheld() ? state_.next_try : never;
}

void WarmUp::tick(Instant now) {
    const bool has_got_roots = state_.awaits_roots && !roots_.is_waiting();
    if (!has_got_roots && (state_.next_try == never || now < deadline())) {
        return;
    }
    state_.awaits_roots &= !has_got_roots;
    state_.next_try = now + time_between_tries;
    if (now >= state_.until) {
        state_.tools.clear();
        state_.missing.clear();
    } else {
        state_.next_try = std::min(state_.next_try, state_.until);
    }
    if (!server_.takes_messages() || state_.failed != nullptr) {
        return;
    }
    cache_.retry();
    if (awaits_tools()) {
        cache_.fetch(tool_list, Profile::largest_list);
    }
}

}  // namespace mcpvisor::routing
