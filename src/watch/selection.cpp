#include "mcpvisor/watch/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "glob.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"

namespace mcpvisor::watch {
namespace {

constexpr std::size_t most_described = 6;
constexpr std::string_view anywhere = "**/";

// Not dist, build, out or target: those hold the very files that a server runs.
constexpr std::string_view noisy_folders =
    ".git .hg .svn .bzr .jj .idea .vscode "
    "node_modules bower_components .yarn .pnpm-store .npm .turbo .parcel-cache .nyc_output "
    ".venv venv site-packages dist-packages __pypackages__ .tox .nox .eggs *.egg-info .pixi "
    "__pycache__ .mypy_cache .pytest_cache .ruff_cache .hypothesis .ipynb_checkpoints "
    ".cache .direnv .gradle .bundle";

constexpr std::string_view noisy_files =
    "*.log *.log.[0-9]* nohup.out *.pid "
    "*.db *.db3 *.sqlite *.sqlite3 *.duckdb *.wal *.*-wal *.*-shm *.*-journal "
    "*.sw[nopx] *~ .#* #*# 4913 *___jb_tmp___ *___jb_old___ *.kate-swp .goutputstream-* "
    "*.tmp *.tmp.[0-9]* .DS_Store .nfs[0-9a-f]* .git "
    "*.pyc *.pyo *.tsbuildinfo .eslintcache .coverage";

Error bad_pattern(std::string_view kind, std::string_view pattern, const Failure& fault) {
    return {
        fmt::format("bad {} pattern '{}': {}", kind, printable(shorten(pattern, 200)), fault.cause),
        fault.fix, ExitStatus::usage};
}

/// What is left of `path` after `base`, if it lies within.
std::optional<std::string_view> beneath(std::string_view base, std::string_view path) {
    if (!path::is_within(path, base)) {
        return std::nullopt;
    }
    return path.size() == base.size() ? std::string_view{} : path::relative(path, base);
}

/// Splits a pattern at its first wildcard, passing over paths that `is_literal` vouches for.
template <typename Predicate>
Rule split_at_wildcard(std::string_view pattern, const std::string& cwd, Predicate is_literal) {
    Rule rule{.base = path::is_absolute(pattern) ? std::string(path::root(pattern)) : cwd};
    while (!pattern.empty()) {
        const auto name = path::first_step(pattern);
        if (auto verbatim = path::resolve(rule.base, name); is_literal(verbatim)) {
            rule.base = std::move(verbatim);
        } else if (has_wildcards(name)) {
            break;
        } else {
            rule.base = path::resolve(rule.base, unescape(name));
        }
        pattern.remove_prefix(std::min(name.size() + 1, pattern.size()));
    }
    rule.glob = pattern;
    return rule;
}

std::vector<Glob> compile(std::string_view pattern) {
    std::vector<Glob> globs;
    for (const auto& alternative : expand_braces(pattern)) {
        if (path::is_absolute(alternative)) {
            throw Error("an absolute path can't stand in braces", ExitStatus::usage);
        }
        globs.emplace_back(alternative);
    }
    return globs;
}

bool excludes(const Rule& rule, std::string_view beneath_base) {
    return !rule.excluded.empty() && path::is_within(beneath_base, rule.excluded);
}

}  // namespace

Rule parse_rule(std::string_view pattern, const std::string& cwd, const Disk& disk) {
    if (pattern.empty()) {
        throw bad_pattern("watch", pattern, {"it is empty"});
    }
    try {
        auto rule = split_at_wildcard(pattern, cwd, [&](const std::string& path) {
            return disk.kind(path) != Disk::Kind::missing;
        });
        compile(rule.glob);  // for its faults, while the user's own words are at hand
        return rule;
    } catch (const Error& fault) {
        throw bad_pattern("watch", pattern, fault.failure());
    }
}

struct Selection::Patterns {
    /// One list of the built-in ignores: what tools and servers write beside the code.
    class Noise {
    public:
        /// All of them but those that `glob` asks for by name, as `*.db` does and `*` doesn't.
        Noise(std::string_view list, const Glob& glob) {
            for (const auto text : split(list, " ")) {
                const NamePattern noise(text);
                const auto asks_for_it = [&](const NamePattern& step) {
                    const std::string_view asked = step.text();
                    return noise.matches(asked.substr(0, asked.find_last_not_of('*') + 1));
                };
                if (std::ranges::none_of(glob.steps(), asks_for_it)) {
                    patterns_.push_back(noise);
                }
            }
        }

        bool has(std::string_view name) const {
            return std::ranges::any_of(
                patterns_, [&](const NamePattern& noise) { return noise.matches(name); });
        }

        bool has_step_of(std::string_view folder) const {
            return !folder.empty() &&
                   (has(path::name(folder)) || has_step_of(path::parent(folder)));
        }

    private:
        std::vector<NamePattern> patterns_;
    };

    /// A rule, with one choice made in each of its braces.
    struct Branch {
        Rule rule;
        Glob glob;
        Noise folders{noisy_folders, glob};
        Noise files{noisy_files, glob};
    };
    struct AnchoredGlob {
        std::string base;
        Glob glob;
    };
    using Test = bool (Glob::*)(std::string_view) const;

    void add_ignore(std::string_view pattern, const std::string& cwd) {
        if (pattern.empty()) {
            throw Error("it is empty");
        }
        if (pattern.starts_with('!')) {
            throw Error("'!' can't undo an ignore", "for a name that starts with it, write '\\!'");
        }
        const auto body = pattern.substr(0, pattern.find_last_not_of(glob_slash) + 1);
        const bool anchored = path::has_folder(body) || body.empty() || body == "." || body == "..";
        // A leading `**/` means anywhere, also for a rule that lies outside `cwd`.
        if (!anchored || pattern.starts_with(anywhere)) {
            floating_ignores.emplace_back(std::string(anywhere).append(pattern));
        }
        if (anchored) {
            const auto parts = split_at_wildcard(
                pattern, cwd, [&](const std::string& path) { return path::is_within(cwd, path); });
            const bool whole_folder = parts.glob.empty() && path::names_folder(pattern);
            anchored_ignores.push_back({parts.base, Glob(whole_folder ? "**" : parts.glob)});
        }
    }

    bool ignores(Test test, std::string_view path, std::string_view beneath_base) const {
        const auto floating = [&](const Glob& glob) { return (glob.*test)(beneath_base); };
        const auto anchored = [&](const AnchoredGlob& ignore) {
            const auto rest = beneath(ignore.base, path);
            return rest && (ignore.glob.*test)(*rest);
        };
        return std::ranges::any_of(floating_ignores, floating) ||
               std::ranges::any_of(anchored_ignores, anchored);
    }

    std::vector<Branch> branches;
    std::vector<Glob> floating_ignores;
    std::vector<AnchoredGlob> anchored_ignores;
};

Selection::Selection(std::vector<Rule> rules, const Strings& ignore, std::string cwd)
    : rules_(std::move(rules)), cwd_(std::move(cwd)) {
    auto patterns = std::make_shared<Patterns>();
    for (const auto& rule : rules_) {
        for (const auto& glob : compile(rule.glob)) {
            patterns->branches.push_back({rule, glob});
        }
    }
    for (const auto& pattern : ignore) {
        try {
            for (const auto& choice : expand_braces(pattern)) {
                patterns->add_ignore(choice, cwd_);
            }
        } catch (const Error& fault) {
            throw bad_pattern("ignore", pattern, fault.failure());
        }
    }
    patterns_ = std::move(patterns);
}

bool Selection::covers(std::string_view file) const {
    return std::ranges::any_of(patterns_->branches, [&](const Patterns::Branch& branch) {
        const auto& [rule, glob, folders, files] = branch;
        const auto rest = beneath(rule.base, file);
        if (!rest) {
            return false;
        }
        const bool files_only = rule.inferred && !rule.glob.empty();
        return (files_only ? glob.matches_file(*rest) : glob.covers_file(*rest)) &&
               !excludes(rule, *rest) && !files.has(path::name(*rest)) &&
               !folders.has_step_of(path::parent(*rest)) &&
               !patterns_->ignores(&Glob::covers_file, file,
                                   rest->empty() ? path::name(file) : *rest);
    });
}

bool Selection::enters(std::string_view folder) const {
    return std::ranges::any_of(patterns_->branches, [&](const Patterns::Branch& branch) {
        const auto& [rule, glob, folders, files] = branch;
        const auto rest = beneath(rule.base, folder);
        return rest && glob.could_match_beneath(*rest) && !excludes(rule, *rest) &&
               !folders.has_step_of(*rest) &&
               !patterns_->ignores(&Glob::covers_folder, folder, *rest);
    });
}

std::string Selection::describe() const {
    Strings names;
    for (const auto& rule : rules_) {
        const auto whole = rule.glob.empty() ? rule.base : path::join(rule.base, rule.glob);
        names.push_back(printable(path::is_root(cwd_) ? whole : path::relative(whole, cwd_)));
    }
    return names.empty() ? "nothing" : list_some(names, most_described);
}

}  // namespace mcpvisor::watch
