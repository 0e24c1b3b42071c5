#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/text.hpp"

// Globs know `*`, `?`, `[a-z]`, `[!x]`, `**`, `{a,b}` and backslash escapes. A leading dot is
// nothing special. A malformed glob throws an `Error` that names the fault but not the glob.
namespace mcpvisor::watch {

inline constexpr char glob_slash = '/';

bool has_wildcards(std::string_view pattern);
std::string unescape(std::string_view pattern);

/// Every pattern that the braces spell, in order.
Strings expand_braces(std::string_view pattern);

/// Matches one name of a path.
class NamePattern {
public:
    explicit NamePattern(std::string_view text);

    const std::string& text() const { return text_; }
    bool matches(std::string_view name) const;

private:
    std::string text_;
    /// It has no wildcard but a leading star, like nearly all, and so is quicker to match.
    bool is_plain_;
};

/// Matches relative paths, each in one pass. The empty path is the folder where they start.
class Glob {
public:
    /// Braces must have been expanded. With a trailing `/` or `/**`, only folders match.
    explicit Glob(std::string_view pattern);

    const std::vector<NamePattern>& steps() const { return steps_; }

    bool matches_file(std::string_view file) const;
    /// Whether the file or a folder above it matches.
    bool covers_file(std::string_view file) const;
    bool covers_folder(std::string_view folder) const;
    bool could_match_beneath(std::string_view folder) const;

private:
    struct Match {
        bool ancestor = false;
        bool itself = false;
        bool unfinished = false;
    };

    Match match(std::string_view path) const;

    std::vector<NamePattern> steps_;
    std::uint64_t globstars_ = 0;  ///< a bit for each step that is `**`
    bool folders_only_ = false;
};

}  // namespace mcpvisor::watch
