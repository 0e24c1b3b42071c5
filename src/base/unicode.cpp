#include "mcpvisor/base/unicode.hpp"

namespace mcpvisor {

void append_utf8(std::string& text, char32_t code) {
    const auto append = [&](char32_t byte) { text += static_cast<char>(byte); };
    const auto trail = [&](unsigned shift) { append(0x80U | (code >> shift & 0x3FU)); };
    if (code < 0x80) {
        append(code);
        return;
    }
    if (code < 0x800) {
        append(0xC0U | code >> 6U);
    } else if (code < 0x10000) {
        append(0xE0U | code >> 12U);
        trail(6);
    } else {
        append(0xF0U | code >> 18U);
        trail(12);
        trail(6);
    }
    trail(0);
}

std::optional<char32_t> join_surrogates(char32_t high, char32_t low) {
    if ((high & 0xFC00U) != 0xD800 || (low & 0xFC00U) != 0xDC00) {
        return std::nullopt;
    }
    return 0x10000 + ((high & 0x3FFU) << 10U) + (low & 0x3FFU);
}

// By hand, because iconv loads its converters from shared libraries.
std::optional<std::string> utf16_to_utf8(std::string_view bytes) {
    if (bytes.size() % 2 != 0) {
        return std::nullopt;
    }
    const std::size_t high = bytes.starts_with("\xFE\xFF") ? 0 : 1;
    const auto byte = [&](std::size_t at) -> char32_t {
        return at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0;
    };
    const auto unit = [&](std::size_t at) { return byte(at + high) << 8U | byte(at + 1 - high); };
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 2) {
        if (const auto pair = join_surrogates(unit(at), unit(at + 2))) {
            append_utf8(text, *pair);
            at += 2;
        } else if ((unit(at) & 0xF800U) == 0xD800) {
            return std::nullopt;
        } else {
            append_utf8(text, unit(at));
        }
    }
    return text;
}

std::string utf8_to_utf16(std::string_view text, std::endian order) {
    std::string bytes;
    const auto append = [&](char32_t unit) {
        const auto high = static_cast<char>(unit >> 8U);
        const auto low = static_cast<char>(unit);
        bytes += order == std::endian::big ? std::string{high, low} : std::string{low, high};
    };
    for (std::size_t at = 0; at < text.size();) {
        const auto lead = static_cast<unsigned char>(text[at++]);
        const int length = std::countl_one(lead);
        char32_t code = lead & (0x7FU >> static_cast<unsigned>(length));
        int read = 1;
        for (; read < length && at < text.size() && (text[at] & 0xC0) == 0x80; ++read) {
            code = code << 6U | (static_cast<unsigned char>(text[at++]) & 0x3FU);
        }
        if (length == 1 || read < length || code > 0x10FFFF) {
            append(0xFFFD);
        } else if (code < 0x10000) {
            append(code);
        } else {
            append(0xD800 + ((code - 0x10000) >> 10U));
            append(0xDC00 + (code & 0x3FFU));
        }
    }
    return bytes;
}

}  // namespace mcpvisor
