#include "mcpvisor/cli/typed_line.hpp"

#include <cctype>
#include <utility>

namespace mcpvisor::cli {

TypedLine::TypedLine(std::string_view line) {
    bool is_in_word = false;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char letter = line[at];
        if (open_quote == '\0' && contains(" \t\n", {&letter, 1})) {
            if (std::exchange(is_in_word, false)) {
                finished.push_back(std::exchange(current, {}));
            }
            continue;
        }
        is_in_word = true;
        const auto next = line.substr(at + 1, 1);
        if (letter == open_quote) {
            open_quote = '\0';
        } else if (open_quote == '\0' && (letter == '"' || letter == '\'')) {
            open_quote = letter;
        } else if (letter == '\\' &&
                   (open_quote == '\0' || (open_quote == '"' && contains("\"\\$`", next)))) {
            current += next;
            ++at;
        } else {
            current += letter;
        }
    }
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
