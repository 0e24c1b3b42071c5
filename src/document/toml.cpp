#include <vector>

#include "formats.hpp"
#include "toml_library.hpp"

namespace mcpvisor::document {
namespace {

using Kind = Node::Kind;

class Converter {
public:
    Converter(std::string_view text, const std::string& file) : text_(text), file_(file) {
        // The parser bounds nested values, but recurses once for each dot of a key.
        constexpr std::size_t most_dots = 500;
        for (std::size_t at = 0, dots = 0; at < text.size(); ++at) {
            if ((static_cast<unsigned char>(text[at]) & 0xC0U) != 0x80U) {
                characters_.push_back(at);
            }
            if (text[at] == '\n') {
                lines_.push_back(characters_.size());
                dots = 0;
            } else if (text[at] == '.' && ++dots > most_dots) {
                throw Fault({file, lines_.size(), {}, "the line has too many dots", "break it up"});
            }
        }
    }

    Node convert(const toml::node& source, std::size_t depth) const {
        Node node{.line = source.source().begin.line};
        if (depth > most_depth) {
            throw too_deep(file_, node.line);
        }
        if (const auto* table = source.as_table()) {
            node.kind = Kind::table;
            for (const auto& [name, member] : *table) {
                node.children.push_back(convert(member, depth + 1));
                node.children.back().name = name.str();
            }
        } else if (const auto* list = source.as_array()) {
            node.kind = Kind::list;
            node.span = span_of(source);
            for (const auto& item : *list) {
                node.children.push_back(convert(item, depth + 1));
            }
        } else if (const auto* string = source.as_string()) {
            node.kind = Kind::string;
            node.text = string->get();
            node.span = span_of(source);
        } else {
            node.kind = source.is_boolean() ? Kind::boolean : Kind::number;
            const auto begin = offset_of(source.source().begin);
            node.text = trim(text_.substr(begin, text_.find_first_of(",]}#\n", begin) - begin));
            node.span = {begin, begin + node.text.size()};
        }
        return node;
    }

private:
    /// The parser counts columns in characters.
    std::size_t offset_of(toml::source_position position) const {
        const auto character = lines_.at(position.line - 1) + position.column - 1;
        return character < characters_.size() ? characters_[character] : text_.size();
    }

    Span span_of(const toml::node& node) const {
        return {offset_of(node.source().begin), offset_of(node.source().end)};
    }

    std::string_view text_;
    std::vector<std::size_t> characters_;  ///< the offset of each
    std::vector<std::size_t> lines_{0};    ///< the first character of each
    const std::string& file_;
};

/// The parser quotes keys and single characters, but also whole numbers, which may be secrets.
Failure explain_toml(std::string_view complaint) {
    if (contains(complaint, "redefine")) {
        return {std::string(complaint), "remove or rename one"};
    }
    if (contains(complaint, "not representable") || contains(complaint, "not be interpreted")) {
        return {"a number is malformed or too large", "put it in quotes"};
    }
    if (contains(complaint, "utf-8")) {
        return {"the text is not UTF-8", "save the file as UTF-8"};
    }
    if (contains(complaint, "escape") || contains(complaint, "unicode scalar")) {
        return {"a backslash starts no known escape",
                R"(write \\ for each one, or use 'single quotes')"};
    }
    return {std::string(complaint), "put text in quotes, and close every quote and bracket"};
}

}  // namespace

Node parse_toml(const std::string& text, const std::string& file) {
    const Converter converter(text, file);
    try {
        return converter.convert(toml::parse(text), 0);
    } catch (const toml::parse_error& error) {
        const auto [cause, fix] = explain_toml(error.description());
        throw Fault({file, error.source().begin.line, {}, cause, fix});
    }
}

}  // namespace mcpvisor::document
