#include <array>
#include <cstring>

#include "mcpvisor/mcp/json.hpp"

// Each `past_…` takes where something begins and returns where it ends, or null if it is malformed.
namespace mcpvisor::json {
namespace {

const char* past_digits(const char* at, const char* end) {
    const char* const first = at;
    while (at != end && *at >= '0' && *at <= '9') {
        ++at;
    }
    return at == first ? nullptr : at;
}

const char* past_number(const char* at, const char* end) {
    at += *at == '-' ? 1 : 0;
    at = at != end && *at == '0' ? at + 1 : past_digits(at, end);
    if (at != nullptr && at != end && *at == '.') {
        at = past_digits(at + 1, end);
    }
    if (at != nullptr && at != end && (*at == 'e' || *at == 'E')) {
        ++at;
        at = past_digits(at != end && (*at == '+' || *at == '-') ? at + 1 : at, end);
    }
    return at;
}

const char* past_scalar(const char* at, const char* end) {
    if (at == end) {
        return nullptr;
    }
    if (const char* const after = past_number(at, end)) {
        return after;
    }
    for (const std::string_view word : {"true", "false", "null", "NaN", "Infinity", "-Infinity"}) {
        if (std::string_view(at, end).starts_with(word)) {
            return at + word.size();
        }
    }
    return nullptr;
}

/// A key and its colon.
const char* past_key(const char* at, const char* end) {
    at = at != end && *at == '"' ? detail::past_string(at, end) : nullptr;
    at = at == nullptr ? end : detail::past_space(at, end);
    return at != end && *at == ':' ? detail::past_space(at + 1, end) : nullptr;
}

}  // namespace

const char* detail::past_long_string(const char* at, const char* end) {
    const char* from = at + 1;
    while (const auto* quote = static_cast<const char*>(std::memchr(from, '"', end - from))) {
        const char* backslashes = quote;
        while (backslashes[-1] == '\\') {  // the opening quote stops this
            --backslashes;
        }
        from = quote + 1;
        if ((quote - backslashes) % 2 == 0) {
            return from;
        }
    }
    return nullptr;
}

std::string_view Cursor::escaped_key(std::string& unescaped) {
    const auto quoted = peek() == '"' ? value() : fail();
    unescaped = unquote(quoted);
    return unescaped;
}

const char* Cursor::past_value(const char* at) {
    // No recursion: the peer chooses the depth. `closers[n]` ends what is open at depth n + 1.
    std::array<char, max_depth> closers;
    std::size_t depth = 0;
    while (at != nullptr) {
        const char first = at == end_ ? '\0' : *at;
        if (first == '{' || first == '[') {
            too_deep_ = depth == max_depth;
            if (too_deep_) {
                return nullptr;
            }
            closers[depth++] = first == '{' ? '}' : ']';
            at = detail::past_space(at + 1, end_);
            if (at == end_ || *at != closers[depth - 1]) {
                at = first == '{' ? past_key(at, end_) : at;
                continue;
            }
        } else {
            at = first == '"' ? detail::past_string(at, end_) : past_scalar(at, end_);
        }
        at = past_closers(at, {closers.data(), depth}, depth);
        if (depth == 0) {
            break;
        }
    }
    return at;
}

/// From the end of a value to the start of the next, or to the end of the outermost.
const char* Cursor::past_closers(const char* at, std::string_view closers,
                                 std::size_t& depth) const {
    for (; at != nullptr && depth > 0; --depth) {
        at = detail::past_space(at, end_);
        if (at != end_ && *at == ',') {
            at = detail::past_space(at + 1, end_);
            return closers[depth - 1] == '}' ? past_key(at, end_) : at;
        }
        at = at != end_ && *at == closers[depth - 1] ? at + 1 : nullptr;
    }
    return at;
}

}  // namespace mcpvisor::json
