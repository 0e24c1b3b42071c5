#pragma once

#include <string>
#include <string_view>

#include "mcpvisor/base/text.hpp"

namespace mcpvisor::adopt {

// A copy of this binary for configs to name, when it came in a package that an update will move.

/// In an editor's extension, or among a package manager's modules or caches.
bool is_transient(std::string_view program);
/// Whether `install` put it there, which is seldom on `PATH`.
bool is_installed_copy(std::string_view program);
/// Throws if there is no home.
std::string lasting_path(const Environment& environment);
/// Whether the copy there runs, and is this binary or a newer one.
bool has_current_copy(const Environment& environment);
/// Why a new copy could not be made or run, as far as can be told without making it; or empty.
std::string obstacle_to_copy(const Environment& environment);
/// Copies this binary there, unless the copy is current, and returns that path. Throws, and leaves
/// the old copy, if the new one doesn't run.
std::string install(const Environment& environment);

inline constexpr std::string_view fix_for_copy =
    "set XDG_DATA_HOME to a folder of yours in which programs may run";

}  // namespace mcpvisor::adopt
