#include "editor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/document/parse.hpp"
#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::adopt {
namespace {

std::string without_blanks(std::string_view text) {
    std::string result(text);
    std::erase_if(result, [](char letter) { return contains(" \t\n", {&letter, 1}); });
    return result;
}

}  // namespace

Strings spell(Strings words) {
    for (auto& word : words) {
        word = json::write_bytes(word);
        // The one character that TOML wants escaped and JSON doesn't.
        for (auto at = word.find('\x7F'); at != std::string::npos; at = word.find('\x7F', at)) {
            word.replace(at, 1, R"(\u007f)");
        }
    }
    return words;
}

void Editor::replace(const Field& field, std::string_view value) {
    if (value != field.spelling()) {
        add({field.span(), std::string(value)});
    }
}

void Editor::prepend(const Field& list, const Strings& values) {
    const auto inside = list.span().begin + 1;
    const auto items = list.items();
    if (items.empty()) {
        add({{inside, inside}, join(values, ", ")});
        return;
    }
    // A comment on a line of its own belongs to the item below it.
    auto at = skip_blanks(inside);
    while (at < items.front().span().begin && break_before(at).empty()) {
        at = skip_blanks(skip_comment(at));
    }
    insert(at, values);
}

void Editor::insert_before(const Field& item, const Strings& values) {
    insert(item.span().begin, values);
}

void Editor::insert(std::size_t at, const Strings& values) {
    const auto gap = break_before(at).empty() ? " " : break_before(at);
    for (const auto& value : values) {
        add({{at, at}, fmt::format("{},{}", value, gap)});
    }
}

void Editor::drop(const Field& item) {
    add({item.span(), ""});
    if (const auto comma = comma_or_bracket(item.span().end); text_[comma] == ',') {
        add({{comma, skip_blanks(comma + 1)}, ""});
    }
}

void Editor::drop_first(const Field& list, std::size_t count) {
    const auto items = list.items();
    for (std::size_t index = 0; index < count; ++index) {
        drop(items.at(index));
    }
}

bool Editor::has_comments(const Field& list) const {
    const auto is_plain = [&](std::size_t begin, std::size_t end) {
        return text_.find_first_not_of(" \t\n,", begin) >= end;
    };
    auto at = list.span().begin + 1;
    for (const auto& item : list.items()) {
        if (!is_plain(at, item.span().begin)) {
            return true;
        }
        at = item.span().end;
    }
    return !is_plain(at, list.span().end - 1);
}

void Editor::add_args(const Field& command, std::string_view list) {
    auto splice = opening_of_args(command);
    splice.text += list;
    add(std::move(splice));
}

bool Editor::remove_args(const Field& command, const Field& args) {
    const auto [place, opening] = opening_of_args(command);
    const auto value = args.span();
    // A comment that has been put after a line of TOML would be left to the line above.
    const bool is_as_added = place.begin < value.begin &&
                             without_blanks(text_.substr(place.begin, value.begin - place.begin)) ==
                                 without_blanks(opening) &&
                             (opening.starts_with(',') || end_of_line(value.end) == value.end);
    if (is_as_added) {
        add({{place.begin, value.end}, ""});
    }
    return is_as_added;
}

void Editor::add_member(const Field& object, std::string_view name, std::string_view value) {
    const auto member = fmt::format(R"("{}": {})", name, value);
    const auto inside = object.span().begin + 1;
    if (object.children().empty()) {
        add({{inside, inside}, member});
    } else {
        insert(skip_blanks(inside), {member});
    }
}

void Editor::remove_member(const Field& object, std::string_view name) {
    const auto value = object[name].span();
    Span member{start_of_key(text_.rfind(':', value.begin)), value.end};
    if (const auto comma = comma_or_bracket(value.end); text_[comma] == ',') {
        add({{comma, skip_blanks(comma + 1)}, ""});
    } else if (const auto before = text_.find_last_not_of(" \t\n", member.begin - 1);
               text_[before] == ',') {
        member.begin = before;
    }
    add({member, ""});
}

void Editor::add(Splice splice) {
    const auto place = [](const Splice& one) { return std::pair(one.span.begin, one.span.end); };
    const auto next = std::ranges::upper_bound(splices_, place(splice), {}, place);
    splices_.insert(next, std::move(splice));
}

Splice Editor::opening_of_args(const Field& command) const {
    const auto [begin, end] = command.span();
    const auto line_end = end_of_line(end);
    const auto key_begin = start_of_key(begin);
    if (!document::is_toml(command.file())) {
        // A comment at the end of the line must stay on the command's.
        const auto rest = without_blanks(text_.substr(end, line_end - end));
        const auto gap = rest.empty() || rest == "," ? break_before(key_begin) : "";
        return {{end, end}, fmt::format(R"(,{}"args": )", gap.empty() ? " " : gap)};
    }
    // The key may be dotted, as in `weather.command = `.
    const auto key = text_.substr(key_begin, begin - key_begin);
    const auto dot = key.rfind('.');
    const auto opening = fmt::format("{}args = ", key.substr(0, dot + 1));
    if (key_begin > 0 && break_before(key_begin).empty()) {
        return {{end, end}, ", " + opening};  // in an inline table
    }
    return {{line_end, line_end},
            fmt::format("{}{}", key_begin == 0 ? "\n" : break_before(key_begin), opening)};
}

std::size_t Editor::skip_blanks(std::size_t at) const {
    return std::min(text_.find_first_not_of(" \t\n", at), text_.size());
}

std::size_t Editor::skip_comment(std::size_t at) const {
    return text_[at] == '#'
               ? end_of_line(at)
               : at + std::max<std::size_t>(document::comment_length(text_.substr(at)), 1);
}

std::size_t Editor::comma_or_bracket(std::size_t at) const {
    at = skip_blanks(at);
    while (!contains(",]}", text_.substr(at, 1))) {
        at = skip_blanks(skip_comment(at));
    }
    return at;
}

std::size_t Editor::start_of_key(std::size_t value) const {
    auto at = value;
    for (char quote = '\0'; at > 0 && text_[at - 1] != '\n'; --at) {
        const char letter = text_[at - 1];
        if (quote == '\0' && (letter == '{' || letter == ',')) {
            break;
        }
        if (letter == quote || (quote == '\0' && (letter == '"' || letter == '\''))) {
            quote = letter == quote ? '\0' : letter;
        }
    }
    return skip_blanks(at);
}

std::size_t Editor::end_of_line(std::size_t at) const {
    return std::min(text_.find('\n', at), text_.size());
}

std::string_view Editor::break_before(std::size_t at) const {
    const auto last = text_.substr(0, at).find_last_not_of(" \t");
    return last != std::string::npos && text_[last] == '\n' ? text_.substr(last, at - last) : "";
}

}  // namespace mcpvisor::adopt
