#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/disk.hpp"
#include "mcpvisor/base/text.hpp"

namespace mcpvisor::watch {

/// One thing to watch.
struct Rule {
    std::string base;        ///< a clean path: a file or a folder, which need not exist yet
    std::string glob{};      ///< relative to `base`; empty for `base` and everything beneath it
    bool inferred = false;   ///< then `**/*.js` doesn't take in all of a folder named chart.js
    std::string excluded{};  ///< a folder to stay out of, relative to `base`

    bool operator==(const Rule&) const = default;
};

/// Reads a `--watch` value. Whatever exists under that very name, like `app/[id]`, is no glob.
/// Throws an `Error` if it is malformed.
Rule parse_rule(std::string_view pattern, const std::string& cwd, const Disk& disk);

/// Which paths are watched. It never changes, so any thread may ask. Paths must be clean.
class Selection {
public:
    /// An `ignore` pattern with a slash starts at `cwd`; one without matches any name beneath a
    /// rule's base. Throws an `Error` if one is malformed.
    Selection(std::vector<Rule> rules, const Strings& ignore, std::string cwd);

    const std::vector<Rule>& rules() const { return rules_; }

    const std::string& cwd() const { return cwd_; }

    bool covers(std::string_view file) const;
    /// Whether the folder is at or beneath a rule's base, and could hold a covered file.
    bool enters(std::string_view folder) const;

    /// For a person: "dist/**/*.{js,mjs,cjs}, server.py".
    std::string describe() const;

private:
    struct Patterns;

    std::vector<Rule> rules_;
    std::string cwd_;
    std::shared_ptr<const Patterns> patterns_;
};

}  // namespace mcpvisor::watch
