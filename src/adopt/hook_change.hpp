#pragma once

#include <optional>
#include <string>

#include "hook.hpp"
#include "mcpvisor/document/parse.hpp"
#include "own_program.hpp"
#include "rewrite.hpp"

namespace mcpvisor::adopt {

/// Turning the hook on or off in Claude Code's settings, or changing its options.
class HookChange : Pinned {
public:
    /// Whether the user's settings name it, or its script is left.
    static bool is_to_undo(const config::Context& context);

    /// Throws if another prefix is set, or the settings are broken or can't be replaced.
    HookChange(const Choices& choices, const config::Context& context, bool is_dry_run);

    bool changes() const { return after_ != before_ || options_ != stored_; }
    bool is_eager() const { return options_ && !includes(options_->options, "--lazy"); }
    const std::string& settings_file() const { return settings_; }
    std::string diff() const;
    std::string summary() const;

    /// In an order in which the settings never name a script that isn't there.
    void commit(const Prompt& prompt) const;

private:
    void refuse_other_prefix() const;
    void plan_settings(bool turns_on);
    void write_script(const Prompt& prompt) const;
    void write_settings() const;
    void remove_script(const Prompt& prompt) const;

    const Choices& choices_;
    const config::Context& context_;
    std::string settings_;
    std::string script_;
    std::optional<std::string> before_;  ///< the settings' bytes, if there is such a file
    std::optional<std::string> after_;
    Strings diff_;
    std::optional<HookOptions> stored_;
    std::optional<HookOptions> options_;  ///< none once it is off
    std::optional<Rewrite> rewrite_;
};

}  // namespace mcpvisor::adopt
