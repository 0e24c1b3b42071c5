#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "mcpvisor/routing/departures.hpp"
#include "mcpvisor/routing/role.hpp"

namespace mcpvisor::policy {

enum class SessionKind : std::uint8_t {
    conversation,
    one_request,  ///< stateless, so with no client to be kept apart from others, or to be logged
    /// It tries the process by hand, as `mcpvisor call` does. For the clients it is as if it
    /// weren't there; `GuestAccess` sees to that when it comes first.
    guest,
};

/// All that a kind means once a session is in.
constexpr routing::Role role_of(SessionKind kind) {
    if (kind != SessionKind::guest) {
        return {.is_stateless = kind == SessionKind::one_request};
    }
    return {.is_client = false,
            .keeps_lists = false,
            .has_model = false,
            .prints_logs = true,
            .why_mute =
                "the caller is mcpvisor call, which answers no questions without --answer "
                "or --root"};
}

/// A `Relay`, as its sessions use it.
class Sessions {
public:
    struct Move {
        routing::Belongings belongings;
        std::vector<routing::Request> held;
        Instant finish_due = never;
    };

    virtual void join(SessionId session, SessionKind kind) = 0;
    virtual void receive(SessionId session, const mcp::Line& line, routing::StreamId stream,
                         Instant now) = 0;
    /// Whether to stop reading from this session for now.
    virtual bool is_crowded_by(SessionId session) const = 0;
    /// It has sent its last message, but may still read answers, for up to `drainTimeout`.
    virtual void finish(SessionId session, Instant now) = 0;
    virtual void leave(SessionId session, routing::Abort abort) = 0;
    /// Greets the process as a session of our own, whose handshake goes on though it leaves at
    /// once.
    virtual void greet(SessionId self, Instant now) = 0;

    /// Whether what `Host::misplaced` said of it still holds.
    virtual bool is_misplaced(SessionId session) const = 0;
    /// The session leaves next, joins another relay, and is given to `move_in` there.
    virtual Move move_out(SessionId session) = 0;
    virtual void move_in(SessionId session, Move move) = 0;
    /// Fails what it has waiting, as there is nowhere for it to go.
    virtual void turn_away(SessionId session, std::string_view why) = 0;

protected:
    ~Sessions() = default;
};

}  // namespace mcpvisor::policy
