#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "mcpvisor/routing/parts.hpp"

// Taking a call, or a whole session, away from a process that goes on.
namespace mcpvisor::routing {

/// At its client's `notifications/cancelled`.
void cancel_call(Parts& parts, SessionId session, const mcp::Message& cancellation);
/// Fails a call, and cancels it at the server.
void give_up_call(Parts& parts, CallId id, std::string_view why);
/// Ends its requests, and cancels them at the server.
void remove_session(Parts& parts, SessionId session, Abort abort);

/// What a session takes with it to another process: all that a restart would replay.
struct Belongings {
    Clients::Session client;
    Handshake handshake;
    std::optional<Digest> roots;
    std::string log_level;
    std::set<std::string> subscriptions;
    ListChanges::Held lists;
    CallId last_question;
    std::string loss_note;
};
/// Before it is removed. `loss` is for its model, should this process hold something of its.
Belongings pack(const Parts& parts, SessionId session, const std::string& loss);
/// Once it has been added to the clients.
void unpack(Parts& parts, SessionId session, Belongings belongings);

}  // namespace mcpvisor::routing
