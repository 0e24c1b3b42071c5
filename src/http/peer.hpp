#pragma once

#include <string_view>

#include "http/access.hpp"
#include "mcpvisor/supervisor/server.hpp"
#include "mcpvisor/supervisor/session.hpp"
#include "mcpvisor/wire/connection.hpp"

namespace mcpvisor::http {

void refuse(wire::Connection& connection, const Refusal& refusal);

/// A client over HTTP, as its session sees it. However it ends, by an exception too, it ends in
/// `Session::close`.
class Peer : public supervisor::Client, Pinned {
public:
    virtual ~Peer() = default;

    /// Valid while the session is open.
    supervisor::Server& server() const { return server_; }
    void close(Reason reason, std::string_view why = {}) { session_.close(reason, why); }
    /// Call it before receiving a request's body, whose spans then link to its `traceparent`.
    void note_carrier(const wire::Request& request);

protected:
    using Ending = void (wire::Connection::*)();

    /// `closed` should destroy it, with `Loop::dispose`.
    Peer(supervisor::Server& server, supervisor::Session::Kind kind, io::Callback closed);

    supervisor::Session& session() { return session_; }
    io::Scope scope() const { return session_.scope(); }
    Duration idle_limit() const;

    /// Takes on the response to a request, until that ends or `lost` is called.
    void attend(wire::Connection& connection, io::Callback lost);
    /// Ends a response with its last message, if it has one: as plain JSON if that is its first.
    void conclude(wire::Connection& connection, wire::Status status, Pieces message) const;
    /// For a message that `Session::receive` has refused.
    static Refusal overloaded();

private:
    /// Ends every response that is still open.
    virtual void release(Ending ending) = 0;

    bool can_pause() const final { return false; }
    void on_closed(Reason reason) final;

    supervisor::Server& server_;
    io::Callback closed_;
    supervisor::Session session_;
};

}  // namespace mcpvisor::http
