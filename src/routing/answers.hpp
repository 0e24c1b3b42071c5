#pragma once

#include "mcpvisor/routing/parts.hpp"

// What a session gets of an answer. Most need only its own id back.
namespace mcpvisor::routing {

void pass_answer(Parts& parts, const Request& request, const mcp::Message& answer);
/// The same, for an answer that `Parts::filter` has made.
void pass_unfiltered(Parts& parts, const Request& request, const mcp::Message& answer);

}  // namespace mcpvisor::routing
