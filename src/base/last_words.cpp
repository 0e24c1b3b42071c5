#include "mcpvisor/base/last_words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

namespace mcpvisor {
namespace {

using Rank = LastWords::Rank;

constexpr std::size_t most_telling = 4;
/// The lines beneath an error that stay with it: the rest of its message, or where it was thrown.
constexpr std::uint64_t lines_with_error = 2;
/// After so many more statements, an error is only the history of a process that went on.
constexpr std::uint64_t reach_of_error = 300;

/// Without what is put before every line of a report, which tells none from another.
std::string_view unlabelled(std::string_view line) {
    for (const std::string_view label : {"[stdout] ", "npm error", "npm ERR!", "gyp ERR!"}) {
        if (line.starts_with(label)) {
            line.remove_prefix(label.size());
            line.remove_prefix(!label.ends_with(' ') && line.starts_with(' ') ? 1 : 0);
        }
    }
    return line;
}

/// "TypeError: …", "Error [CODE]: …", "error[E1]: …", "panic: …"
bool names_error(std::string_view lower) {
    for (const std::string_view word : {"error", "exception", "panic", "fatal"}) {
        for (auto at = lower.find(word); at != std::string_view::npos;
             at = lower.find(word, at + 1)) {
            const auto rest = lower.substr(at + word.size());
            if (rest.starts_with(':') || rest.starts_with('[') || rest.starts_with(" [")) {
                return true;
            }
        }
    }
    return contains(lower, "panicked at");
}

/// The "httpx.ReadTimeout" or "KeyError" before a colon that opens the line; else empty.
std::string_view opening_class(std::string_view line) {
    const auto name = line.substr(0, line.find(':'));
    const auto is_capital = [](unsigned char letter) { return std::isupper(letter) != 0; };
    const auto is_letter = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '.' || letter == '_';
    };
    const auto last = name.substr(name.rfind('.') + 1);
    const bool is_class = std::ranges::all_of(name, is_letter) && name.size() < line.size() &&
                          last.size() > 1 && is_capital(last[0]) &&
                          (last != name || std::ranges::count_if(last, is_capital) > 1) &&
                          !std::ranges::all_of(last, is_capital) && !last.ends_with("Warning");
    return is_class ? name : std::string_view{};
}

/// Go doesn't indent its frames, and Node signs off with its version.
bool is_unindented_dump(std::string_view line) {
    const bool is_call = line.ends_with(')') && line.find('(') < line.find(' ');
    return is_call || contains("}])^-(", line.substr(0, 1)) || line.starts_with("…") ||
           line.starts_with("goroutine ") || line.starts_with("created by ") ||
           line.starts_with("Node.js v");
}

bool complains(std::string_view lower) {
    constexpr std::array words{"error",   "exception", "fatal",   "fail",    "cannot",  "can't",
                               "unable",  "not ",      "no ",     "missing", "invalid", "denied",
                               "refused", "required",  "unknown", "must "};
    return !contains(lower, "warn") &&
           std::ranges::any_of(words, [&](const char* word) { return contains(lower, word); });
}

/// `above` is the line before it.
Rank rank_of(std::string_view line, Rank rank_above, std::string_view above) {
    line = unlabelled(line);
    const auto indent = line.find_first_not_of(" \t|");
    if (indent == std::string_view::npos) {
        return Rank::dump;
    }
    if (indent > 0) {
        // Python indents the exceptions of a group, and a property may be called "error".
        const auto name = opening_class(line.substr(indent));
        return name.ends_with("Error") || name.ends_with("Exception") ? Rank::error : Rank::dump;
    }
    const auto lower = lowercase(line);
    if (names_error(lower)) {
        return Rank::error;
    }
    if (is_unindented_dump(line)) {
        return Rank::dump;
    }
    const bool ends_traceback = above.starts_with(' ') && !opening_class(line).empty();
    const bool is_announced =
        rank_above == Rank::error && trim(above).ends_with(':') && !line.ends_with(':');
    if (ends_traceback || is_announced) {
        return Rank::error;
    }
    return complains(lower) ? Rank::complaint : Rank::statement;
}

}  // namespace

LastWords::LastWords(std::string_view text) {
    for (const auto line : split(text, "\n")) {
        add(std::string(line));
    }
}

void LastWords::add(std::string text) {
    const Rank rank = kept_.empty() ? rank_of(text, Rank::dump, {})
                                    : rank_of(text, kept_.back().rank, kept_.back().text);
    statements_ += rank == Rank::dump ? 0 : 1;
    kept_.push_back({std::move(text), rank, ++count_, statements_});
    if (kept_.size() <= most_lines) {
        return;
    }
    static_assert(most_telling * (1 + lines_with_error) < most_lines);
    auto oldest = kept_.begin();
    for (std::uint64_t spared = 0; is_telling(*oldest) || oldest->number <= spared; ++oldest) {
        if (oldest->rank == Rank::error && is_telling(*oldest)) {
            spared = oldest->number + lines_with_error;
        }
    }
    kept_.erase(oldest);
}

bool LastWords::is_telling(const Line& line) const {
    const auto says_more = [&](const Line& other) {
        return std::pair(other.rank, other.number) > std::pair(line.rank, line.number);
    };
    const auto reach = line.rank == Rank::error ? reach_of_error : most_lines;
    return line.rank != Rank::dump && statements_ - line.statements < reach &&
           std::cmp_less(std::ranges::count_if(kept_, says_more), most_telling);
}

Strings LastWords::lines(std::uint64_t since) const {
    Strings lines;
    std::uint64_t previous = 0;
    for (const Line& line : kept_) {
        if (line.number <= since) {
            continue;
        }
        if (previous != 0 && line.number > previous + 1) {
            lines.push_back(
                fmt::format("… ({} more)", counted(line.number - previous - 1, "line")));
        }
        lines.push_back(line.text);
        previous = line.number;
    }
    return lines;
}

Strings LastWords::gist() const {
    Strings lines;
    for (const Line& line : kept_) {
        const bool is_last = line.rank != Rank::dump && line.statements == statements_;
        if (is_last || is_telling(line)) {
            lines.push_back(line.text);
        }
    }
    if (lines.empty() && !kept_.empty()) {
        lines.push_back(why());
    }
    return lines;
}

std::string LastWords::why() const {
    const auto best = std::ranges::max_element(
        kept_, {}, [](const Line& line) { return std::pair(line.rank, line.number); });
    return best == kept_.end() ? "" : std::string(trim(best->text));
}

}  // namespace mcpvisor
