#include "glob.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <utility>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/wildcards.hpp"

namespace mcpvisor::watch {
namespace {

constexpr std::size_t longest_pattern = 4096;
constexpr std::size_t most_alternatives = 256;
constexpr std::size_t most_steps = 63;  // with the final state, they fill a word

Error bad_glob(const std::string& fault) {
    return Error(fault, ExitStatus::usage);
}

constexpr std::uint64_t bit(std::size_t index) {
    return std::uint64_t{1} << index;
}

bool is_plain(std::string_view text) {
    return text.find_first_of("*?[\\") == std::string_view::npos;
}

/// Where the character, escape or set at `at` ends. Inside those, braces and commas mean nothing.
std::size_t skip_token(std::string_view pattern, std::size_t at) {
    if (pattern[at] == '[') {
        const auto length = set_length(path::first_step(pattern.substr(at)));
        return length > 0 ? at + length : throw bad_glob("a '[' is never closed");
    }
    if (pattern[at] != '\\') {
        return at + 1;
    }
    if (at + 1 == pattern.size() || pattern[at + 1] == glob_slash) {
        throw bad_glob("a backslash has nothing to escape");
    }
    return at + 2;
}

/// The positions of the first group's `{`, own commas and `}`; none if there is no group.
std::vector<std::size_t> first_group(std::string_view pattern) {
    std::vector<std::size_t> marks;
    int depth = 0;
    for (std::size_t at = 0; at < pattern.size(); at = skip_token(pattern, at)) {
        const char letter = pattern[at];
        if (letter == '{') {
            ++depth;
        }
        if (depth == 1 && (letter == '{' || letter == ',' || letter == '}')) {
            marks.push_back(at);
        }
        if (letter == '}') {
            if (depth == 0) {
                throw bad_glob("a '}' has no '{'");
            }
            if (--depth == 0) {
                return marks;
            }
        }
    }
    if (depth > 0) {
        throw bad_glob("a '{' is never closed");
    }
    return marks;
}

}  // namespace

bool has_wildcards(std::string_view pattern) {
    for (std::size_t at = 0; at < pattern.size(); at = skip_token(pattern, at)) {
        if (contains("*?[{}", pattern.substr(at, 1))) {
            return true;
        }
    }
    return false;
}

std::string unescape(std::string_view pattern) {
    std::string text;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        if (pattern[at] == '\\' && at + 1 < pattern.size()) {
            ++at;
        }
        text += pattern[at];
    }
    return text;
}

Strings expand_braces(std::string_view pattern) {
    if (pattern.size() > longest_pattern) {
        throw bad_glob(fmt::format("it is longer than {} bytes", longest_pattern));
    }
    Strings expanded;
    Strings pending{std::string(pattern)};
    while (!pending.empty()) {
        const auto text = std::move(pending.back());
        pending.pop_back();
        const auto marks = first_group(text);
        if (marks.empty()) {
            expanded.push_back(text);
        }
        for (auto close = marks.size(); close-- > 1;) {
            const auto start = marks[close - 1] + 1;
            pending.push_back(text.substr(0, marks.front()) +
                              text.substr(start, marks[close] - start) +
                              text.substr(marks.back() + 1));
        }
        if (expanded.size() + pending.size() > most_alternatives) {
            throw bad_glob(
                fmt::format("its braces spell more than {} patterns", most_alternatives));
        }
    }
    return expanded;
}

NamePattern::NamePattern(std::string_view text)
    : text_(text), is_plain_(is_plain(text.substr(text.starts_with('*') ? 1 : 0))) {}

bool NamePattern::matches(std::string_view name) const {
    if (!is_plain_) {
        return matches_wildcards(text_, name);
    }
    return text_.starts_with('*') ? name.ends_with(std::string_view(text_).substr(1))
                                  : name == text_;
}

Glob::Glob(std::string_view pattern) : folders_only_(path::names_folder(pattern)) {
    auto names = path::steps(pattern);
    std::erase(names, ".");
    while (!names.empty() && names.back() == "**") {
        names.pop_back();
        folders_only_ = true;
    }
    for (const auto name : names) {
        if (name == "..") {
            throw bad_glob("'..' can't follow a wildcard or stand in braces");
        }
        if (steps_.size() == most_steps) {
            throw bad_glob(fmt::format("it is more than {} folders deep", most_steps));
        }
        if (name == "**") {
            if (!steps_.empty() && steps_.back().text() == "**") {
                continue;
            }
            globstars_ |= bit(steps_.size());
        }
        steps_.emplace_back(name);
    }
}

// Follows every reading of `**` at once, so nothing backtracks: bit N of `states` says that
// step N may come next.
Glob::Match Glob::match(std::string_view path) const {
    const auto finished = bit(steps_.size());
    const auto past_globstars = [this](std::uint64_t states) {
        return states | (states & globstars_) << 1U;
    };

    bool ancestor = false;
    auto states = past_globstars(bit(0));
    while (!path.empty() && states != 0) {
        const auto name = path::first_step(path);
        path.remove_prefix(std::min(name.size() + 1, path.size()));
        ancestor = ancestor || (states & finished) != 0;

        auto next = states & globstars_;
        for (std::size_t step = 0; step < steps_.size(); ++step) {
            if ((states & ~globstars_ & bit(step)) != 0 && steps_[step].matches(name)) {
                next |= bit(step + 1);
            }
        }
        states = past_globstars(next);
    }
    return {.ancestor = ancestor,
            .itself = (states & finished) != 0,
            .unfinished = (states & ~finished) != 0};
}

bool Glob::matches_file(std::string_view file) const {
    if (folders_only_) {
        return match(file).ancestor;
    }
    // Most files fail by their names alone.
    return (steps_.empty() || steps_.back().matches(path::name(file))) && match(file).itself;
}

bool Glob::covers_file(std::string_view file) const {
    const auto found = match(file);
    return found.ancestor || (found.itself && !folders_only_);
}

bool Glob::covers_folder(std::string_view folder) const {
    const auto found = match(folder);
    return found.ancestor || found.itself;
}

bool Glob::could_match_beneath(std::string_view folder) const {
    const auto found = match(folder);
    return found.ancestor || found.itself || found.unfinished;
}

}  // namespace mcpvisor::watch
