#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/adopt/adopt.hpp"

// Claude Code runs each server, hook and Bash call through the program that its shell prefix names.
// Ours is a script that puts mcpvisor before a server, and runs all else as it would have been run.
namespace mcpvisor::adopt {

inline constexpr std::string_view prefix_variable = "CLAUDE_CODE_SHELL_PREFIX";
inline constexpr std::string_view end_of_hooks_path = "mcpvisor/hooks/claude-code";

/// The text of the script, which asks `program` about what may be a server.
std::string hook_script(const std::string& program, bool has_bash);

/// What is stored beside the script. mcpvisor-adopt(1) fixes the format.
struct HookOptions {
    static std::string file_of(const std::string& script) { return script + ".json"; }
    /// Nothing if they are missing or can't be read, so that the hook supervises no server.
    static std::optional<HookOptions> load(const std::string& script);
    /// Those of the hook that Claude Code would run in this folder, if any.
    static std::optional<HookOptions> in_force(const config::Context& context);

    std::string serialize() const;
    /// Nothing for a server that is to be left alone.
    std::optional<Strings> of(const std::string& server) const;
    /// Throws if a server would not start with the result.
    void change(const Choices& choices);

    bool operator==(const HookOptions&) const = default;

    Strings options{};
    std::map<std::string, std::optional<Strings>> servers{};  ///< those with others of their own
    Strings made{};  ///< what an undo takes away too: any of "folder", "file" and "env"
};

}  // namespace mcpvisor::adopt
