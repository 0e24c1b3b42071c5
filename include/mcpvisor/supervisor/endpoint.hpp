#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "mcpvisor/base/trace_context.hpp"
#include "mcpvisor/routing/outlet.hpp"

namespace mcpvisor::supervisor {

/// A session, as its instance sees it. Nothing here calls back into the instance.
class Endpoint {
public:
    virtual void deliver(const routing::Delivery& delivery) = 0;
    /// Bytes delivered that its client has yet to take.
    virtual std::size_t queued() const = 0;
    virtual void pause(bool paused) = 0;
    virtual void close_soon(Reason reason, std::string why) = 0;
    /// To a process that suits its roots.
    virtual void move_soon() = 0;

    /// It has claimed its instance, and has not just probed it or been refused by it.
    bool is_placed = false;
    /// What carries it, in OpenTelemetry's words.
    std::string_view transport = "pipe";
    /// The trace of the HTTP request whose body is being received.
    TraceContext carrier;

protected:
    ~Endpoint() = default;
};

using Endpoints = std::map<SessionId, Endpoint*>;

}  // namespace mcpvisor::supervisor
