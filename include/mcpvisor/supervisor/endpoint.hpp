#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "mcpvisor/base/trace_context.hpp"
#include "mcpvisor/routing/outlet.hpp"
#include "mcpvisor/routing/role.hpp"

namespace mcpvisor::supervisor {

/// The far end of a session, as its transport presents it. Nothing here may call the session.
class Client {
public:
    virtual void deliver(const routing::Delivery& delivery) = 0;
    /// Bytes delivered that it has yet to take.
    virtual std::size_t queued() const = 0;
    /// One that can't be paused is refused instead, when too much is waiting.
    virtual bool can_pause() const { return true; }
    virtual void pause(bool /*paused*/) {}
    /// Its server is going for good. Calls in flight may finish; new ones will fail.
    virtual void on_closing(Reason /*reason*/) {}
    /// The last call. Destroy the session with `Loop::dispose`.
    virtual void on_closed(Reason reason) = 0;

protected:
    ~Client() = default;
};

/// A session, as its instance sees it. Nothing here calls back into the instance.
class Endpoint {
public:
    virtual void deliver(const routing::Delivery& delivery) = 0;
    virtual void close_soon(Reason reason, std::string why) = 0;
    /// To a process that suits its roots.
    virtual void move_soon() = 0;

    Client& client() const { return client_; }
    const routing::Role& role() const { return role_; }

    /// It has claimed its instance, and has not just probed it or been refused by it.
    bool is_placed = false;
    /// What carries it, in OpenTelemetry's words.
    std::string_view transport = "pipe";
    /// The trace of the HTTP request whose body is being received.
    TraceContext carrier;

protected:
    Endpoint(Client& client, const routing::Role& role) : client_(client), role_(role) {}
    ~Endpoint() = default;

private:
    Client& client_;
    routing::Role role_;
};

using Endpoints = std::map<SessionId, Endpoint*>;

}  // namespace mcpvisor::supervisor
