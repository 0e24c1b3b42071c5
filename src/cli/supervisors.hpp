#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "command.hpp"
#include "mcpvisor/control/survey.hpp"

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

/// Passes the client's notifications to `take`, and warns of any that were dropped.
void take_notifications(control::Client& client, std::function<void(std::string_view params)> take);
/// Runs the client's loop until it is stopped, or nobody reads our stdout any more.
void follow(control::Client& client);
/// The same, subscribed to every supervisor that there is or comes to be. `notice` is shown once
/// the first have answered.
void follow_all(control::Client& client, std::string method, const std::string& params,
                std::string_view notice = {});

}  // namespace mcpvisor::cli
