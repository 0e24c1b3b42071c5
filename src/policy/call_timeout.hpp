#pragma once

#include <map>
#include <set>
#include <vector>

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
    Instant check(Instant now);

private:
    std::vector<routing::CallId> overdue(Duration limit, Instant now);
    std::vector<routing::CallId> calls() const;
    std::set<SessionId> awaited_sessions() const;

    Parts& parts_;
    Instant forgiven_at_{};
    Instant deadline_ = never;               ///< no call is overdue before it
    std::set<SessionId> awaited_;            ///< by the server, at the last look
    std::map<SessionId, Instant> answered_;  ///< when such a wait ended, while that matters
};

}  // namespace mcpvisor::policy
