#pragma once

#include <bit>
#include <cstddef>
#include <string>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// The scanner under all our JSON. What every message needs is here, to be inlined.
namespace mcpvisor::json {

/// Above what any parser at either end accepts by default.
inline constexpr std::size_t max_depth = 10'000;

namespace detail {

// Each `past_…` takes where something begins and returns where it ends, or null if it is malformed.

inline const char* past_space(const char* at, const char* end) {
    while (at != end && *at <= ' ' && (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n'))
        [[unlikely]] {
        ++at;
    }
    return at;
}

/// The first quote or backslash in the next 16 bytes, or null. Most strings end there, sooner than
/// a call to `memchr` pays.
inline const char* find_near_mark(const char* at, const char* end) {
    constexpr std::ptrdiff_t reach = 16;
#ifdef __SSE2__
    if (end - at >= reach) [[likely]] {
        const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(at));
        const auto marks = static_cast<unsigned>(
            _mm_movemask_epi8(_mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                           _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')))));
        return marks == 0 ? nullptr : at + std::countr_zero(marks);
    }
#endif
    for (const char* const last = end - at > reach ? at + reach : end; at != last; ++at) {
        if (*at == '"' || *at == '\\') {
            return at;
        }
    }
    return nullptr;
}

const char* past_long_string(const char* at, const char* end);

inline const char* past_string(const char* at, const char* end) {
    const char* const mark = find_near_mark(at + 1, end);
    return mark != nullptr && *mark == '"' ? mark + 1 : past_long_string(at, end);
}

/// A number or a word.
const char* past_scalar(const char* at, const char* end);

struct Nested {
    const char* after;
    bool is_too_deep;
};
/// An object or an array.
Nested past_nested(const char* at, const char* end);

/// The text of a key, in `unescaped` if it needs that.
std::string_view key_text(std::string_view quoted, std::string& unescaped);

}  // namespace detail

/// Steps through JSON text. After the first fault, every step does nothing. All of it is inline, so
/// that a cursor can live in registers.
class Cursor {
public:
    explicit Cursor(std::string_view text) : at_(text.data()), end_(at_ + text.size()) {}

    /// Passes over one value of any kind, and returns it.
    std::string_view value() {
        const char first = peek();
        const char* after = nullptr;
        if (first == '"') {
            after = detail::past_string(at_, end_);
        } else if (first == '{' || first == '[') {
            const auto nested = detail::past_nested(at_, end_);
            after = nested.after;
            too_deep_ = nested.is_too_deep;
        } else {
            after = detail::past_scalar(at_, end_);
        }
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
        if (at_ != end_ && *at_ > ' ') [[likely]] {
            return *at_;
        }
        at_ = detail::past_space(at_, end_);
        return at_ == end_ ? '\0' : *at_;
    }
    bool take(char wanted) {
        const bool found = peek() == wanted;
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
        const bool found = take(wanted);
        if (!found) {
            fail();
        }
        return found;
    }
    std::string_view key(std::string& unescaped) {
        if (peek() != '"') {
            return fail();
        }
        const char* const start = at_;
        if (const char* const mark = detail::find_near_mark(start + 1, end_);
            mark != nullptr && *mark == '"') [[likely]] {
            at_ = mark + 1;
            return {start + 1, mark};
        }
        at_ = detail::past_long_string(start, end_);
        return at_ == nullptr ? fail() : detail::key_text({start, at_}, unescaped);
    }

    const char* at_;
    const char* end_;
    bool ok_ = true;
    bool too_deep_ = false;
};

}  // namespace mcpvisor::json
