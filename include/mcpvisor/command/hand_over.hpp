#pragma once

#include <optional>
#include <string>

#include "mcpvisor/command/target.hpp"

namespace mcpvisor::command {

/// npm runs everything through its `script-shell`. Given ours, it hands the server's command over
/// and exits, instead of idling beside the server with as much memory again.
struct HandOver {
    static constexpr const char* shell_variable = "npm_config_script_shell";

    std::string event;    ///< the `npm_lifecycle_event` of the server's own command
    std::string shell{};  ///< the user's own setting; empty if there is none
};

/// Nothing unless the command is npm itself, and has surely no more to do once the server runs.
std::optional<HandOver> plan_hand_over(const Command& command);

/// The line that npm gives its shell, if the `arguments` have the one form that we know: `-c`, and
/// a line that begins with what npm says that it runs.
std::optional<std::string> script_in(const Strings& arguments, std::string_view expected);

/// The line with which a plain shell makes way for a simple command too.
std::string with_exec(const std::string& script);

}  // namespace mcpvisor::command
