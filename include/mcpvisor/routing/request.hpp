#pragma once

#include <cstdint>
#include <string>

#include "mcpvisor/base/buffer.hpp"
#include "mcpvisor/base/event.hpp"
#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/mcp/method.hpp"
#include "mcpvisor/watch/verdict.hpp"

namespace mcpvisor::routing {

/// The id under which the server knows a request, and its progress token. They count from 1,
/// since some servers ignore the cancellation of id 0.
using CallId = Id<struct CallTag>;

/// A transport's own name for a request, if it has a stream for each.
using Ticket = Id<struct TicketTag>;

/// A client's request, from its arrival to its answer.
struct Request {
    SessionId session{};  ///< none: it is ours, and no client sees the answer
    Ticket ticket{};
    std::string id{};  ///< as the client spelt it; empty for a notification that is held
    mcp::Method method = mcp::Method::other;
    mcp::Era era = mcp::Era::legacy;
    Instant arrived{};
    watch::Epoch needs{};
    std::string text{};  ///< while it is held, or may have to be sent again
    std::uint8_t failed_starts = 0;
    bool is_retry = false;
};

/// One message for a client.
struct Delivery {
    Pieces pieces;          ///< none, when a cancelled request ends without an answer
    Ticket ticket{};        ///< of the request that it belongs to
    bool is_final = false;  ///< nothing more will come for that request
};

/// Where routing's output goes. Nothing here may call back into routing.
class Outlet {
public:
    virtual void to_server(Pieces pieces) = 0;
    virtual void to_client(SessionId session, const Delivery& delivery) = 0;
    virtual void report(Event event) = 0;

protected:
    ~Outlet() = default;
};

}  // namespace mcpvisor::routing
