#include <bitset>
#include <cstring>

#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::json {
namespace {

bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

std::string_view after_digits(std::string_view text) {
    while (!text.empty() && is_digit(text.front())) {
        text.remove_prefix(1);
    }
    return text;
}

/// The rest of `text` after the number that opens it, or all of it if there is none.
std::string_view after_number(std::string_view text) {
    auto rest = text.substr(text.starts_with('-') ? 1 : 0);
    if (rest.empty() || !is_digit(rest.front())) {
        return text;
    }
    rest = rest.front() == '0' ? rest.substr(1) : after_digits(rest);
    if (rest.size() > 1 && rest[0] == '.' && is_digit(rest[1])) {
        rest = after_digits(rest.substr(1));
    }
    if (rest.size() > 1 && (rest[0] == 'e' || rest[0] == 'E')) {
        const auto exponent = rest.substr(rest[1] == '+' || rest[1] == '-' ? 2 : 1);
        if (!exponent.empty() && is_digit(exponent.front())) {
            rest = after_digits(exponent);
        }
    }
    return rest;
}

}  // namespace

char Cursor::peek() {
    for (; ok_ && at_ < text_.size(); ++at_) {
        const char byte = text_[at_];
        if (byte != ' ' && byte != '\t' && byte != '\r' && byte != '\n') {
            return byte;
        }
    }
    return 0;
}

bool Cursor::take(char wanted) {
    const bool found = peek() == wanted;
    at_ += found ? 1 : 0;
    return found;
}

bool Cursor::expect(char wanted) {
    ok_ = take(wanted);
    return ok_;
}

std::string_view Cursor::since(std::size_t start) const {
    return ok_ ? text_.substr(start, at_ - start) : std::string_view{};
}

void Cursor::skip_string() {
    if (!expect('"')) {
        return;
    }
    const char* const end = text_.end();
    const char* from = text_.begin() + at_;
    while (const auto* quote = static_cast<const char*>(std::memchr(from, '"', end - from))) {
        const char* backslashes = quote;
        while (backslashes[-1] == '\\') {  // the opening quote stops this
            --backslashes;
        }
        from = quote + 1;
        if ((quote - backslashes) % 2 == 0) {
            at_ = from - text_.begin();
            return;
        }
    }
    ok_ = false;
}

void Cursor::skip_scalar() {
    if (peek() == '"') {
        skip_string();
        return;
    }
    const auto rest = text_.substr(at_);
    if (const auto length = rest.size() - after_number(rest).size(); length > 0) {
        at_ += length;
        return;
    }
    for (const std::string_view word : {"true", "false", "null", "NaN", "Infinity", "-Infinity"}) {
        if (rest.starts_with(word)) {
            at_ += word.size();
            return;
        }
    }
    ok_ = false;
}

void Cursor::skip_key() {
    skip_string();
    expect(':');
}

std::string_view Cursor::key(std::string& unescaped) {
    peek();
    const auto start = at_;
    skip_string();
    const auto quoted = since(start);
    if (!expect(':')) {
        return {};
    }
    if (quoted.find('\\') == std::string_view::npos) {
        return quoted.substr(1, quoted.size() - 2);
    }
    unescaped = unquote(quoted);
    return unescaped;
}

std::string_view Cursor::value() {
    const char first = peek();
    const auto start = at_;
    if (first != '{' && first != '[') {
        skip_scalar();
        return since(start);
    }

    // No recursion: the peer chooses the depth.
    std::bitset<max_depth + 1> is_object;
    std::size_t depth = 0;
    const auto closer = [&] { return is_object[depth] ? '}' : ']'; };
    do {
        if (is_object[depth]) {
            skip_key();
        }
        const char opener = peek();
        if (opener != '{' && opener != '[') {
            skip_scalar();
        } else if (depth == max_depth) {
            too_deep_ = true;
            ok_ = false;
        } else {
            ++at_;
            is_object[++depth] = opener == '{';
            if (peek() != closer()) {
                continue;
            }
        }
        while (depth > 0 && !take(',') && expect(closer())) {
            --depth;
        }
    } while (ok_ && depth > 0);
    return since(start);
}

}  // namespace mcpvisor::json
