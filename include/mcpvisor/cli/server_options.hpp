#pragma once

#include "mcpvisor/cli/command.hpp"
#include "mcpvisor/config/definition.hpp"

namespace mcpvisor::cli {

/// The options that describe a server given on the command line.
Options server_options();

/// The server that those options and the command describe, run from here with `environment`.
config::Definition read_definition(const Arguments& arguments, Environment environment);

}  // namespace mcpvisor::cli
