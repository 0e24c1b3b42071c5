#pragma once

#include <span>
#include <string_view>

#include "mcpvisor/base/text.hpp"

// The keeper stands between the supervisor and one server. It is this same binary run again, in a
// session of its own, and keeps track of all that the server starts. It exits with status 0 only
// when nothing is left but what is spared, and that exit is the proof that the tree is dead.
//
// Its lifeline is a socket to the supervisor. When that breaks, it ends the tree by itself.
//
// Where no successor waits, it may release its supervisor and stay on, with the tree's `Helpers`
// or until its container has stopped.
namespace mcpvisor::platform::keeper {

/// Its argv is this name, then LIFELINE_FD RECORD_FILE KILL_POLICY PROGRAM ARGV…
/// With an empty PROGRAM it only stops the containers of a keeper that was killed.
inline constexpr std::string_view name = "mcpvisor-keeper";

[[noreturn]] void run(const Strings& argv);

/// This binary as npm's `script-shell`; see `command::HandOver`. It hands the server's command to
/// the keeper, and runs any other as npm would have. It returns only if that is not what we are.
/// `argv` is that of `main`.
void serve_as_script_shell(std::span<char*> argv);

}  // namespace mcpvisor::platform::keeper
