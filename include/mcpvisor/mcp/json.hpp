#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/mcp/json_cursor.hpp"

// JSON handled as text: values are views of the original bytes, and an edit changes nothing else.
//
// This is not a library's job because a relay must be no stricter than the programs at its ends.
// Structure is checked; the inside of strings is not, and NaN and Infinity count as numbers.
namespace mcpvisor::json {

using Path = std::initializer_list<std::string_view>;

namespace detail {
std::string_view search(std::string_view object, std::string_view key);
}

/// A member's value; empty if there is none. Of duplicates the last counts, as in most parsers.
inline std::string_view member(std::string_view object, std::string_view key) {
    return object.empty() ? std::string_view{} : detail::search(object, key);
}
std::string_view find(std::string_view object, Path path);
/// What a schema's `$ref` such as `#/$defs/a` points to; empty if nothing.
std::string_view follow(std::string_view root, std::string_view reference);
std::vector<std::string_view> elements(std::string_view array);
/// Calls `take(key, value)`.
void each_member(std::string_view object, const auto& take) {
    Cursor cursor(object);
    cursor.object([&](std::string_view key) { take(key, cursor.value()); });
}

/// A copy with the value at `path` replaced or added, along with any object on the way.
std::string with(std::string_view object, Path path, std::string_view value);

/// An object of the given members, less those whose value is empty.
std::string object(std::initializer_list<std::pair<std::string_view, std::string_view>> members);
/// The same, for keys that are known only at run time.
std::string object_of(const std::vector<std::pair<std::string, std::string>>& members);

std::string array(const std::vector<std::string>& elements);
std::string quote(std::string_view text);
void append_quoted(std::string& result, std::string_view text);

/// The text that a string stands for; empty for any other value.
std::string unquote(std::string_view value);

/// The same, but any other value stands for itself.
std::string text_of(std::string_view value);

/// On one line, if it is JSON that any parser would take.
std::optional<std::string> strict(std::string_view text);
/// A well-formed value laid out over lines, for a person.
std::string indent(std::string_view value);

/// Without white space, and with members in order.
std::string canonical(std::string_view value, int depth_left = 16);
/// Whether two ids or tokens are the same value, however each is spelt: 7 and 7.0, "A" and
/// "\u0041".
bool same_scalar(std::string_view a, std::string_view b);

}  // namespace mcpvisor::json
