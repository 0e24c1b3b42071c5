#pragma once

#include "cli/command.hpp"
#include "mcpvisor/control/supervisors.hpp"

// What the commands that call on running supervisors share.
namespace mcpvisor::cli {

inline constexpr Option json_option{"--json", "", "Print JSON"};
inline constexpr Option no_wait_option{"--no-wait", "",
                                       "Give the command, and don't wait for its outcome"};

inline Options waiting_options() {
    return {{"--timeout", "TIME", "How long to wait for the outcome [150s]"}, json_option};
}

/// `--timeout`, or the default for a command that waits for a start.
inline Duration timeout_of(const Arguments& arguments) {
    return reading("--timeout",
                   [&] { return parse_duration(arguments.last("--timeout").value_or("150s")); });
}

}  // namespace mcpvisor::cli
