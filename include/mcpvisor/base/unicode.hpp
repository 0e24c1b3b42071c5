#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>

namespace mcpvisor {

void append_utf8(std::string& text, char32_t code);

/// The character that two UTF-16 code units spell, if they are a surrogate pair.
std::optional<char32_t> join_surrogates(char32_t high, char32_t low);

/// `bytes` open with a byte-order mark, which is kept. Nothing if they are malformed.
std::optional<std::string> utf16_to_utf8(std::string_view bytes);
/// A stray byte becomes U+FFFD.
std::string utf8_to_utf16(std::string_view text, std::endian order);

}  // namespace mcpvisor
