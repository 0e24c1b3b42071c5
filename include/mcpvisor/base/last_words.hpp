#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "mcpvisor/base/text.hpp"

namespace mcpvisor {

/// The end of what a process printed, for wherever that is shown. Many a runtime prints the cause
/// first and a long dump beneath it, so the few lines that best say why outlast later ones.
class LastWords {
public:
    static constexpr std::size_t most_lines = 30;
    static constexpr std::size_t most_in_gist = 10;

    /// How much a line says.
    enum class Rank : std::uint8_t {
        dump,       ///< a stack frame, or mere punctuation
        detail,     ///< it hangs from another line, as a property or an item does
        statement,  ///< a line in its own right
        hint,       ///< a detail that complains
        complaint,  ///< it has a word such as "failed" or "missing"
        error,      ///< it names one, as in "TypeError: …" or "panic: …"
    };

    LastWords() = default;
    /// From the `lines` of another, joined.
    explicit LastWords(std::string_view text);

    /// It is printable, and not blank.
    void add(std::string text);
    void clear() { kept_.clear(); }

    /// How many lines there have been, also before a `clear`.
    std::uint64_t count() const { return count_; }
    bool is_full() const { return kept_.size() == most_lines; }
    /// Those that came after that `count`, with a line of ours for each gap.
    Strings lines(std::uint64_t since = 0) const;
    /// All of a short output. Of a long one, those that say most and their neighbours, in order.
    Strings gist() const;
    /// The one that says most; of equals, the last. Empty if there are none.
    std::string why() const;

private:
    struct Line {
        std::string text;
        Rank rank;
        std::uint64_t number;
        std::uint64_t statements;  ///< so far
    };

    /// There must be one.
    const Line& best() const;
    bool is_telling(const Line& line) const;

    std::deque<Line> kept_;
    std::uint64_t count_ = 0;
    std::uint64_t statements_ = 0;
};

}  // namespace mcpvisor
