#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/config/load.hpp"

namespace mcpvisor::config {

enum class Scope : std::uint8_t { user, project };

/// A file in which a client keeps its servers.
struct Location {
    std::string_view client;
    Scope scope;
    std::string file;  ///< a clean path
};

/// The first of `choices`, as in "$CODEX_HOME|$HOME/.codex", whose variable holds an absolute path,
/// with `name` beneath it. Empty if there is none.
std::string locate(std::string_view choices, const Environment& environment,
                   std::string_view name = {});

/// The user's files, then those of the workspace, then those that a client looks for further up in
/// a git repository. No file comes twice, so in the home folder one that could be either is the
/// user's.
std::vector<Location> find_client_files(const Context& context, const Disk& disk);

/// Those in one project's folder.
std::vector<Location> find_project_files(const std::string& project, const Disk& disk);

/// Whether it is, or is linked from, one of the user's.
bool is_users_file(const std::string& file, const Environment& environment, const Disk& disk);

/// The folder whose project the file belongs to; nothing for one of the user's, or an unknown one.
std::optional<std::string> project_folder(const std::string& file, const Environment& environment,
                                          const Disk& disk);

inline constexpr std::string_view config_home = "$XDG_CONFIG_HOME|$HOME/.config";
inline constexpr std::string_view mac_support = "$HOME/Library/Application Support";

inline constexpr std::string_view claude_code = "Claude Code";
inline constexpr std::string_view claude_home = "$CLAUDE_CONFIG_DIR|$HOME";  ///< of .claude.json
inline constexpr std::string_view claude_folder = "$CLAUDE_CONFIG_DIR|$HOME/.claude";

/// Claude Code's settings for a project, which need not exist, from the weakest to the strongest.
Strings claude_settings_files(const std::string& project, const Environment& environment,
                              const Disk& disk);

}  // namespace mcpvisor::config
