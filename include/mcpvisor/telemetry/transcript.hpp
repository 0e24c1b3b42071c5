#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "mcpvisor/base/last_words.hpp"
#include "mcpvisor/secrets/redactor.hpp"

namespace mcpvisor::telemetry {

/// Turns what a process prints into bounded, printable lines without secrets, and keeps its
/// `LastWords` for an error message.
class Transcript {
public:
    enum class Source : std::uint8_t { errors, output };

    Transcript(const secrets::Redactor& redactor, std::function<void(std::string_view)> on_line)
        : redactor_(redactor), on_line_(std::move(on_line)) {}

    /// Lines are put together for each source apart, or one could split a secret in the other.
    void add(std::string_view bytes, Source source = Source::errors);
    /// A whole line from another source, shown after `label`.
    void add_line(std::string_view label, std::string_view line);
    /// Passes on what there is of an unfinished line, the first few times. It comes again in whole
    /// if it grows, since a secret can be masked only in one piece.
    void show_partial();
    /// Passes on a last line that has no line feed.
    void finish();
    /// Finishes, and forgets all.
    void reset();

    /// How many lines there have been, also before a `reset`.
    std::uint64_t count() const { return last_.count(); }
    /// Whether another line would push one out.
    bool is_full() const { return last_.is_full(); }
    /// With any unfinished line.
    LastWords last_words() const;
    /// Without those that had come when that was the `count`.
    std::string last_lines(std::uint64_t since = 0) const;

private:
    struct Partial {
        std::string text;
        std::size_t cut = 0;
        std::string shown;
        unsigned showings = 0;
    };

    void end_line(Partial& partial);
    std::string clean(std::string_view line, std::size_t cut);
    void remember(std::string line);

    secrets::LineRedactor redactor_;
    std::function<void(std::string_view)> on_line_;
    std::array<Partial, 2> partials_;  ///< by source
    LastWords last_;
};

}  // namespace mcpvisor::telemetry
