#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

// The scanner under all our JSON. What every message needs is here, to be inlined.
namespace mcpvisor::json {

/// Above what any parser at either end accepts by default.
inline constexpr std::size_t max_depth = 10'000;

namespace detail {

inline const char* past_space(const char* at, const char* end) {
    while (at != end && static_cast<unsigned char>(*at) <= ' ' &&
           (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n')) {
        ++at;
    }
    return at;
}

/// The first quote or backslash in the next 64 bytes or so, or null. It looks at eight at a time,
/// since most strings end sooner than a call to `memchr` pays.
inline const char* find_string_mark(const char* at, const char* end) {
    constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
    constexpr bool is_lowest_first = std::endian::native == std::endian::little;
    for (int words = 0; is_lowest_first && end - at >= 8; at += 8) {
        std::uint64_t word = 0;
        std::memcpy(&word, at, sizeof word);
        // The lowest byte that the xor has made 0 is the lowest to get its top bit from the borrow.
        const auto marks =
            (((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones)) & ~word & ones << 7U;
        if (marks != 0) {
            return at + std::countr_zero(marks) / 8;
        }
        if (++words == 8) {
            return nullptr;
        }
    }
    for (; at != end; ++at) {
        if (*at == '"' || *at == '\\') {
            return at;
        }
    }
    return nullptr;
}

/// From an opening quote to just after the closing one; null if there is none.
const char* past_long_string(const char* at, const char* end);

inline const char* past_string(const char* at, const char* end) {
    const char* const mark = find_string_mark(at + 1, end);
    return mark != nullptr && *mark == '"' ? mark + 1 : past_long_string(at, end);
}

}  // namespace detail

/// Steps through JSON text. After the first fault, every step does nothing.
class Cursor {
public:
    explicit Cursor(std::string_view text) : at_(text.data()), end_(at_ + text.size()) {}

    /// Passes over one value of any kind, and returns it.
    std::string_view value() {
        const char* const after = peek() == '"' ? detail::past_string(at_, end_) : past_value(at_);
        if (after == nullptr) {
            return fail();
        }
        const char* const start = at_;
        at_ = after;
        return {start, after};
    }

    /// Passes over an object and returns it. `visit(key)` must pass over each member's value.
    template <typename Visit>
    std::string_view object(Visit visit) {
        peek();
        const char* const start = at_;
        if (expect('{') && !take('}')) {
            std::string unescaped;
            do {
                const auto name = key(unescaped);
                if (expect(':')) {
                    visit(name);
                }
            } while (take(','));
            expect('}');
        }
        return ok_ ? std::string_view(start, at_) : std::string_view{};
    }

    /// The next byte that isn't white space; 0 at the end.
    char peek() {
        at_ = detail::past_space(at_, end_);
        return at_ == end_ ? '\0' : *at_;
    }
    bool take(char wanted) {
        const bool found = (at_ != end_ && *at_ == wanted) || peek() == wanted;
        at_ += found ? 1 : 0;
        return found;
    }
    bool at_end() { return peek() == 0 && at_ == end_ && ok_; }
    bool ok() const { return ok_; }
    bool too_deep() const { return too_deep_; }

private:
    std::string_view fail() {
        ok_ = false;
        at_ = end_;
        return {};
    }
    bool expect(char wanted) {
        if (!take(wanted)) {
            fail();
        }
        return ok_;
    }
    std::string_view key(std::string& unescaped) {
        const char* const mark = peek() == '"' ? detail::find_string_mark(at_ + 1, end_) : nullptr;
        if (mark == nullptr || *mark != '"') {
            return escaped_key(unescaped);
        }
        const std::string_view name(at_ + 1, mark);
        at_ = mark + 1;
        return name;
    }
    std::string_view escaped_key(std::string& unescaped);
    const char* past_value(const char* at);
    const char* past_closers(const char* at, std::string_view closers, std::size_t& depth) const;

    const char* at_;
    const char* end_;
    bool ok_ = true;
    bool too_deep_ = false;
};

}  // namespace mcpvisor::json
