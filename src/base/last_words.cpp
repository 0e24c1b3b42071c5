#include "mcpvisor/base/last_words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <iterator>
#include <tuple>
#include <utility>
#include <vector>

namespace mcpvisor {
namespace {

using Rank = LastWords::Rank;

constexpr std::size_t most_telling = 4;
/// The lines beneath an error that stay with it: the rest of its message, or where it was thrown.
constexpr std::uint64_t lines_with_error = 2;
/// The best line also keeps its details as far as this, since they may name the field at fault.
constexpr std::uint64_t lines_with_best = 12;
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

/// "TypeError: …", "Error [CODE]: …", "error[E1]: …", "panic: …". A "cache error: …" is prose,
/// which a process often outlives.
bool names_error(std::string_view line) {
    const auto lower = lowercase(line);
    for (const std::string_view word : {"error", "exception", "panic", "fatal"}) {
        for (auto at = lower.find(word); at != std::string::npos; at = lower.find(word, at + 1)) {
            const auto rest = std::string_view(lower).substr(at + word.size());
            const bool is_prose = at > 1 && line[at] == word[0] && line[at - 1] == ' ' &&
                                  std::isalpha(static_cast<unsigned char>(line[at - 2])) != 0 &&
                                  !contains(lower, "fatal");
            if (!is_prose &&
                (rest.starts_with(':') || rest.starts_with('[') || rest.starts_with(" ["))) {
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

/// A logger may have put its own label before a frame, so the indent is looked for anywhere.
bool is_dump(std::string_view line, std::string_view above) {
    constexpr std::string_view python_frame = "  File \"";
    if (const auto at = std::min(line.find("  at "), line.find("\tat "));
        at != std::string_view::npos) {
        const auto place = trim(trim(line.substr(at)).substr(2));
        if (!contains(place, " ") || place.find_first_of("(:") != std::string_view::npos) {
            return true;
        }
    }
    const auto frame_above = above.find(python_frame);
    const bool is_source =
        frame_above < line.size() && line.substr(frame_above).starts_with("    ");
    const bool is_go_call = line.ends_with(')') && line.find('.') < line.find('(') &&
                            line.find('(') < line.find(' ') && !contains(line, ") ");
    constexpr std::array openings{"…",           "\t/",       "goroutine ",
                                  "created by ", "Node.js v", "(Use `node"};
    return is_source || is_go_call || contains(line, python_frame) ||
           line.find_first_not_of(" \t|^~+-,{}[]()") == std::string_view::npos ||
           std::ranges::any_of(openings, [&](const char* one) { return line.starts_with(one); });
}

bool complains(std::string_view lower) {
    constexpr std::array words{"error",   "exception", "fatal",   "fail",    "cannot",    "can't",
                               "unable",  "not ",      "no ",     "missing", "invalid",   "denied",
                               "refused", "required",  "unknown", "must ",   "please set"};
    return !contains(lower, "warn") &&
           std::ranges::any_of(words, [&](const char* word) { return contains(lower, word); });
}

/// `above` is the line before it.
Rank rank_of(std::string_view line, Rank rank_above, std::string_view above) {
    line = unlabelled(line);
    if (is_dump(line, unlabelled(above))) {
        return Rank::dump;
    }
    const auto lower = lowercase(line);
    if (contains(lower, ", continuing") || contains(lower, ", retrying")) {
        return Rank::statement;
    }
    const bool is_announced =
        rank_above >= Rank::complaint && trim(above).ends_with(':') && !line.ends_with(':');
    if (const auto indent = line.find_first_not_of(" \t|-"); indent > 0) {
        // Python indents the exceptions of a group, and a property may be called "error".
        const auto name = opening_class(line.substr(indent));
        if (name.ends_with("Error") || name.ends_with("Exception") ||
            (contains(line, "[cause]:") && names_error(line))) {
            return Rank::error;
        }
        if (!complains(lower)) {
            return Rank::detail;
        }
        return is_announced ? rank_above : Rank::hint;
    }
    const bool ends_traceback = above.starts_with(' ') && !opening_class(line).empty();
    if (ends_traceback || names_error(line)) {
        return Rank::error;
    }
    if (is_announced) {
        return rank_above;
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
    statements_ += rank == Rank::statement || rank >= Rank::complaint ? 1 : 0;
    kept_.push_back({std::move(text), rank, ++count_, statements_});
    if (kept_.size() <= most_lines) {
        return;
    }
    static_assert((most_telling * (1 + lines_with_error)) + lines_with_best < most_lines);
    const auto explains_best = [&](const Line& line) {
        return (line.rank == Rank::detail || line.rank == Rank::hint) &&
               line.number > best().number && line.number <= best().number + lines_with_best;
    };
    auto oldest = kept_.begin();
    for (std::uint64_t spared = 0;
         is_telling(*oldest) || oldest->number <= spared || explains_best(*oldest); ++oldest) {
        if (oldest->rank == Rank::error && is_telling(*oldest)) {
            spared = oldest->number + lines_with_error;
        }
    }
    kept_.erase(oldest);
}

const LastWords::Line& LastWords::best() const {
    return *std::ranges::max_element(
        kept_, {}, [](const Line& line) { return std::pair(line.rank, line.number); });
}

bool LastWords::is_telling(const Line& line) const {
    const auto says_more = [&](const Line& other) {
        return std::pair(other.rank, other.number) > std::pair(line.rank, line.number);
    };
    const auto reach = line.rank == Rank::error ? reach_of_error : most_lines;
    return line.rank > Rank::detail && statements_ - line.statements < reach &&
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
    std::vector<const Line*> chosen;
    for (const Line& line : kept_) {
        if (line.rank != Rank::dump || kept_.size() <= most_in_gist || &line == &best()) {
            chosen.push_back(&line);
        }
    }
    // What follows the best line explains it, and what precedes it only leads up to it.
    const auto worth = [&](const Line* line) {
        const auto after = static_cast<std::int64_t>(line->number - best().number);
        return std::tuple(is_telling(*line) || line == chosen.back(), after >= 0, -std::abs(after));
    };
    while (chosen.size() > most_in_gist) {
        chosen.erase(std::ranges::min_element(chosen, {}, worth));
    }
    Strings lines;
    std::ranges::transform(chosen, std::back_inserter(lines), &Line::text);
    return lines;
}

std::string LastWords::why() const {
    return kept_.empty() ? "" : std::string(trim(best().text));
}

}  // namespace mcpvisor
