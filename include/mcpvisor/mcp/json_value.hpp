#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

// JSON of our own making. What a client or a server wrote stays text: see json.hpp.
namespace mcpvisor::json {

/// Members keep the order in which they were added.
using Value = nlohmann::ordered_json;

/// On one line, and valid: a byte that isn't UTF-8 becomes U+FFFD.
std::string write(const Value& value);
/// The same, but such a byte is kept. For our own processes to read, since a path, an argument or
/// a variable must arrive as it was.
std::string write_bytes(const Value& value);

/// Null for an empty text.
inline Value or_null(std::string_view text) {
    return text.empty() ? Value() : Value(text);
}

}  // namespace mcpvisor::json
