#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/document/tree.hpp"

namespace mcpvisor::document {

/// Puts `text` in place of a span, which may be empty.
struct Splice {
    Span span;
    std::string text;
};

/// In the order of their spans, which don't overlap.
using Splices = std::vector<Splice>;

/// A text file, both as it was saved and as it is parsed.
class Source {
public:
    /// Throws an `Error` if the bytes are no text.
    explicit Source(std::string bytes);

    const std::string& bytes() const { return bytes_; }
    /// As UTF-8, with plain newlines and no byte-order mark.
    const std::string& text() const { return text_; }

    /// The same file with splices made in its text. All other bytes stay, and a new line ends as
    /// the one that it was put into does.
    Source with(const Splices& splices) const;

private:
    std::string bytes_;
    std::string text_;
};

inline constexpr std::size_t most_warnings = 100;

/// Any other file is JSON, with comments and trailing commas.
bool is_toml(std::string_view file);

/// Takes the `text` of a `Source`. Throws a `Fault` if it is malformed. A key that JSON repeats is
/// warned of, and the last one counts.
Document parse(const std::string& file, const std::string& text, std::vector<Problem>& warnings);

/// For another program's file, whose faults are not ours to report: `bytes` as they were saved,
/// and a vacant root if they are malformed.
Document parse_or_empty(const std::string& file, std::string bytes);

/// The length of the JSON comment or no-break space, as web pages indent with, that opens `text`.
/// `npos` for a comment that is never closed.
std::size_t comment_length(std::string_view text);
/// At or past the end if there is none.
std::size_t closing_quote(std::string_view text, std::size_t opening);

}  // namespace mcpvisor::document
