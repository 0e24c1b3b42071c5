#pragma once

#include <map>
#include <set>
#include <vector>

#include "mcpvisor/config/settings.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::policy {

/// `callTimeout`: which calls the server has left for too long with no answer or progress. A call's
/// time starts anew after any wait that was not the server's doing.
class CallTimeout {
public:
    CallTimeout(const config::Settings& settings, const routing::Router& router)
        : settings_(settings), router_(router) {}

    /// The time so far counts against no call.
    void forgive(Instant now) { forgiven_at_ = now; }
    /// Oldest first. Those that are neither given up nor forgiven are overdue again at `deadline`.
    std::vector<routing::CallId> overdue(Instant now);
    Instant deadline() const { return deadline_; }

private:
    std::vector<routing::CallId> calls() const;
    std::set<SessionId> awaited_sessions() const;

    const config::Settings& settings_;
    const routing::Router& router_;
    Instant forgiven_at_{};
    Instant deadline_ = never;               ///< no call is overdue before it
    std::set<SessionId> awaited_;            ///< by the server, at the last look
    std::map<SessionId, Instant> answered_;  ///< when such a wait ended, while that matters
};

}  // namespace mcpvisor::policy
