#pragma once

#include "mcpvisor/routing/router.hpp"

// What an answer tells us, and what its session gets of it. Most need only their own id back.
namespace mcpvisor::routing {

/// Lets the parts learn from the answer to a call that has just been closed, and passes it on.
void take_answer(Router& router, const Call& call, const mcp::Message& answer, Instant now);

/// Gives a session this answer under its own id, with whatever we and the router's filter have to
/// add. One that the filter has made up doesn't go through it again.
void pass_answer(Router& router, const Request& request, const mcp::Message& answer,
                 bool is_filters_own = false);

}  // namespace mcpvisor::routing
