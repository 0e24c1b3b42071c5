#pragma once

#include <algorithm>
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
    GuestAccess(routing::Router& router, const HoldQueue& held, Host& host)
        : router_(router), held_(held), host_(host) {}

    /// While it is, no client may have the process.
    bool is_greeted_by_guest() const { return state_ == State::greeted_by_guest; }

    /// Whether the handshake that we have is a guest's, and so no sleeper's to share.
    bool has_guests_handshake() const { return state_ != State::open; }

    /// A client that is waiting gets to greet the process first.
    bool must_guest_wait(SessionId guest) const {
        const auto is_clients = [&](const routing::Request& request) {
            return !request.is_notification() && !is_guest(request.session);
        };
        return evicted_.contains(guest) || (is_ungreeted() && held_.has_any(is_clients));
    }

    /// Before anything goes to the process for this session.
    void note_sender(SessionId session) {
        if (is_ungreeted() && is_guest(session)) {
            state_ = State::greeted_by_guest;
        }
    }

    void note_replacing() { state_ = State::replacing; }

    void note_launch() {
        if (state_ != State::replacing) {
            return;
        }
        state_ = State::open;
        // With `dev`, a client may have been given it meanwhile, for want of a process.
        const auto was_greeted = [](const auto& entry) { return entry.second.has_handshake; };
        if (auto clients = router_.clients.each(); std::ranges::none_of(clients, was_greeted)) {
            router_.greeter.forget_handshake();
        }
        for (const auto& [session, known] : router_.clients.all()) {
            if (is_guest(session)) {
                evicted_.insert(session);
                host_.finished(session,
                               "was started anew for a client that has just come; try again");
            }
        }
    }

    void forget(SessionId session) { evicted_.erase(session); }

private:
    enum class State : std::uint8_t { open, greeted_by_guest, replacing };

    bool is_guest(SessionId session) const { return !router_.clients.role_of(session).is_client; }
    bool is_ungreeted() const {
        return router_.server.stage() == routing::ServerLink::Stage::unaddressed;
    }

    routing::Router& router_;
    const HoldQueue& held_;
    Host& host_;
    State state_ = State::open;
    std::set<SessionId> evicted_;  ///< sent away, and yet to leave
};

}  // namespace mcpvisor::policy
