#include "mcpvisor/base/text.hpp"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <numeric>
#include <vector>

namespace mcpvisor {
namespace {

/// The length of the character that opens `text`; 0 if it is malformed or a control.
std::size_t visible_character(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    if (lead < 0x80) {
        return (lead >= ' ' && lead != 0x7F) || lead == '\t' ? 1 : 0;
    }
    const auto bytes = text.substr(0, static_cast<std::size_t>(std::countl_one(lead)));
    if (!utf8::is_valid(bytes.begin(), bytes.end())) {
        return 0;
    }
    const auto code = utf8::unchecked::peek_next(bytes.begin());
    const bool is_control = code < 0xA0;
    const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return is_control || reorders ? 0 : bytes.size();
}

/// The length of the colour code that opens `text`, or 0.
std::size_t colour_code(std::string_view text) {
    if (!text.starts_with("\x1b[")) {
        return 0;
    }
    const auto end = text.find_first_not_of("0123456789;:", 2);
    return end != std::string_view::npos && text[end] == 'm' ? end + 1 : 0;
}

std::vector<std::uint64_t> numbers_of(std::string_view text) {
    constexpr std::string_view digits = "0123456789";
    std::vector<std::uint64_t> numbers;
    for (auto start = text.find_first_of(digits); start != std::string_view::npos;) {
        const auto end = text.find_first_not_of(digits, start);
        numbers.push_back(
            parse_integer<std::uint64_t>(text.substr(start, end - start)).value_or(0));
        start = text.find_first_of(digits, end);
    }
    return numbers;
}

bool is_continuation(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

/// How many letters must be added, dropped, changed or swapped with a neighbour.
std::size_t slips_between(std::string_view a, std::string_view b) {
    std::vector<std::size_t> older(b.size() + 1);
    auto old = older;
    auto row = older;
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        older.swap(old);
        old.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
            row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + change});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = std::min(row[j], older[j - 2] + 1);
            }
        }
    }
    return row.back();
}

}  // namespace

Environment parse_environment(const std::vector<std::string_view>& entries) {
    Environment environment;
    for (const auto entry : entries) {
        if (const auto sign = entry.find('='); sign != std::string_view::npos) {
            environment.emplace(entry.substr(0, sign), entry.substr(sign + 1));
        }
    }
    return environment;
}

std::string_view variable(const Environment& environment, std::string_view name) {
    const auto found = environment.find(name);
    return found == environment.end() ? std::string_view{} : found->second;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const auto first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) {
        return {};
    }
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lowercase(std::string_view text) {
    std::string result(text);
    for (char& letter : result) {
        if (letter >= 'A' && letter <= 'Z') {
            letter = static_cast<char>(letter - 'A' + 'a');
        }
    }
    return result;
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool includes(const Strings& list, std::string_view item) {
    return std::ranges::find(list, item) != list.end();
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    while (!text.empty()) {
        const auto end = std::min(text.find_first_of(separators), text.size());
        if (end > 0) {
            pieces.push_back(text.substr(0, end));
        }
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return pieces;
}

std::string join(const Strings& pieces, std::string_view separator) {
    std::string result;
    for (const auto& piece : pieces) {
        if (&piece != &pieces.front()) {
            result += separator;
        }
        result += piece;
    }
    return result;
}

std::string list_some(const Strings& names, std::size_t most) {
    if (names.size() <= most) {
        return join(names, ", ");
    }
    const Strings first(names.begin(), names.begin() + static_cast<std::ptrdiff_t>(most));
    return fmt::format("{} and {} more", join(first, ", "), names.size() - most);
}

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string paint(std::string_view text, Colour colour) {
    return colour == Colour::none
               ? std::string(text)
               : fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text);
}

std::string printable(std::string_view text) {
    std::string result;
    result.reserve(text.size());
    while (!text.empty()) {
        std::size_t run = 0;
        while (run < text.size()) {
            const auto length = visible_character(text.substr(run));
            if (length == 0) {
                break;
            }
            run += length;
        }
        if (run > 0) {
            result += text.substr(0, run);
        } else if (run = colour_code(text); run == 0) {
            result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
            run = 1;
        }
        text.remove_prefix(run);
    }
    return result;
}

std::optional<std::string> percent_decode(std::string_view text) {
    std::string decoded;
    for (auto at = text.find('%'); at != std::string_view::npos; at = text.find('%')) {
        const auto digits = text.substr(at + 1, 2);
        const auto byte = parse_integer<unsigned char>(digits, 16);
        if (!byte || digits.size() != 2) {
            return std::nullopt;
        }
        decoded.append(text.substr(0, at)).push_back(static_cast<char>(*byte));
        text.remove_prefix(at + 3);
    }
    return decoded.append(text);
}

std::string shorten(std::string_view text, std::size_t limit) {
    if (text.size() <= limit) {
        return std::string(text);
    }
    while (limit > 0 && is_continuation(text[limit])) {
        --limit;
    }
    return std::string(text.substr(0, limit)) + "…";
}

std::string percent_encode(std::string_view text) {
    std::string encoded;
    for (const char& letter : text) {
        const auto byte = static_cast<unsigned char>(letter);
        const bool is_plain = std::isalnum(byte) != 0 || contains("-._~", {&letter, 1});
        encoded += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
    }
    return encoded;
}

std::optional<std::string> decode_base64(std::string_view text) {
    constexpr std::string_view alphabet =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const auto digits = text.substr(0, text.find_last_not_of('=') + 1);
    if (text.size() % 4 != 0 || text.size() - digits.size() > 2) {
        return std::nullopt;
    }
    std::string bytes;
    std::size_t bits = 0;
    unsigned count = 0;
    for (const char digit : digits) {
        const auto value = alphabet.find(digit);
        if (value == std::string_view::npos) {
            return std::nullopt;
        }
        bits = bits << 6U | value;
        count += 6;
        if (count >= 8) {
            count -= 8;
            bytes += static_cast<char>(bits >> count);
        }
    }
    return bytes;
}

bool is_older_version(std::string_view a, std::string_view b) {
    return numbers_of(a) < numbers_of(b);
}

std::optional<std::string> closest(std::string_view word, const Strings& candidates) {
    const auto lower = lowercase(word);
    std::optional<std::string> best;
    auto too_many = std::min<std::size_t>(word.size() / 3, 3) + 1;
    for (const auto& candidate : candidates) {
        const auto gap =
            std::max(word.size(), candidate.size()) - std::min(word.size(), candidate.size());
        const auto slips = gap < too_many ? slips_between(lower, lowercase(candidate)) : gap;
        if (slips < too_many) {
            too_many = slips;
            best = candidate;
        }
    }
    return best;
}

}  // namespace mcpvisor
