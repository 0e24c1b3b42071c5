#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mcpvisor {

using Strings = std::vector<std::string>;
using Environment = std::map<std::string, std::string, std::less<>>;

/// From `NAME=VALUE` entries.
Environment parse_environment(const std::vector<std::string_view>& entries);
/// The value of a variable; empty when it is unset.
std::string_view variable(const Environment& environment, std::string_view name);

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
bool contains(std::string_view text, std::string_view part);
bool includes(const Strings& list, std::string_view item);

/// The pieces between any of the `separators`, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
std::string join(const Strings& pieces, std::string_view separator);

/// The first few names, then how many more there are.
std::string list_some(const Strings& names, std::size_t most);

/// "1 line", "2 lines".
std::string counted(std::uint64_t count, std::string_view noun);

/// As the parameter of an SGR sequence.
enum class Colour : std::uint8_t {
    none = 0,
    faint = 2,
    red = 31,
    green = 32,
    yellow = 33,
    cyan = 36
};
std::string paint(std::string_view text, Colour colour);

/// One line of valid UTF-8 that can't steer a terminal. Colour codes are dropped; other control
/// characters and stray bytes are written as `\xNN`.
std::string printable(std::string_view text);

/// Nothing if a `%` lacks its two digits.
std::optional<std::string> percent_decode(std::string_view text);
/// Compares the numbers in two texts one by one, so that "v9.2" is older than "v10.0".
bool is_older_version(std::string_view a, std::string_view b);
std::string percent_encode(std::string_view text);
/// Nothing unless it is of the standard alphabet, and padded.
std::optional<std::string> decode_base64(std::string_view text);

/// At most `limit` bytes and an ellipsis, cut between characters.
std::string shorten(std::string_view text, std::size_t limit);

/// The number that the whole of `text` spells.
template <typename Integer>
std::optional<Integer> parse_integer(std::string_view text, int radix = 10) {
    Integer number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number, radix);
    if (error != std::errc{} || end != text.end()) {
        return std::nullopt;
    }
    return number;
}

/// The candidate that `word` is most likely a slip for, if any is near. Case doesn't count.
std::optional<std::string> closest(std::string_view word, const Strings& candidates);

}  // namespace mcpvisor
