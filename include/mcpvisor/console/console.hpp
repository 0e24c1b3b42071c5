#pragma once

#include "mcpvisor/app/foreground.hpp"
#include "mcpvisor/base/error.hpp"

namespace mcpvisor::console {

/// `run` on a terminal: a person at a prompt is the server's client. It starts the server, and
/// returns when the person has left and the server is gone. `era` may be unknown.
ExitStatus serve(app::Foreground& foreground, supervisor::Server& server, mcp::Era era);

}  // namespace mcpvisor::console
