#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/text.hpp"

namespace mcpvisor::command {

/// What sets one kind of command line apart. All quote with `'`, `"` and `\` as a shell does.
struct Grammar {
    std::string_view blanks = " \t\r\n";
    /// Between spaces, longest first. Each ends a word, and is a token of its own.
    std::string_view operators{};
    // What a backslash escapes; anything, if empty. Before the rest it stands for itself.
    std::string_view escapable{};
    std::string_view escapable_in_quotes{};
    /// Reads a piece with rules of its own, such as `$(…)`, from the start of `rest` into `word`.
    /// Returns its length, or 0 if there is none. `quote` is the one that is open.
    std::function<std::size_t(std::string_view rest, char quote, std::string& word)> special{};
};

struct Token {
    std::string text;           ///< without its quotes and backslashes
    std::string_view spelling;  ///< where it is in the line
    bool is_operator = false;
};

Strings texts_of(std::span<const Token> tokens);

struct Line {
    std::vector<Token> tokens;
    char open_quote = '\0';  ///< one that ran to the end of the text
};

/// Never fails: what is an error is for the caller to say.
Line lex(std::string_view text, const Grammar& grammar);

/// As a POSIX shell would, but substitutions stay as they are written.
Line lex_shell(std::string_view script);

/// Spelt so that a shell reads it as one word.
std::string quote(std::string_view word);

}  // namespace mcpvisor::command
