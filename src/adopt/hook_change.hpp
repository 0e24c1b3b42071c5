#pragma once

#include <optional>
#include <string>

#include "hook.hpp"
#include "hook_settings.hpp"
#include "own_program.hpp"
#include "rewrite.hpp"

namespace mcpvisor::adopt {

/// Turning the hook on or off in Claude Code's settings, or changing its options.
class HookChange : Pinned {
public:
    /// The user's, for the Claude Code that this environment would start. Throws with no home.
    static std::string users_settings(const Environment& environment);
    /// Every settings file that names a hook, or whose script is left.
    static Strings all_settings(const Environment& environment);

    /// Throws if another prefix is set, or the settings are broken or can't be replaced.
    HookChange(std::string settings, const Choices& choices, const config::Context& context,
               bool is_dry_run);

    bool changes() const;
    bool is_eager() const { return record_.is_on && !includes(record_.options, "--lazy"); }
    const std::string& settings_file() const { return settings_; }
    const std::string& script() const { return script_; }
    std::string diff() const;
    std::string summary() const;

    /// In an order in which the settings never name a script that isn't there.
    void commit(const Prompt& prompt) const;

private:
    void refuse_other_prefix() const;
    void write_record() const;
    void write_script(const Prompt& prompt) const;
    void write_settings() const;
    void remove_script(const Prompt& prompt) const;

    const config::Context& context_;
    std::string settings_;
    std::string script_;
    std::optional<HookRecord> stored_;
    HookRecord record_;
    SettingsEdit edit_;
    std::optional<OwnProgram> own_;  ///< none for an undo
    std::optional<Rewrite> rewrite_;
};

}  // namespace mcpvisor::adopt
