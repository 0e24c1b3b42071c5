#pragma once

#include <string_view>
#include <utility>

#include "http/access.hpp"
#include "mcpvisor/supervisor/server.hpp"
#include "mcpvisor/supervisor/session.hpp"
#include "mcpvisor/wire/connection.hpp"
#include "post.hpp"

namespace mcpvisor::http {

inline void refuse(wire::Connection& connection, const Refusal& refusal) try {
    if (connection.is_streaming()) {
        const std::string_view body = refusal.body;
        connection.send_event("message", {&body, 1});
        connection.end_events();
        return;
    }
    if (refusal.status == wire::Status::unauthorized) {
        connection.add_field("WWW-Authenticate", "Bearer");
    } else if (refusal.status == wire::Status::unavailable) {
        connection.add_field("Retry-After", "1");
    }
    connection.respond(refusal.status, wire::json_type, refusal.body);
} catch (...) {
    connection.close();  // as in `conclude`
    throw;
}

/// A client over HTTP, as its session sees it. However it ends, by an exception too, it ends in
/// `Session::close`.
class Peer : public supervisor::Client, Pinned {
public:
    virtual ~Peer() = default;

    /// Valid while the session is open.
    supervisor::Server& server() const { return server_; }
    void close(Reason reason, std::string_view why = {}) { session_.close(reason, why); }

    /// Call it before receiving a request's body, whose spans then link to its `traceparent`.
    void note_carrier(const wire::Request& request) {
        const auto header = request.field("traceparent");
        session_.carrier =
            (header ? TraceContext::parse(*header) : std::nullopt).value_or(TraceContext{});
    }

protected:
    using Ending = void (wire::Connection::*)();

    /// `closed` should destroy it, with `Loop::dispose`.
    Peer(supervisor::Server& server, supervisor::Session::Kind kind, io::Callback closed)
        : server_(server),
          closed_(std::move(closed)),
          session_(server, *this, server.workspace(), kind) {
        session_.transport = "tcp";
    }

    supervisor::Session& session() { return session_; }
    io::Scope scope() const { return session_.scope(); }
    Duration idle_limit() const { return server_.definition().settings.session_idle; }

    /// Takes on the response to a request, until that ends or `lost` is called.
    void attend(wire::Connection& connection, io::Callback lost) {
        connection.attend({.drained = [this] { session_.drained(); }, .lost = std::move(lost)},
                          idle_limit());
    }

    /// Ends a response with its last message, if it has one: as plain JSON if that is its first.
    void conclude(wire::Connection& connection, wire::Status status, Pieces message) const try {
        if (message.empty() || connection.is_streaming()) {
            if (!message.empty()) {
                connection.send_event("message", message);
            }
            connection.end_events();
        } else if (session_.instance() == nullptr &&
                   error_in(message) == mcp::ErrorCode::internal) {
            // The server has all the processes that it may have.
            refuse(connection, {wire::Status::unavailable, concatenate(message)});
        } else {
            connection.respond(status, wire::json_type, message);
        }
    } catch (...) {
        connection.close();  // we have let go of it, so its handlers must not outlive us
        throw;
    }

    /// For a message that `Session::receive` has refused.
    static Refusal overloaded() {
        return unavailable("the server has yet to take what it was sent before; try again later");
    }

private:
    /// Ends every response that is still open.
    virtual void release(Ending ending) = 0;

    bool can_pause() const final { return false; }

    void on_closed(Reason reason) final {
        release(reason == Reason::overflow ? &wire::Connection::close
                                           : &wire::Connection::end_events);
        closed_();
    }

    supervisor::Server& server_;
    io::Callback closed_;
    supervisor::Session session_;
};

}  // namespace mcpvisor::http
