#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>

#include "mcpvisor/base/redactor.hpp"

namespace mcpvisor::telemetry {

/// Turns what a process prints into bounded, printable lines without secrets, and keeps the last
/// few for an error message.
class Transcript {
public:
    Transcript(const Redactor& redactor, std::function<void(std::string_view)> on_line)
        : redactor_(redactor), on_line_(std::move(on_line)) {}

    void add(std::string_view bytes);
    /// A whole line from another source, shown after `label`.
    void add_line(std::string_view label, std::string_view line);
    /// Passes on a last line that has no line feed.
    void finish();
    /// Finishes, and forgets all.
    void reset();

    std::string last_lines() const;

private:
    std::string clean(std::string_view line, std::size_t cut) const;
    void emit(std::string line);

    const Redactor& redactor_;
    std::function<void(std::string_view)> on_line_;
    std::string partial_;
    std::size_t cut_ = 0;
    std::deque<std::string> last_;
};

}  // namespace mcpvisor::telemetry
