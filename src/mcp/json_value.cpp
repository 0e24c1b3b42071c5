#include "mcpvisor/mcp/json_value.hpp"

#include <utf8.h>

#include <iterator>
#include <vector>

namespace mcpvisor::json {
namespace {

// The library writes only UTF-8, so each byte passes through it as the character of that number.
std::string as_characters(std::string_view bytes) {
    const std::vector<unsigned char> codes(bytes.begin(), bytes.end());
    std::string text;
    utf8::unchecked::utf32to8(codes.begin(), codes.end(), std::back_inserter(text));
    return text;
}

Value with_characters(const Value& value) {
    if (value.is_string()) {
        return as_characters(value.get_ref<const std::string&>());
    }
    if (!value.is_structured()) {
        return value;
    }
    Value copy(value.type());
    for (const auto& [key, inner] : value.items()) {
        (value.is_array() ? copy.emplace_back() : copy[as_characters(key)]) =
            with_characters(inner);
    }
    return copy;
}

}  // namespace

std::string write(const Value& value) {
    return value.dump(-1, ' ', false, Value::error_handler_t::replace);
}

std::string write_bytes(const Value& value) {
    // Nearly all text is UTF-8, and then nothing has been replaced.
    if (auto plain = write(value); plain.find("\xEF\xBF\xBD") == std::string::npos) {
        return plain;
    }
    const auto text = write(with_characters(value));
    std::string bytes;
    utf8::unchecked::utf8to32(text.begin(), text.end(), std::back_inserter(bytes));
    return bytes;
}

}  // namespace mcpvisor::json
