#include "peer.hpp"

#include <fmt/core.h>

#include <utility>

#include "mcpvisor/supervisor/supervisor.hpp"
#include "post.hpp"

namespace mcpvisor::http {

using wire::Status;

void refuse(wire::Connection& connection, const Refusal& refusal) try {
    if (connection.is_streaming()) {
        const std::string_view body = refusal.body;
        connection.send_event("message", {&body, 1});
        connection.end_events();
        return;
    }
    if (refusal.status == Status::unauthorized) {
        connection.add_field("WWW-Authenticate", "Bearer");
    } else if (refusal.status == Status::unavailable) {
        connection.add_field("Retry-After", "1");
    }
    connection.respond(refusal.status, wire::json_type, refusal.body);
} catch (...) {
    connection.close();  // as in `conclude`
    throw;
}

Peer::Peer(supervisor::Server& server, supervisor::Session::Kind kind, io::Callback closed)
    : server_(server),
      closed_(std::move(closed)),
      session_(server, *this, server.workspace(), kind) {
    session_.transport = "tcp";
}

void Peer::note_carrier(const wire::Request& request) {
    const auto header = request.field("traceparent");
    session_.carrier =
        (header ? TraceContext::parse(*header) : std::nullopt).value_or(TraceContext{});
}

Duration Peer::idle_limit() const {
    return server_.definition().settings.session_idle;
}

void Peer::attend(wire::Connection& connection, io::Callback lost) {
    connection.attend({.drained = [this] { session_.drained(); }, .lost = std::move(lost)},
                      idle_limit());
}

void Peer::conclude(wire::Connection& connection, Status status, Pieces message) const try {
    if (message.empty() || connection.is_streaming()) {
        if (!message.empty()) {
            connection.send_event("message", message);
        }
        connection.end_events();
    } else if (session_.instance() == nullptr && error_in(message) == mcp::ErrorCode::internal) {
        // The server has all the processes that it may have.
        refuse(connection, {Status::unavailable, concatenate(message)});
    } else {
        connection.respond(status, wire::json_type, message);
    }
} catch (...) {
    connection.close();  // we have let go of it, so its handlers must not outlive us
    throw;
}

Refusal Peer::overloaded() {
    return refusal(Status::unavailable,
                   "the server has yet to take what it was sent before; try again later", {},
                   mcp::ErrorCode::internal);
}

void Peer::on_closed(Reason reason) {
    release(reason == Reason::overflow ? &wire::Connection::close : &wire::Connection::end_events);
    closed_();
}

}  // namespace mcpvisor::http
