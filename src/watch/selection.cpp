#include "mcpvisor/watch/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <utility>

#include "matcher.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"

namespace mcpvisor::watch {
namespace {

constexpr std::size_t most_described = 6;
constexpr std::string_view anywhere = "**/";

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

}  // namespace

Rule parse_rule(std::string_view pattern, const std::string& cwd, const Disk& disk) {
    if (pattern.empty()) {
        throw bad_pattern("watch", pattern, {"it is empty"});
    }
    try {
        auto rule = split_at_wildcard(pattern, cwd, [&](const std::string& path) {
            return disk.kind(path) != Disk::Kind::missing;
        });
        const Matcher compiled(rule);  // for its faults, while the user's own words are at hand
        return rule;
    } catch (const Error& fault) {
        throw bad_pattern("watch", pattern, fault.failure());
    }
}

struct Selection::Patterns {
    struct AnchoredGlob {
        std::string base;
        Glob glob;
    };
    using Test = bool (Glob::*)(std::string_view) const;

    void add(const Rule& rule) {
        rules.push_back(rule);
        matchers.emplace(rule.base, rule);
    }

    /// With each rule whose base holds the path, and the path from there.
    void each_above(std::string_view path, const auto& visit) const {
        for (auto base = path;; base = path::parent(base)) {
            const auto [first, last] = matchers.equal_range(base);
            std::for_each(first, last,
                          [&](const auto& one) { visit(one.second, *beneath(base, path)); });
            if (path::is_root(base) || base.empty()) {
                return;
            }
        }
    }

    void add_ignore(std::string_view pattern) {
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

    std::string cwd;
    std::vector<Rule> rules;
    std::multimap<std::string, Matcher, std::less<>> matchers;
    std::vector<Glob> floating_ignores;
    std::vector<AnchoredGlob> anchored_ignores;
};

Selection::Selection(const std::vector<Rule>& rules, const Strings& ignore, std::string cwd) {
    auto patterns = std::make_shared<Patterns>();
    patterns->cwd = std::move(cwd);
    for (const auto& rule : rules) {
        patterns->add(rule);
    }
    for (const auto& pattern : ignore) {
        try {
            for (const auto& choice : expand_braces(pattern)) {
                patterns->add_ignore(choice);
            }
        } catch (const Error& fault) {
            throw bad_pattern("ignore", pattern, fault.failure());
        }
    }
    patterns_ = std::move(patterns);
}

Selection Selection::with(const std::vector<Rule>& more) const {
    auto patterns = std::make_shared<Patterns>(*patterns_);
    for (const auto& rule : more) {
        patterns->add(rule);
    }
    Selection wider = *this;
    wider.patterns_ = std::move(patterns);
    return wider;
}

const std::vector<Rule>& Selection::rules() const {
    return patterns_->rules;
}

const std::string& Selection::cwd() const {
    return patterns_->cwd;
}

std::optional<Role> Selection::role_of(std::string_view file) const {
    std::optional<Role> role;
    patterns_->each_above(file, [&](const Matcher& rule, std::string_view rest) {
        if ((!role || rule.role() < *role) && rule.covers(rest) &&
            !patterns_->ignores(&Glob::covers_file, file, rest.empty() ? path::name(file) : rest)) {
            role = rule.role();
        }
    });
    return role;
}

bool Selection::enters(std::string_view folder, Role last) const {
    bool is_entered = false;
    patterns_->each_above(folder, [&](const Matcher& rule, std::string_view rest) {
        is_entered = is_entered || (rule.role() <= last && rule.enters(rest) &&
                                    !patterns_->ignores(&Glob::covers_folder, folder, rest));
    });
    return is_entered;
}

bool Selection::has_base(std::string_view path) const {
    return patterns_->matchers.contains(path);
}

bool Selection::leads_to_base(std::string_view path) const {
    const auto next = patterns_->matchers.lower_bound(path::join(path, ""));
    return has_base(path) ||
           (next != patterns_->matchers.end() && path::is_within(next->first, path));
}

std::string Selection::describe() const {
    Strings names;
    bool has_more = false;
    for (const auto& rule : rules()) {
        const auto whole = rule.glob.empty() ? rule.base : path::join(rule.base, rule.glob);
        if (rule.role <= Role::staged) {
            names.push_back(printable(path::is_root(cwd()) ? whole : path::relative(whole, cwd())));
        }
        has_more |= rule.role == Role::part;
    }
    return names.empty()
               ? "nothing"
               : list_some(names, most_described) + (has_more ? ", and what belongs to it" : "");
}

}  // namespace mcpvisor::watch
