#pragma once

#include <string>

#include "mcpvisor/config/definition.hpp"

namespace mcpvisor::supervisor {

/// Gives the definition the `PATH` of its user's login shell, if only that has its program or the
/// program's interpreter, and returns the name of what was missing. Otherwise it returns nothing.
/// The first time that one is missing, this blocks for up to a few seconds.
std::string use_login_path(config::Definition& definition);

}  // namespace mcpvisor::supervisor
