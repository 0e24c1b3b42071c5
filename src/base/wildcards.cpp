#include "mcpvisor/base/wildcards.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "mcpvisor/base/path.hpp"

namespace mcpvisor {
namespace {

bool is_between(char byte, char low, char high) {
    const auto code = [](char letter) { return static_cast<unsigned char>(letter); };
    return code(low) <= code(byte) && code(byte) <= code(high);
}

/// Each with its ranges, as pairs of their ends.
constexpr auto classes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"[:alnum:]", "09AZaz"},
    {"[:alpha:]", "AZaz"},
    {"[:blank:]", "\t\t  "},
    {"[:cntrl:]", "\x01\x1f\x7f\x7f"},
    {"[:digit:]", "09"},
    {"[:graph:]", "!~"},
    {"[:lower:]", "az"},
    {"[:print:]", " ~"},
    {"[:punct:]", "!/:@[`{~"},
    {"[:space:]", "\t\r  "},
    {"[:upper:]", "AZ"},
    {"[:xdigit:]", "09AFaf"},
});

/// Takes one character of a set off `rest`: plain, escaped, or as `[.x.]` or `[=x=]`.
char take_member(std::string_view& rest) {
    const bool is_bracketed = rest.size() >= 5 && rest[0] == '[' && rest[1] == rest[3] &&
                              (rest[1] == '.' || rest[1] == '=') && rest[4] == ']';
    const std::size_t escape = rest.size() > 1 && rest[0] == '\\' ? 1 : 0;
    const char member = rest[is_bracketed ? 2 : escape];
    rest.remove_prefix(is_bracketed ? 5 : escape + 1);
    return member;
}

/// Takes the set that opens `pattern`, and says whether it holds `byte`. Nothing if it never ends.
std::optional<bool> take_set(std::string_view& pattern, char byte) {
    auto rest = pattern.substr(1);
    const bool is_negated = rest.starts_with('!') || rest.starts_with('^');
    rest.remove_prefix(is_negated ? 1 : 0);
    bool holds = false;
    for (bool is_first = true; !rest.empty(); is_first = false) {
        if (rest.front() == ']' && !is_first) {
            pattern = rest.substr(1);
            return holds != is_negated;
        }
        const auto opens_rest = [&](const auto& known) { return rest.starts_with(known.first); };
        if (const auto* found = std::ranges::find_if(classes, opens_rest); found != classes.end()) {
            const auto [name, ends] = *found;
            for (std::size_t at = 0; at < ends.size(); at += 2) {
                holds = holds || is_between(byte, ends[at], ends[at + 1]);
            }
            rest.remove_prefix(name.size());
            continue;
        }
        const char low = take_member(rest);
        const bool is_range = rest.size() > 1 && rest[0] == '-' && rest[1] != ']';
        rest.remove_prefix(is_range ? 1 : 0);
        const char high = is_range ? take_member(rest) : low;
        holds = holds || is_between(byte, low, high);
    }
    return std::nullopt;
}

/// Takes what stands for one byte off `pattern`, and says whether it matches `byte`.
bool take_one(std::string_view& pattern, char byte) {
    const char first = pattern.front();
    if (const auto holds = first == '[' ? take_set(pattern, byte) : std::nullopt) {
        return *holds;
    }
    pattern.remove_prefix(1);
    if (first != '\\') {
        return first == '?' || first == byte;
    }
    const bool matches = pattern.starts_with(byte);
    pattern.remove_prefix(matches ? 1 : 0);
    return matches;
}

}  // namespace

// Only the last star ever takes more, since it can take whatever an earlier one could.
bool matches_wildcards(std::string_view pattern, std::string_view text) {
    bool has_star = false;
    std::string_view after_star;
    std::string_view untaken;
    while (!text.empty()) {
        if (pattern.starts_with('*')) {
            has_star = true;
            after_star = pattern = pattern.substr(1);
            untaken = text;
        } else if (!pattern.empty() && take_one(pattern, text.front())) {
            text.remove_prefix(1);
        } else if (has_star) {
            pattern = after_star;
            text = untaken = untaken.substr(1);
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*') == std::string_view::npos;
}

std::size_t set_length(std::string_view pattern) {
    auto rest = pattern;
    take_set(rest, '\0');
    return pattern.size() - rest.size();
}

void walk_wildcards(const std::string& folder, std::string_view pattern, const Disk& disk,
                    const std::function<bool(const std::string&)>& admits,
                    const std::function<void(const std::string&)>& visit) {
    if (!admits(folder)) {
        return;
    }
    if (pattern.empty()) {
        visit(folder);
        return;
    }
    const auto step = path::first_step(pattern);
    const auto rest = pattern.substr(std::min(step.size() + 1, pattern.size()));
    if (!contains(step, "*")) {
        walk_wildcards(path::resolve(folder, step), rest, disk, admits, visit);
        return;
    }
    for (const auto& name : disk.list(folder)) {
        if ((step.starts_with('.') || !name.starts_with('.')) && matches_wildcards(step, name)) {
            walk_wildcards(path::join(folder, name), rest, disk, admits, visit);
        }
    }
}

Strings find_paths(const std::string& folder, std::string_view pattern, const Disk& disk) {
    Strings paths;
    walk_wildcards(
        folder, pattern, disk,
        [&](const std::string& place) { return disk.kind(place) != Disk::Kind::missing; },
        [&](const std::string& place) { paths.push_back(place); });
    std::ranges::sort(paths);
    return paths;
}

}  // namespace mcpvisor
