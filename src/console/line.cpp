#include "line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::console {
namespace {

/// An object or array that is a whole word or a whole value stays as it is.
std::size_t read_json(std::string_view rest, char quote, std::string& word) {
    const bool opens_value = quote == 0 && (word.empty() || word.find('=') == word.size() - 1);
    if (!opens_value || !contains("{[", rest.substr(0, 1))) {
        return 0;
    }
    auto length = json::Cursor(rest).value().size();
    if (length == 0 || !trim(rest.substr(length, 1)).empty()) {
        // Broken JSON takes the rest, to be reported as that.
        length = word.empty() && rest.front() == '{' ? rest.size() : 0;
    }
    word += rest.substr(0, length);
    return length;
}

std::string escaped(std::string_view word) {
    std::string text;
    for (const char byte : word) {
        text.append(contains(R"( '"\)", {&byte, 1}) ? "\\" : "") += byte;
    }
    return text;
}

std::string common_start(const Strings& sorted) {
    const auto [end, other] = std::ranges::mismatch(sorted.front(), sorted.back());
    auto length = static_cast<std::size_t>(end - sorted.front().begin());
    while (length > 0 && (static_cast<unsigned char>(sorted.front()[length]) & 0xC0U) == 0x80U) {
        --length;  // not within a character
    }
    return sorted.front().substr(0, length);
}

}  // namespace

Strings split_line(std::string_view line) {
    const auto [tokens, quote] =
        command::lex(trim(line), {.escapable_in_quotes = "\"\\", .special = read_json});
    if (quote != 0) {
        throw Error(fmt::format("a {} is left open", quote),
                    fmt::format(R"(close it, or write \{})", quote), ExitStatus::usage);
    }
    Strings words;
    std::ranges::transform(tokens, std::back_inserter(words), &command::Token::text);
    return words;
}

bool is_within_json(std::string_view text) {
    std::size_t depth = 0;
    for (const auto& token : command::lex(text, {.operators = "{ } [ ]"}).tokens) {
        const std::string_view before(text.begin(), token.spelling.begin());
        if (token.spelling == "{" || token.spelling == "[") {
            depth += depth > 0 || before.ends_with(' ') || before.ends_with('=') ? 1 : 0;
        } else if (token.is_operator && depth > 0) {
            --depth;
        }
    }
    return depth > 0;
}

bool holds_secret(std::string_view line, secrets::Redactor known) {
    Strings words;
    try {
        words = split_line(line);
    } catch (const Error&) {
        return true;  // there is no telling what the open quote holds
    }
    words.emplace_back(line);
    known.learn_arguments(words);
    return std::ranges::any_of(words, [&](const auto& word) { return known.redact(word) != word; });
}

Strings argument_candidates(const Tool& tool, const Strings& words) {
    const std::string& partial = words.back();
    Strings candidates;
    for (const auto& property : tool.input().properties()) {
        const auto key = property.name + "=";
        const bool is_list = property.schema.allows("array");
        const Schema value = is_list ? property.schema.items() : property.schema;
        const auto gives_it = [&](const std::string& word) { return word.starts_with(key); };
        if (gives_it(partial)) {
            for (const auto choice : value.choices()) {
                candidates.push_back(key + json::text_of(choice));
            }
            if (value.allows("boolean")) {
                candidates.insert(candidates.end(), {key + "true", key + "false"});
            }
        } else if (is_list || std::ranges::none_of(words, gives_it)) {
            candidates.push_back(key);
        }
    }
    return candidates;
}

Strings words_before(std::string_view cursor) {
    try {
        auto words = split_line(fmt::format("{}_", cursor));  // so that there is a last word
        words.back().pop_back();
        return words;
    } catch (const Error&) {
        return {};
    }
}

Completion complete(std::string_view before_cursor, const Tools& tools, const Strings& commands) {
    const auto words = words_before(before_cursor);
    if (words.empty()) {
        return {};
    }
    Strings candidates;
    const Tool* const tool = find_tool(tools, words.front());
    if (words.size() > 1 && tool != nullptr) {
        candidates = argument_candidates(*tool, words);
    } else if (words.size() == 1 ||
               (words.size() == 2 && includes({":tools", "tools"}, words.front()))) {
        candidates = words.size() == 1 ? commands : Strings{};
        std::ranges::transform(tools, std::back_inserter(candidates), &Tool::name);
    }
    return complete_among(words.back(), std::move(candidates));
}

Completion complete_among(const std::string& partial, Strings candidates) {
    std::erase_if(candidates, [&](const std::string& candidate) {
        return !candidate.starts_with(partial) || printable(candidate) != candidate;
    });
    if (candidates.empty()) {
        return {};
    }
    std::ranges::sort(candidates);
    const auto common = common_start(candidates);
    const bool is_whole = candidates.size() == 1 && !common.ends_with('=');
    const auto more = common.substr(std::min(partial.size(), common.size()));
    return {escaped(more) + (is_whole ? " " : ""), std::move(candidates)};
}

}  // namespace mcpvisor::console
