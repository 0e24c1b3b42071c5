#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/config/load.hpp"

// Putting mcpvisor in front of the servers in a client's own file, and taking it away again.
namespace mcpvisor::adopt {

/// The options that adopt itself puts in a prefix. One that is unset stays as it is.
struct PrefixOptions {
    std::optional<bool> lazy{};
    std::optional<std::string> idle_stop{};  ///< a time, or "off"
    std::optional<bool> dev{};
};

/// What the user has asked for. The lists are of servers' names.
struct Choices {
    Strings only{};  ///< empty means every entry
    Strings share{};
    Strings unshare{};
    Strings dev{};
    Strings no_dev{};
    PrefixOptions options{};  ///< for each entry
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
};

/// Shows the edit, asks, backs the file up and replaces it.
ExitStatus adopt_file(const std::string& file, const Choices& choices,
                      const config::Context& context, const Prompt& prompt);

/// The same for every client's config that git doesn't track, with one question.
ExitStatus adopt_all(const Choices& choices, const config::Context& context, const Prompt& prompt);

/// The clients' configs that exist for this user and folder, and how each entry is launched.
std::string list_client_configs(const config::Context& context, bool as_json);

/// How each entry of a file is launched, in a word, by its name. Throws for a broken file.
std::map<std::string, std::string> entry_states(const std::string& file,
                                                const config::Context& context);

/// Copies this binary to a path that lasts, unless the copy is current, and returns that path.
/// Throws, and leaves the old copy, if the new one doesn't run.
std::string install(const Environment& environment);

}  // namespace mcpvisor::adopt
