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
inline constexpr std::string_view hooks_folder = "mcpvisor/hooks";
inline constexpr std::string_view hook_name = "claude-code";

/// Whether a shell prefix is a script of ours.
bool is_our_hook(std::string_view prefix);
/// What a settings file sets it to; empty if the file is broken.
std::string prefix_in(const std::string& settings_file);

/// The text of the script, which asks `program` about what may be a server.
std::string hook_script(const std::string& program);

/// What is stored beside the script. mcpvisor-adopt(1) fixes the format.
struct HookRecord {
    static std::string file_of(const std::string& script) { return script + ".json"; }
    /// Nothing if it is missing or can't be read, so that the hook supervises no server.
    static std::optional<HookRecord> load(const std::string& script);

    std::string serialize() const;
    /// Nothing for a server that is to be left alone.
    std::optional<Strings> of(const std::string& server) const;
    /// Throws if a server would not start with the result.
    void change(const Choices& choices);

    bool operator==(const HookRecord&) const = default;

    std::string settings{};  ///< the file that names the script
    std::string program{};
    bool is_on = true;  ///< or else the script is only kept for those who still run it
    Strings options{};
    std::map<std::string, std::optional<Strings>> servers{};  ///< those with others of their own
    Strings made{};  ///< what an undo takes away too: "folder", "file", "object", "env"
};

/// The hook that Claude Code would run in a folder.
struct HookInForce {
    explicit HookInForce(const config::Context& context);

    std::optional<HookRecord> record;  ///< none unless it works
    std::string fault;                 ///< why one that is set doesn't
};

}  // namespace mcpvisor::adopt
