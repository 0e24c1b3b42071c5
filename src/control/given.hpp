#pragma once

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/config/load.hpp"
#include "mcpvisor/control/protocol.hpp"

namespace mcpvisor::control {

// What a request gives for a launch. What it leaves out is taken from the caller's process, so
// that `rpc` can be a plain pipe.

std::string workspace_of(const Fields& params, Pid caller);
Strings files_of(const Fields& params, const std::string& workspace);
/// Throws.
config::Context context_of(const Fields& params, Pid caller);
/// The server that a request gives by its command, args and settings. Throws.
config::Definition definition_of(const Fields& params, const config::Context& caller);

}  // namespace mcpvisor::control
