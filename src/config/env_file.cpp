#include "env_file.hpp"

#include <algorithm>

#include "mcpvisor/base/units.hpp"

namespace mcpvisor::config {
namespace {

std::string_view first_line(std::string_view text) {
    return text.substr(0, text.find('\n'));
}

/// Takes the quoted value that opens `text`, which may span lines; nothing if it never closes.
std::optional<std::string> take_quoted(std::string_view& text) {
    constexpr std::string_view escapes = "nr\"\\";
    constexpr std::string_view meanings = "\n\r\"\\";
    const char quote = text.front();
    std::string value;
    for (std::size_t at = 1; at < text.size(); ++at) {
        if (text[at] == quote) {
            text.remove_prefix(at + 1);
            return value;
        }
        const bool may_escape = quote == '"' && text[at] == '\\' && at + 1 < text.size();
        const auto escape = may_escape ? escapes.find(text[at + 1]) : std::string::npos;
        value += escape == std::string::npos ? text[at] : meanings[escape];
        at += escape == std::string::npos ? 0 : 1;
    }
    return std::nullopt;
}

std::optional<std::string> take_value(std::string_view& text) {
    const auto line = first_line(text);
    const auto start = line.find_first_not_of(" \t");
    if (start != std::string::npos && contains("\"'`", line.substr(start, 1))) {
        text.remove_prefix(start);
        return take_quoted(text);
    }
    // A # within a word may be part of a password or a URL.
    return std::string(trim(line.substr(0, std::min(line.find(" #"), line.find("\t#")))));
}

}  // namespace

std::optional<Environment> read_env_file(const std::string& file, Reader& reader) {
    const auto content = reader.text(file, mib);
    if (!content) {
        return std::nullopt;
    }
    Environment variables;
    std::size_t number = 1;
    for (std::string_view rest = *content; !rest.empty();) {
        const auto* const start = rest.begin();
        const auto line = first_line(rest);
        const auto sign = line.find_first_of("=:");
        auto words = split(line.substr(0, sign), " \t");
        if (words.size() == 2 && words.front() == "export") {
            words.erase(words.begin());
        }
        const bool is_blank = trim(line).empty() || trim(line).starts_with('#');
        if (!is_blank && sign != std::string::npos && words.size() == 1) {
            rest.remove_prefix(sign + 1);
            const auto value = take_value(rest);
            if (!value) {
                throw Fault({file, number, std::string(words[0]), "its quote is open", "close it"});
            }
            variables[std::string(words[0])] = *value;
        } else if (!is_blank) {
            reader.warn({file, number, {}, "the line is ignored", "write NAME=VALUE"});
        }
        rest.remove_prefix(std::min(first_line(rest).size() + 1, rest.size()));
        number += std::count(start, rest.begin(), '\n');
    }
    return variables;
}

}  // namespace mcpvisor::config
