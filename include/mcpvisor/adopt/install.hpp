#pragma once

#include <string>

#include "mcpvisor/adopt/adopt.hpp"

// A copy of this binary for configs to name, when it came in a package that an update will move;
// keeping that current; and taking everything away.
namespace mcpvisor::adopt {

/// Copies this binary to a path that lasts, unless the copy is current, and returns that path.
/// Throws, and leaves the old copy, if the new one doesn't run.
std::string install(const Environment& environment);

/// The same if there is a copy, and this binary is its successor. Returns what to tell the user.
std::string renew_copy(const Environment& environment);

/// If `argv` runs the copy, and npm has updated the package that it came from, this has the copy
/// renewed and runs the new one in our place.
void follow_update(const Strings& argv);

/// Without the folders that npx and package scripts put on PATH, which no client will have.
Environment with_lasting_path(Environment environment);

/// Undoes every adoption, stops the daemon, and removes what mcpvisor has stored.
ExitStatus uninstall(const config::Context& context, const Prompt& prompt);

}  // namespace mcpvisor::adopt
