#include <fmt/core.h>

#include <algorithm>

#include "toml_library.hpp"
#include "tree.hpp"

namespace mcpvisor::config {
namespace {

using Kind = Node::Kind;

/// The text by lines, with one byte for each character, since that is how columns are counted.
Strings index_by_column(std::string_view text) {
    Strings lines(1);
    for (const char byte : text) {
        if (byte == '\n') {
            lines.emplace_back();
        } else if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80U) {
            lines.back() += byte;
        }
    }
    return lines;
}

class Converter {
public:
    Converter(std::string_view text, const std::string& file)
        : lines_(index_by_column(text)), file_(file) {}

    /// The parser bounds nested values, but recurses once for each dot of a key.
    void refuse_endless_keys() const {
        constexpr std::ptrdiff_t most_dots = 500;
        for (std::size_t at = 0; at < lines_.size(); ++at) {
            if (std::ranges::count(lines_[at], '.') > most_dots) {
                throw Fault({file_, at + 1, {}, "the line has too many dots; break it up"});
            }
        }
    }

    Node convert(const toml::node& source, std::size_t depth) const {
        Node node{.line = source.source().begin.line};
        if (depth > most_depth) {
            throw Fault({file_, node.line, {}, std::string(too_deep)});
        }
        if (const auto* table = source.as_table()) {
            node.kind = Kind::table;
            for (const auto& [name, member] : *table) {
                node.children.push_back(convert(member, depth + 1));
                node.children.back().name = name.str();
            }
        } else if (const auto* list = source.as_array()) {
            node.kind = Kind::list;
            for (const auto& item : *list) {
                node.children.push_back(convert(item, depth + 1));
            }
        } else if (const auto* string = source.as_string()) {
            node.kind = Kind::string;
            node.text = string->get();
        } else {
            node.kind = source.is_boolean() ? Kind::boolean : Kind::number;
            node.text = spelling_at(source.source().begin);
        }
        return node;
    }

private:
    std::string_view spelling_at(toml::source_position start) const {
        const auto rest = std::string_view(lines_.at(start.line - 1)).substr(start.column - 1);
        return trim(rest.substr(0, rest.find_first_of(",]}#")));
    }

    Strings lines_;
    const std::string& file_;
};

/// The parser quotes keys and single characters, but also whole numbers, which may be secrets.
std::string explain_toml(std::string_view complaint) {
    if (contains(complaint, "redefine")) {
        return fmt::format("{}; remove or rename one", complaint);
    }
    if (contains(complaint, "not representable") || contains(complaint, "not be interpreted")) {
        return "a number is malformed or too large; put it in quotes";
    }
    if (contains(complaint, "utf-8")) {
        return "the text is not UTF-8; save the file as UTF-8";
    }
    if (contains(complaint, "escape") || contains(complaint, "unicode scalar")) {
        return R"(a backslash starts no known escape; write \\ for each one, or use 'single quotes')";
    }
    return fmt::format("{}; put text in quotes, and close every quote and bracket", complaint);
}

}  // namespace

Node parse_toml(const std::string& text, const std::string& file) {
    const Converter converter(text, file);
    converter.refuse_endless_keys();
    try {
        return converter.convert(toml::parse(text), 0);
    } catch (const toml::parse_error& error) {
        throw Fault({file, error.source().begin.line, {}, explain_toml(error.description())});
    }
}

}  // namespace mcpvisor::config
