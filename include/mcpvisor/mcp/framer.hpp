#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/base/buffer.hpp"

namespace mcpvisor::mcp {

struct Line {
    std::string_view text;    ///< without its line feed
    bool is_outline = false;  ///< the line was too long, and this is its `Outline`
};

/// The envelope of a message that is too large to keep: its text with all that is nested left
/// out, as in `{"method":"tools/call","params":{},"id":7}`. The id may stand anywhere in a message,
/// and without it nobody could be told of the loss.
class Outline {
public:
    void add(std::string_view bytes);
    std::string_view text() const { return text_; }

private:
    std::string text_;
    std::size_t depth_ = 0;
    std::size_t kept_depth_ = 1;  ///< 2 in a batch
    std::size_t string_start_ = 0;
    bool in_string_ = false;
    bool escaped_ = false;
    bool string_cut_ = false;
};

/// Cuts a byte stream into lines, in linear time and with at most `limit` bytes kept. A line that
/// arrives whole is not copied.
class Framer {
public:
    explicit Framer(std::size_t limit) : limit_(limit) {}

    /// Takes the next line from `input`, or keeps what is left of it and returns nothing. Blank
    /// lines are passed over. The line is valid until the next call.
    std::optional<Line> next(std::string_view& input);

    void set_limit(std::size_t limit) { limit_ = limit; }

private:
    void keep(std::string_view bytes);

    std::size_t limit_;
    Buffer partial_;
    std::optional<Outline> outline_;
    bool lent_ = false;
};

}  // namespace mcpvisor::mcp
