#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/routing/departures.hpp"
#include "parts.hpp"

namespace mcpvisor::policy {

/// `callTimeout`: gives up the calls that the server has left for too long with no answer or
/// progress. A call's time starts anew after any wait that was not the server's doing.
class CallTimeout {
public:
    explicit CallTimeout(Parts& parts) : parts_(parts) {}

    /// The time so far counts against no call.
    void forgive(Instant now) { forgiven_at_ = now; }

    /// Returns when to check again.
    Instant check(Instant now) {
        const auto& limit = parts_.settings.call_timeout;
        if (!limit || parts_.machine.is_booting() || !parts_.router.server.takes_messages()) {
            return never;
        }
        if (parts_.host.is_output_paused()) {
            forgive(now);
        }
        const auto late = overdue(*limit, now);
        if (late.empty()) {
            return deadline_;
        }
        if (parts_.host.is_debugged()) {
            forgive(now);
            return deadline_;
        }
        const auto what = fmt::format(
            "gave a call no answer or progress for {}, its callTimeout (--call-timeout), so that "
            "call was cancelled; it may have run in part or in full",
            format_duration(*limit));
        parts_.host.warn(Reason::call_timeout, what);
        for (const routing::CallId id : late) {
            routing::give_up_call(parts_.router, id, parts_.reporter.explain(what));
        }
        parts_.health.note_cancellation(now);
        parts_.idle.note_work(now);
        return parts_.router.has_calls() ? deadline_ : never;
    }

private:
    /// Oldest first. Those that are neither given up nor forgiven are overdue again at `deadline_`.
    std::vector<routing::CallId> overdue(Duration limit, Instant now) {
        if (!parts_.router.has_calls()) {
            deadline_ = never;
            awaited_.clear();
            answered_.clear();
            return {};
        }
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
            const routing::Call& call = parts_.router.calls.at(id);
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

    std::vector<routing::CallId> calls() const {
        return parts_.router.calls.select(
            [](const routing::Call& call) { return mcp::is_call(call.request.method); });
    }

    /// A question holds up all of its session's calls, as a server may take them one by one. One
    /// that is older than them all is left over from a call that has ended.
    std::set<SessionId> awaited_sessions() const {
        std::set<SessionId> sessions;
        if (const auto questions = parts_.router.server_requests.latest_questions();
            !questions.empty()) {
            for (const routing::CallId id : calls()) {
                const routing::Request& request = parts_.router.calls.at(id).request;
                const auto asked = questions.find(request.session);
                if (asked != questions.end() && asked->second >= request.arrived) {
                    sessions.insert(request.session);
                }
            }
        }
        return sessions;
    }

    Parts& parts_;
    Instant forgiven_at_{};
    Instant deadline_ = never;               ///< no call is overdue before it
    std::set<SessionId> awaited_;            ///< by the server, at the last look
    std::map<SessionId, Instant> answered_;  ///< when such a wait ended, while that matters
};

}  // namespace mcpvisor::policy
