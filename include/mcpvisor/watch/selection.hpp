#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/disk.hpp"
#include "mcpvisor/base/text.hpp"

namespace mcpvisor::watch {

/// Why a file is watched, which tells what a change to it means. Of several, the first counts.
enum class Role : std::uint8_t {
    given,  ///< by the user; all the others are inferred
    code,
    staged,    ///< a launch may compile it or generate it, so it may be that launch's own work
    part,      ///< the code imports or embeds it, or it sets variables
    manifest,  ///< or a record of what is installed; a launcher may write it at each start
    prompt,    ///< unless the server writes it, for then it is a store
    source,    ///< of a build that is not ours: it makes the code outdated, but restarts nothing
    repair,    ///< it may fix a failed build, and matters in no other case
};

/// One thing to watch.
struct Rule {
    std::string base;  ///< a clean path: a file or a folder, which need not exist yet
    /// Relative to `base`; empty for `base` itself. What the user gives includes all that is
    /// beneath it, but an inferred `**/*.js` doesn't take in all of a folder named chart.js.
    std::string glob{};
    Role role = Role::given;
    std::string excluded{};      ///< a folder to stay out of, relative to `base`
    std::string_view skipped{};  ///< patterns between spaces, for names at any depth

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
    Selection(const std::vector<Rule>& rules, const Strings& ignore, std::string cwd);

    /// The same, with these rules too.
    Selection with(const std::vector<Rule>& more) const;

    const std::vector<Rule>& rules() const;
    const std::string& cwd() const;

    /// Nothing if the file isn't watched.
    std::optional<Role> role_of(std::string_view file) const;
    bool covers(std::string_view file) const { return role_of(file).has_value(); }
    /// Whether the folder is at or beneath a rule's base, and could hold a covered file.
    bool enters(std::string_view folder, Role last = Role::repair) const;
    bool has_base(std::string_view path) const;
    /// Whether a rule's base is this path or lies beneath it.
    bool leads_to_base(std::string_view path) const;

    /// For a person: "dist/**/*.{js,mjs,cjs}, server.py, and what belongs to it".
    std::string describe() const;

private:
    struct Patterns;

    std::shared_ptr<const Patterns> patterns_;
};

}  // namespace mcpvisor::watch
