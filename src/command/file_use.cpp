#include "file_use.hpp"

#include <algorithm>
#include <cctype>

namespace mcpvisor::command {
namespace {

/// A longer one is minified, and tells nothing.
constexpr std::size_t longest_statement = 300;
constexpr std::size_t most_uses = 16;

bool has_any(std::string_view text, std::string_view marks) {
    return std::ranges::any_of(split(marks, " "), [&](auto mark) { return contains(text, mark); });
}

bool is_indented(std::string_view line) {
    return line.starts_with(' ') || line.starts_with('\t');
}

/// The line at `at`, from the one before if that leaves a call open.
std::string_view statement_at(std::string_view code, std::size_t at) {
    const auto near = code.substr(at - std::min(at, longest_statement), 2 * longest_statement);
    at = std::min(at, longest_statement);
    auto start = near.rfind('\n', at) + 1;
    if (start > 1 && trim(near.substr(0, start)).ends_with('(')) {
        start = near.rfind('\n', start - 2) + 1;
    }
    const auto statement = near.substr(start, near.find('\n', at) - start);
    return statement.size() < longest_statement ? statement : "";
}

bool writes(std::string_view statement) {
    return has_any(statement, R"("w" 'w' "wb" 'wb' "a" 'a' .write_ writeFile appendFile WriteFile )"
                              "WriteStream writeTextFile fs::write set_key(");
}

bool loads(std::string_view statement) {
    return !is_indented(statement) && !contains(statement, "=>") &&
           (has_any(statement, "readFile readTextFile read_text( .read() load(open(") ||
            statement.starts_with("with open("));
}

bool is_in_name(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// `PATH` in `export const PATH: string = …`; or empty.
std::string_view constant_of(std::string_view statement) {
    const auto head = statement.substr(0, statement.find_first_of(":=("));
    const auto words = split(head, " \t");
    const bool is_assignment = head.size() < statement.size() && statement[head.size()] != '(';
    return is_assignment && !words.empty() && std::ranges::all_of(words.back(), is_in_name)
               ? words.back()
               : "";
}

}  // namespace

Reference::Kind use_of_file(std::string_view code, std::size_t at) {
    using enum Reference::Kind;
    const auto own = statement_at(code, at);
    if (writes(own) || loads(own)) {
        return writes(own) ? store : load;
    }
    const auto name = constant_of(own);
    std::size_t uses = 0;
    std::size_t loading_uses = 0;
    for (auto use = name.empty() ? std::string_view::npos : code.find(name, at);
         use != std::string_view::npos && uses < most_uses; use = code.find(name, use + 1)) {
        const auto end = use + name.size();
        if (is_in_name(code[use - 1]) || (end < code.size() && is_in_name(code[end]))) {
            continue;
        }
        const auto statement = statement_at(code, use);
        if (writes(statement)) {
            return store;
        }
        uses += statement.data() == own.data() ? 0 : 1;
        loading_uses += loads(statement) ? 1 : 0;
    }
    return uses > 0 && loading_uses == uses ? load : mention;
}

}  // namespace mcpvisor::command
