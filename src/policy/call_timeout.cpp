#include "mcpvisor/policy/call_timeout.hpp"

#include <algorithm>
#include <utility>

namespace mcpvisor::policy {

std::vector<routing::CallId> CallTimeout::calls() const {
    return router_.calls().select(
        [](const routing::Call& call) { return mcp::is_call(call.request.method); });
}

/// A question holds up all of its session's calls, as a server may take them one by one. One that
/// is older than them all is left over from a call that has ended.
std::set<SessionId> CallTimeout::awaited_sessions() const {
    std::set<SessionId> sessions;
    if (const auto questions = router_.server_requests().latest_questions(); !questions.empty()) {
        for (const routing::CallId id : calls()) {
            const routing::Request& request = router_.calls().at(id).request;
            const auto asked = questions.find(request.session);
            if (asked != questions.end() && asked->second >= request.arrived) {
                sessions.insert(request.session);
            }
        }
    }
    return sessions;
}

std::vector<routing::CallId> CallTimeout::overdue(Instant now) {
    if (!settings_.call_timeout || !router_.has_calls()) {
        deadline_ = never;
        awaited_.clear();
        answered_.clear();
        return {};
    }
    const Duration limit = *settings_.call_timeout;
    for (const SessionId session : std::exchange(awaited_, awaited_sessions())) {
        answered_[session] = now;
    }
    deadline_ = std::min(deadline_, now + limit);
    if (now < deadline_) {
        return {};
    }
    deadline_ = now + limit;
    std::erase_if(answered_, [&](const auto& entry) { return entry.second + limit <= now; });

    std::vector<routing::CallId> late;
    for (const routing::CallId id : calls()) {
        const routing::Call& call = router_.calls().at(id);
        const auto answered = answered_.find(call.request.session);
        const Instant since =
            std::max({call.heard_at, forgiven_at_,
                      answered == answered_.end() ? Instant{} : answered->second});
        if (now < since + limit) {
            deadline_ = std::min(deadline_, since + limit);
        } else if (!awaited_.contains(call.request.session)) {
            late.push_back(id);
        }
    }
    return late;
}

}  // namespace mcpvisor::policy
