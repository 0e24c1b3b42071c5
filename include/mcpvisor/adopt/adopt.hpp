#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mcpvisor/config/load.hpp"

// Putting mcpvisor in front of the servers in a client's own file, and taking it away again.
namespace mcpvisor::adopt {

/// Changes to the server options of a prefix. Any other option stays as it is.
struct OptionChanges {
    Strings removed{};  ///< flags, which go first
    /// Flags and their values. A value joins a list, and else replaces the one that is there.
    std::vector<std::pair<std::string, std::string>> given{};

    /// Gives or removes a switch.
    void turn(const std::string& flag, bool is_on);
    bool gives(std::string_view flag) const;
    bool mentions(std::string_view flag) const { return gives(flag) || includes(removed, flag); }
};

/// What the user has asked for. The lists are of servers' names.
struct Choices {
    Strings only{};  ///< empty means every entry
    Strings share{};
    Strings unshare{};
    Strings dev{};
    Strings no_dev{};
    OptionChanges options{};  ///< for each entry
    bool undo = false;

    std::array<const Strings*, 5> names() const { return {&only, &share, &unshare, &dev, &no_dev}; }
    bool mentions(const std::string& name) const;
};

struct Prompt {
    void (*print)(std::string_view);
    void (*warn)(std::string_view);
    bool is_dry_run = false;
    bool asks = true;
    /// For one file's outcome, as JSON.
    void (*report)(std::string_view) = nullptr;
    bool reveals = false;  ///< that has the file's whole new text

    /// Returns whether to go on, which a dry run doesn't. Throws if the user declines. The user may
    /// ask for the `diff`, if there is one.
    bool seek_consent(std::string_view diff = {}) const;
};

/// Shows the edit, asks, backs the file up and replaces it.
ExitStatus adopt_file(const std::string& file, const Choices& choices,
                      const config::Context& context, const Prompt& prompt);

/// The same for every config that is found or was adopted, with a summary and one question. With
/// `only`, for wherever that server is.
ExitStatus adopt_all(const Choices& choices, const config::Context& context, const Prompt& prompt);

/// Has Claude Code launch all its servers through mcpvisor, by its shell prefix.
ExitStatus adopt_by_hook(const Choices& choices, const config::Context& context,
                         const Prompt& prompt);

/// The hidden command that the hook's `script` asks what to do with the `line` that it was given.
inline constexpr std::string_view hook_command = "__hook";
std::string answer_hook(const std::string& script, const std::string& line,
                        const config::Context& context);

/// The clients' configs that exist for this user and folder, and how each entry is launched.
std::string list_client_configs(const config::Context& context, bool as_json);

/// How each entry of a file is launched, in a word, by its name. Throws for a broken file.
std::map<std::string, std::string> entry_states(const std::string& file,
                                                const config::Context& context);

}  // namespace mcpvisor::adopt
