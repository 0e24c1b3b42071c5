#include "mcpvisor/mcp/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <span>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/unicode.hpp"

namespace mcpvisor::json {
namespace {

/// Between the steps of a JSON Pointer.
constexpr std::string_view pointer_separator = "/";

/// One step of a JSON Pointer in a URI.
std::string unescape_step(std::string_view escaped) {
    auto step = percent_decode(escaped).value_or("");
    for (auto at = step.find('~'); at < step.size() && at + 1 < step.size();
         at = step.find('~', at + 1)) {
        step.replace(at, 2, step[at + 1] == '1' ? pointer_separator : "~");
    }
    return step;
}

std::string with_path(std::string_view object, std::span<const std::string_view> path,
                      std::string_view value) {
    if (path.empty()) {
        return std::string(value);
    }
    const auto open = object.find_first_not_of(" \t\r\n");
    if (open == std::string_view::npos || object[open] != '{') {
        return with_path("{}", path, value);
    }
    const auto old = member(object, path.front());
    const auto inner = with_path(old, path.subspan(1), value);
    if (!old.empty()) {
        return std::string(object).replace(old.begin() - object.begin(), old.size(), inner);
    }
    const bool is_empty = trim(object.substr(open + 1)).starts_with('}');
    return std::string(object).insert(
        open + 1, fmt::format("{}:{}{}", quote(path.front()), inner, is_empty ? "" : ","));
}

/// The code unit of the `\uXXXX` that opens `text`.
std::optional<char32_t> code_unit(std::string_view text) {
    if (!text.starts_with("\\u") || text.size() < 6) {
        return std::nullopt;
    }
    return parse_integer<unsigned>(text.substr(2, 4), 16);
}

/// Decodes the escape that opens `text`, and returns its length.
std::size_t append_escape(std::string& result, std::string_view text) {
    if (const auto unit = code_unit(text)) {
        const auto pair = join_surrogates(*unit, code_unit(text.substr(6)).value_or(0));
        append_utf8(result, pair.value_or(*unit));
        return pair ? 12 : 6;
    }
    constexpr std::string_view letters = "bfnrt";
    constexpr std::string_view controls = "\b\f\n\r\t";
    const auto known = letters.find(text[1]);
    result += known == std::string_view::npos ? text[1] : controls[known];
    return 2;
}

std::optional<double> to_number(std::string_view text) {
    if (text.empty() || text.find_first_not_of("0123456789+-.eE") != std::string_view::npos) {
        return std::nullopt;
    }
    const std::string digits(text);
    char* end = nullptr;
    const double number = std::strtod(digits.c_str(), &end);
    return *end == '\0' && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::string write_object(const auto& members) {
    std::size_t size = 1;
    for (const auto& [key, value] : members) {
        size += key.size() + value.size() + std::string_view(R"("":,)").size();
    }
    std::string result;
    result.reserve(size);
    result += '{';
    for (const auto& [key, value] : members) {
        if (!value.empty()) {
            if (result.size() > 1) {
                result += ',';
            }
            append_quoted(result, key);
            result += ':';
            result += value;
        }
    }
    result += '}';
    return result;
}

}  // namespace

std::string_view detail::search(std::string_view object, std::string_view key) {
    std::string_view found;
    Cursor cursor(object);
    cursor.object([&](std::string_view name) {
        const auto value = cursor.value();
        found = name == key ? value : found;
    });
    return found;
}

std::string_view find(std::string_view object, Path path) {
    for (const auto key : path) {
        object = member(object, key);
    }
    return object;
}

std::string_view follow(std::string_view root, std::string_view reference) {
    if (!reference.starts_with('#')) {
        return {};
    }
    for (const auto escaped : split(reference.substr(1), pointer_separator)) {
        const auto step = unescape_step(escaped);
        const auto index = parse_integer<std::size_t>(step);
        const auto elements = json::elements(root);
        root = index && *index < elements.size() ? elements[*index] : json::member(root, step);
    }
    return root;
}

std::vector<std::string_view> elements(std::string_view array) {
    std::vector<std::string_view> found;
    Cursor cursor(array);
    for (bool more = cursor.take('[') && !cursor.take(']'); more; more = cursor.take(',')) {
        found.push_back(cursor.value());
    }
    return found;
}

std::string with(std::string_view object, Path path, std::string_view value) {
    return with_path(object, path, value);
}

std::string object(std::initializer_list<std::pair<std::string_view, std::string_view>> members) {
    return write_object(members);
}

std::string object_of(const std::vector<std::pair<std::string, std::string>>& members) {
    return write_object(members);
}

std::string array(const std::vector<std::string>& elements) {
    return "[" + join(elements, ",") + "]";
}

std::string quote(std::string_view text) {
    std::string result;
    result.reserve(text.size() + 2);
    append_quoted(result, text);
    return result;
}

void append_quoted(std::string& result, std::string_view text) {
    const auto needs_escape = [](unsigned char byte) {
        return byte < ' ' || byte == '"' || byte == '\\';
    };
    result += '"';
    while (true) {
        const std::size_t plain = std::ranges::find_if(text, needs_escape) - text.begin();
        result += text.substr(0, plain);
        if (plain == text.size()) {
            break;
        }
        if (const char byte = text[plain]; byte == '\n') {
            result += "\\n";
        } else if (byte < ' ') {
            result += fmt::format("\\u{:04x}", static_cast<int>(byte));
        } else {
            result += {'\\', byte};
        }
        text.remove_prefix(plain + 1);
    }
    result += '"';
}

std::string unquote(std::string_view value) {
    std::string result;
    if (value.size() < 2 || !value.starts_with('"')) {
        return result;
    }
    auto rest = value.substr(1, value.size() - 2);
    for (auto escape = rest.find('\\'); escape < rest.size() && escape + 1 < rest.size();
         escape = rest.find('\\')) {
        result += rest.substr(0, escape);
        rest.remove_prefix(escape + append_escape(result, rest.substr(escape)));
    }
    return result.append(rest);
}

std::string text_of(std::string_view value) {
    return value.starts_with('"') ? unquote(value) : std::string(value);
}

bool same_scalar(std::string_view a, std::string_view b) {
    if (a == b) {
        return true;
    }
    if (a.starts_with('"') && b.starts_with('"')) {
        return (contains(a, "\\") || contains(b, "\\")) && unquote(a) == unquote(b);
    }
    const auto is_plain = [](std::string_view text) {
        return text.find_first_of(".eE") == std::string_view::npos;
    };
    if (is_plain(a) && is_plain(b)) {
        return false;
    }
    const auto number = to_number(a);
    return number && number == to_number(b);
}

}  // namespace mcpvisor::json
