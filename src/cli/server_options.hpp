#pragma once

#include "cli/command.hpp"
#include "mcpvisor/config/definition.hpp"

namespace mcpvisor::cli {

/// The files that `--config` names, as clean paths.
Strings config_files(const Arguments& arguments);

/// The server that the options and the command describe, run from here with `environment`.
config::Definition read_definition(const Arguments& arguments, Environment environment);

}  // namespace mcpvisor::cli
