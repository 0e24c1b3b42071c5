#include "mcpvisor/command/lexer.hpp"

#include <algorithm>
#include <iterator>

namespace mcpvisor::command {
namespace {

std::string_view leading_operator(std::string_view rest, const Grammar& grammar) {
    if (rest.front() != ' ' && contains(grammar.operators, rest.substr(0, 1))) {
        for (const auto sign : split(grammar.operators, " ")) {
            if (rest.starts_with(sign)) {
                return rest.substr(0, sign.size());
            }
        }
    }
    return {};
}

bool is_escape(std::string_view rest, char quote, const Grammar& grammar) {
    const auto escapable = quote == '"' ? grammar.escapable_in_quotes : grammar.escapable;
    return rest.front() == '\\' && quote != '\'' && rest.size() > 1 &&
           (escapable.empty() || contains(escapable, rest.substr(1, 1)));
}

Token leading_word(std::string_view text, const Grammar& grammar, char& quote) {
    std::string word;
    std::size_t at = 0;
    while (at < text.size()) {
        const auto rest = text.substr(at);
        const char next = rest.front();
        if (quote == '\0' &&
            (contains(grammar.blanks, {&next, 1}) || !leading_operator(rest, grammar).empty())) {
            break;
        }
        if (const auto length = grammar.special ? grammar.special(rest, quote, word) : 0) {
            at += length;
        } else if (quote == '\0' ? next == '"' || next == '\'' : next == quote) {
            quote = quote == '\0' ? next : '\0';
            ++at;
        } else {
            at += is_escape(rest, quote, grammar) ? 2 : 1;
            word += text[at - 1];
        }
    }
    return {word, text.substr(0, at)};
}

/// Of the `$(…)`, `${…}` or backquoted command that opens `text`; 0 if none does.
std::size_t substitution_length(std::string_view text) {
    if (text.starts_with('`')) {
        return std::min(text.find('`', 1), text.size() - 1) + 1;
    }
    if (!text.starts_with("$(") && !text.starts_with("${")) {
        return 0;
    }
    const char closer = text[1] == '(' ? ')' : '}';
    std::size_t length = 2;
    for (int depth = 1; depth > 0 && length < text.size(); ++length) {
        depth += (text[length] == text[1] ? 1 : 0) - (text[length] == closer ? 1 : 0);
    }
    return length;
}

/// Comments and continued lines vanish, and a substitution is one piece whatever it holds.
std::size_t read_shell_special(std::string_view rest, char quote, std::string& word) {
    if (quote == '\0' && word.empty() && rest.front() == '#') {
        return std::min(rest.find('\n'), rest.size());
    }
    if (quote == '\'' || rest.starts_with("\\\n")) {
        return quote == '\'' ? 0 : 2;
    }
    const auto length = substitution_length(rest);
    word += rest.substr(0, length);
    return length;
}

}  // namespace

Strings texts_of(std::span<const Token> tokens) {
    Strings texts;
    std::ranges::transform(tokens, std::back_inserter(texts), &Token::text);
    return texts;
}

Line lex(std::string_view text, const Grammar& grammar) {
    Line line;
    while (!text.empty()) {
        const auto sign = leading_operator(text, grammar);
        const auto token = sign.empty() ? leading_word(text, grammar, line.open_quote)
                                        : Token{std::string(sign), sign, true};
        if (!token.text.empty() || token.spelling.find_first_of("\"'") == 0) {
            line.tokens.push_back(token);
        }
        text.remove_prefix(std::max<std::size_t>(token.spelling.size(), 1));
    }
    return line;
}

Line lex_shell(std::string_view script) {
    return lex(script, {.operators = "&& || ;; &> >> >& >| << <& & | ; ( ) < > \n",
                        .escapable_in_quotes = "\"\\$`",
                        .special = read_shell_special});
}

std::string quote(std::string_view word) {
    if (!word.empty() &&
        word.find_first_of(" \t\r\n\"'\\$`;&|<>(){}[]*?~#!") == std::string_view::npos) {
        return std::string(word);
    }
    std::string quoted = "'";
    for (const char letter : word) {
        quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
    }
    return quoted + "'";
}

}  // namespace mcpvisor::command
