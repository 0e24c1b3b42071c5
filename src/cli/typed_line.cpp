#include "typed_line.hpp"

#include <algorithm>
#include <cctype>

#include "mcpvisor/command/lexer.hpp"

namespace mcpvisor::cli {

TypedLine::TypedLine(std::string_view line) {
    // The $ stands for the cursor: it makes a last word, and a backslash before it vanishes.
    const auto marked = std::string(line) + '$';
    const auto lexed = command::lex(marked, {.escapable_in_quotes = "\"\\$`"});
    std::ranges::transform(lexed.tokens, std::back_inserter(finished), &command::Token::text);
    current = finished.back().substr(0, finished.back().size() - 1);
    finished.pop_back();
    open_quote = lexed.open_quote;
}

std::optional<std::string> TypedLine::spelling_of(std::string_view text) const {
    if (open_quote != '\0') {
        const auto* special = open_quote == '"' ? "\"\\$`!" : "'";
        const bool fits = text.find_first_of(special) == std::string_view::npos;
        return fits ? std::optional(std::string(text)) : std::nullopt;
    }
    std::string spelling;
    for (const char letter : text) {
        const auto byte = static_cast<unsigned char>(letter);
        if (byte < 0x80 && std::isalnum(byte) == 0 && !contains("-_./+,%", {&letter, 1})) {
            spelling += '\\';
        }
        spelling += letter;
    }
    return spelling;
}

}  // namespace mcpvisor::cli
