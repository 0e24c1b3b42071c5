#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "mcpvisor/command/target.hpp"

// Which npm a command runs, and where that finds its settings.
namespace mcpvisor::command {

inline constexpr std::string_view shell_key = "script-shell";

struct NpmInstallation {
    std::string npm;  ///< its package's folder
    std::string node;
};

/// Nothing unless the program is npm's own, and is run by Node itself. A shim of either name may
/// confine what it starts, or hide our shell from it.
std::optional<NpmInstallation> find_npm(const Command& command);

/// Every .npmrc that it may read. Nothing if that isn't plain.
std::optional<std::set<std::string>> npmrc_files(const Command& command,
                                                 const NpmInstallation& installation);

/// The value of `key` in an .npmrc: empty if it has none, and nothing if it isn't plain.
std::optional<std::string> setting_in(const std::string& file, std::string_view key,
                                      const Command& command);

}  // namespace mcpvisor::command
