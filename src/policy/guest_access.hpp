#pragma once

#include <cstdint>
#include <set>

#include "hold_queue.hpp"
#include "mcpvisor/policy/host.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::policy {

/// Keeps `tools` and `call` from fixing an editor's handshake. A guest that comes before any client
/// has spoken greets the process in its own way. The first client's request then has that process
/// replaced, and the guests sent away.
class GuestAccess {
public:
    GuestAccess(routing::Router& router, Host& host) : router_(router), host_(host) {}

    /// While it is, no client may have the process.
    bool is_greeted_by_guest() const { return state_ == State::greeted_by_guest; }
    bool must_guest_wait(SessionId guest, const HoldQueue& held) const;

    /// Before anything goes to the process for this session.
    void note_sender(SessionId session);
    void note_replacing() { state_ = State::replacing; }
    void note_launch();
    void forget(SessionId session) { evicted_.erase(session); }

private:
    enum class State : std::uint8_t { open, greeted_by_guest, replacing };

    bool is_guest(SessionId session) const { return !router_.clients.role_of(session).is_client; }
    bool is_ungreeted() const {
        return router_.server.stage() == routing::ServerLink::Stage::unaddressed;
    }

    routing::Router& router_;
    Host& host_;
    State state_ = State::open;
    std::set<SessionId> evicted_;  ///< sent away, and yet to leave
};

}  // namespace mcpvisor::policy
