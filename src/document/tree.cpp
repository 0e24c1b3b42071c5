#include "mcpvisor/document/tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace mcpvisor::document {

using enum Node::Kind;

Failure Problem::failure() const {
    const auto place = line == 0 ? file : fmt::format("{}:{}", file, line);
    return {printable(fmt::format("{}: {}{}{}", place, key, key.empty() ? "" : ": ", cause)),
            printable(fix)};
}

Strings describe(const std::vector<Problem>& problems) {
    Strings lines;
    lines.reserve(problems.size());
    for (const auto& problem : problems) {
        lines.push_back(problem.describe());
    }
    return lines;
}

bool is_comment_key(std::string_view name) {
    return name.starts_with("//") || name.starts_with('#') || name.starts_with("_comment") ||
           name == "$comment" || name == "$schema";
}

Field Field::operator[](std::string_view name) const {
    static const Node vacant;
    const auto found = std::ranges::find(node_->children, name, &Node::name);
    return member(is(table) && found != node_->children.end() ? *found : vacant, name);
}

Field Field::first_of(std::string_view paths) const {
    auto field = *this;
    for (const auto path : split(paths, " ")) {
        field = *this;
        for (const auto step : split(path, ".")) {
            field = field[step];
        }
        if (field) {
            break;
        }
    }
    return field;
}

const std::string& Field::text() const {
    if (is(null) || is(list) || is(table)) {
        throw wrong_kind("a string");
    }
    if (node_->text.find('\0') != std::string::npos) {
        throw Fault(
            problem("it holds a NUL character, which no program can be given", "remove it"));
    }
    return node_->text;
}

bool Field::flag(bool if_vacant) const {
    if (!*this) {
        return if_vacant;
    }
    const auto word = lowercase(trim(node_->text));
    if (word != "true" && word != "false" && word != "1" && word != "0") {
        throw wrong_kind("true or false");
    }
    return word == "true" || word == "1";
}

std::vector<Field> Field::children() const {
    std::vector<Field> fields;
    fields.reserve(node_->children.size());
    for (const Node& child : node_->children) {
        fields.push_back(is(table) ? member(child, child.name)
                                   : Field(*document_, &child,
                                           fmt::format("{}[{}]", key_, fields.size()), child.line));
    }
    return fields;
}

std::vector<Field> Field::members() const {
    // Some serialisers can't tell an empty object from an empty list.
    if (*this && !is(table) && !(is(list) && node_->children.empty())) {
        throw wrong_kind(R"(an object, as in {"name": ...})");
    }
    return children();
}

std::vector<Field> Field::items() const {
    if (*this && !is(list) && !(is(table) && node_->children.empty())) {
        throw wrong_kind(R"(a list, as in ["one", "two"])");
    }
    return children();
}

std::vector<Field> Field::one_or_more() const {
    return is(string) || is(number) ? std::vector{*this} : items();
}

Problem Field::problem(std::string cause, std::string fix) const {
    return {file(), line_, key_, std::move(cause), std::move(fix)};
}

Field Field::member(const Node& node, std::string_view name) const {
    auto key = (key_.empty() ? key_ : key_ + '.') + shorten(name, longest_shown_name);
    return {*document_, &node, std::move(key), node.line == 0 ? line_ : node.line};
}

Fault Field::wrong_kind(std::string_view wanted) const {
    constexpr std::array nouns{"null", "a switch", "a number", "a string", "a list", "an object"};
    const auto* noun = nouns.at(static_cast<std::size_t>(node_->kind));
    return Fault(problem(fmt::format("it is {}", noun), fmt::format("give {}", wanted)));
}

}  // namespace mcpvisor::document
