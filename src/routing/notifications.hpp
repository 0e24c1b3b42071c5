#pragma once

#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::routing {

/// Takes a notification of the server's to those that it is for.
void route_notification(Router& router, const mcp::Message& message, Instant now);

}  // namespace mcpvisor::routing
