#include "mcpvisor/telemetry/transcript.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/base/units.hpp"

namespace mcpvisor::telemetry {
namespace {

constexpr std::size_t longest_line = 16 * kib;
constexpr std::size_t longest_quoted = 400;

}  // namespace

void Transcript::add(std::string_view bytes, Source source) {
    Partial& partial = partials_.at(static_cast<std::size_t>(source));
    while (!bytes.empty()) {
        const auto end = std::min(bytes.find('\n'), bytes.size());
        const auto kept = std::min(end, longest_line - partial.text.size());
        partial.text += bytes.substr(0, kept);
        partial.cut += end - kept;
        if (end == bytes.size()) {
            return;
        }
        bytes.remove_prefix(end + 1);
        end_line(partial);
    }
}

void Transcript::end_line(Partial& partial) {
    const Partial whole = std::exchange(partial, {});
    auto line = clean(whole.text, whole.cut);
    if (whole.showings == 0 || line != whole.shown) {
        on_line_(line);
    }
    remember(std::move(line));
}

void Transcript::show_partial() {
    constexpr unsigned most_showings = 3;
    Partial& partial = partials_.front();
    if (!trim(partial.text).empty() && partial.showings < most_showings) {
        ++partial.showings;
        partial.shown = redactor_.peek(printable(partial.text));
        on_line_(partial.shown);
    }
}

void Transcript::add_line(std::string_view label, std::string_view line) {
    const auto kept = line.substr(0, longest_line);
    auto text = std::string(label) + clean(kept, line.size() - kept.size());
    on_line_(text);
    remember(std::move(text));
}

void Transcript::finish() {
    for (Partial& partial : partials_) {
        if (!partial.text.empty()) {
            end_line(partial);
        }
    }
}

void Transcript::reset() {
    finish();
    last_.clear();
}

std::string Transcript::clean(std::string_view line, std::size_t cut) {
    if (cut > 0) {
        return fmt::format("{}… ({} more)", redactor_.next(printable(line), true),
                           format_size(cut));
    }
    line.remove_suffix(line.ends_with('\r') ? 1 : 0);
    // Colour codes go first, since one may stand in the middle of a secret.
    return redactor_.next(printable(line));
}

void Transcript::remember(std::string line) {
    if (!trim(line).empty()) {
        last_.add(line.size() > longest_quoted ? shorten(line, longest_quoted) : std::move(line));
    }
}

LastWords Transcript::last_words() const {
    LastWords words = last_;
    for (const Partial& partial : partials_) {
        if (!trim(partial.text).empty()) {  // it may end in the middle of a secret
            words.add(shorten(redactor_.peek(printable(partial.text)), longest_quoted));
        }
    }
    return words;
}

std::string Transcript::last_lines(std::uint64_t since) const {
    return join(last_words().lines(since), "\n");
}

}  // namespace mcpvisor::telemetry
