#pragma once

#include "cli/command.hpp"
#include "mcpvisor/config/definition.hpp"

namespace mcpvisor::cli {

/// The options that describe a server given on the command line.
Options server_options();

inline constexpr Option config_option{
    "--config", "FILE", "A client's config file, laid over the user's own; repeatable", 'c'};
/// The files that those options name, as clean paths.
Strings config_files(const Arguments& arguments);

/// What was typed for a setting, as its `apply` takes it.
Strings values_of(const config::Key& key, const Arguments& arguments);

/// The server that those options and the command describe, run from here with `environment`.
config::Definition read_definition(const Arguments& arguments, Environment environment);

}  // namespace mcpvisor::cli
