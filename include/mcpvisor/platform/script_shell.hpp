#pragma once

#include <span>

namespace mcpvisor::platform {

/// This binary as npm's `script-shell`; see `command::HandOver`. It hands the server's command to
/// the keeper, and runs any other as npm would have. It returns only if that is not what we are.
/// `argv` is that of `main`.
void serve_as_script_shell(std::span<char*> argv);

}  // namespace mcpvisor::platform
