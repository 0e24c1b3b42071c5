#include "mcpvisor/routing/cancelled_calls.hpp"

namespace mcpvisor::routing {

void CancelledCalls::add(const Call& call, bool is_clients) {
    if (!mcp::is_call(call.request.method)) {
        return;
    }
    const Cancelled cancelled{call.request.session, is_clients, call.wants_logs};
    // Past the bound, one entry that no answer names stands for all the rest.
    const auto [entry, is_new] =
        calls_.try_emplace(calls_.size() < most ? call.id : CallId{}, cancelled);
    if (!is_new) {
        const bool is_same_session = entry->second.session == cancelled.session;
        entry->second = {is_same_session ? cancelled.session : SessionId{}, true, true};
    }
    next_review_ = {};
}

void CancelledCalls::note_progress(CallId id) {
    if (const auto found = calls_.find(id); found != calls_.end()) {
        found->second.expires = never;
        next_review_ = {};
    }
}

void CancelledCalls::review(Instant now) {
    std::erase_if(calls_, [&](const auto& entry) { return entry.second.expires <= now; });
    next_review_ = never;
    for (auto& [id, call] : calls_) {
        call.expires = std::min(call.expires, now + longest_silence);
        next_review_ = std::min(next_review_, call.expires);
    }
}

}  // namespace mcpvisor::routing
