#pragma once

#include "mcpvisor/routing/parts.hpp"

namespace mcpvisor::routing {

/// Takes a notification of the server's to those that it is for.
void route_notification(Parts& parts, const mcp::Message& message, Instant now);

}  // namespace mcpvisor::routing
