#pragma once

#include "mcpvisor/base/event.hpp"
#include "mcpvisor/config/arguments.hpp"
#include "mcpvisor/config/settings.hpp"

// The options of `run` and `connect`, and what they mean. What is misused throws an `Error`.
namespace mcpvisor::config {

inline constexpr Option config_option{
    "--config", "FILE", "A client's config file, laid over the user's own; repeatable", 'c'};

/// Those that describe a server: `--name`, and a flag for each of `keys()`.
Options server_options();
Options http_options();
Options span_options();
Options verbosity_options();

Syntax run_syntax();
Syntax connect_syntax();

/// What the server's options choose. It is checked, so `parse_settings` takes it.
RawSettings settings_given(const Arguments& arguments);
/// Empty if there is no `--name`.
std::string name_given(const Arguments& arguments);
Severity least_shown(const Arguments& arguments);
/// `connect` takes a name with files, or else a command with the server's options.
void check_connect(const Arguments& arguments);

}  // namespace mcpvisor::config
