#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "mcpvisor/routing/router.hpp"

// Taking a call, or a whole session, away from a process that goes on.
namespace mcpvisor::routing {

/// What a session takes with it to another process: all that a restart would replay.
struct Belongings {
    Clients::Session client;
    Handshake handshake;
    std::optional<Digest> roots;
    RootsWait::Habit roots_habit;
    std::string log_level;
    std::set<std::string> subscriptions;
    ListChanges::Held lists;
    CallId last_question;
    std::string loss_note;
};

/// At its client's `notifications/cancelled`.
void cancel_call(Router& router, SessionId session, const mcp::Message& cancellation);
/// Fails it, and cancels it at the server.
void give_up_call(Router& router, CallId id, std::string_view why);

/// Ends its requests, and cancels them at the server.
void remove_session(Router& router, SessionId session, Abort abort);
/// Before it is removed. `loss` is for its model, should this process hold something of its.
Belongings pack(const Router& router, SessionId session, const std::string& loss);
/// Once it has been added to the clients.
void unpack(Router& router, SessionId session, Belongings belongings);

}  // namespace mcpvisor::routing
