#include "mcpvisor/command/imports.hpp"

#include <algorithm>

namespace mcpvisor::command {
namespace {

using References = std::vector<Reference>;

constexpr WordList data_extensions{".json .yaml .yml .toml .txt .csv .sql .graphql"};

/// Of the text before a string's opening quote.
bool leads_with(std::string_view before, WordList words) {
    before = before.substr(0, before.find_last_not_of(" \t\r\n(") + 1);
    const auto start = before.find_last_not_of("abcdefghijklmnopqrstuvwxyz_!");
    return words.has(before.substr(start + 1));
}

bool reads_at_top_level(std::string_view line) {
    const auto has_any = [&](std::string_view marks) {
        return std::ranges::any_of(split(marks, " "),
                                   [&](auto mark) { return contains(line, mark); });
    };
    return !line.starts_with(' ') && !line.starts_with('\t') && !has_any(R"(=> "w 'w "a" 'a')") &&
           (has_any("readFile readTextFile read_text( .read() load(open(") ||
            line.starts_with("with open("));
}

/// The string is at `start` in the code.
void add_string(std::string_view code, std::size_t start, std::size_t length, References& found) {
    using enum Reference::Kind;
    const auto text = code.substr(start, length);
    const auto before = code.substr(0, start - 1);
    const auto extension = path::extension(text);
    const bool is_relative = text.starts_with('.') || text.starts_with("@/");
    if (is_relative && leads_with(before, {"from import require require_relative"})) {
        found.push_back({import, std::string(text)});
    } else if (leads_with(before, {"include_str! include_bytes! include!"})) {
        found.push_back({embed, std::string(text)});
    } else if (data_extensions.has(extension) || prompt_extensions.has(extension)) {
        constexpr std::size_t longest_statement = 300;  // or the code is minified
        const auto near =
            code.substr(start - std::min(start, longest_statement), 2 * longest_statement);
        const auto at = std::min(start, longest_statement);
        const auto line_start = near.rfind('\n', at) + 1;
        const auto line = near.substr(line_start, near.find('\n', at) - line_start);
        const bool is_load = line.size() < longest_statement && reads_at_top_level(line);
        found.push_back({is_load ? load : mention, std::string(text)});
    }
}

/// Only those that could be paths. Each quote is tried as an opening one, so that an apostrophe in
/// a comment upsets nothing.
void add_strings(std::string_view code, References& found) {
    constexpr std::size_t longest_path = 256;
    for (const char quote : {'"', '\'', '`'}) {
        for (auto open = code.find(quote); open != std::string_view::npos;) {
            const auto close = code.find(quote, open + 1);
            const auto text =
                close - open < longest_path ? code.substr(open + 1, close - open - 1) : "";
            const auto has = [&](char letter) {
                return text.find(letter) != std::string_view::npos;
            };
            if (has('.') && !has(' ') && !has('\n') && close != std::string_view::npos) {
                add_string(code, open + 1, text.size(), found);
            }
            open = close;
        }
    }
}

/// `import a.b, c as d`, or `from a import b, c`, of which b and c may be modules too.
void add_modules(std::string_view statement, References& found) {
    const auto words = split(statement, " \t\r\n,()\\");
    const bool is_from = words.front() == "from";
    if (is_from && (words.size() < 3 || words[2] != "import")) {
        return;
    }
    std::string package;
    for (std::size_t at = 1; at < words.size() && !words[at].starts_with('#'); ++at) {
        if (words[at] != "import" && words[at] != "as" && words[at - 1] != "as") {
            found.push_back({Reference::Kind::module, package + std::string(words[at])});
        }
        if (is_from && at == 1) {
            package = std::string(words[1]) + (words[1].ends_with('.') ? "" : ".");
        }
    }
}

}  // namespace

std::vector<Reference> references_in(std::string_view code, const Language& language) {
    References found;
    add_strings(code, found);
    if (&language != &languages::python && &language != &languages::go) {
        return found;
    }
    constexpr std::string_view embed = "//go:embed ";
    for (std::size_t at = 0, end = 0; at < code.size(); at = end + 1) {
        end = std::min(code.find('\n', at), code.size());
        while (at < end && (code[at] == ' ' || code[at] == '\t')) {
            ++at;
        }
        if (at == end || (code[at] != embed.front() && code[at] != 'i' && code[at] != 'f')) {
            continue;  // as most lines do, so it is tested cheaply
        }
        const auto line = trim(code.substr(at, end - at));
        if (line.starts_with(embed)) {
            for (const auto word : split(line.substr(embed.size()), " \t\"`")) {
                found.push_back({Reference::Kind::embed,
                                 std::string(word.substr(word.starts_with("all:") ? 4 : 0))});
            }
        } else if (&language == &languages::python &&
                   (line.starts_with("import ") || line.starts_with("from "))) {
            const auto rest = code.substr(at);
            add_modules(line.ends_with('(') ? rest.substr(0, rest.find(')')) : line, found);
        }
    }
    return found;
}

}  // namespace mcpvisor::command
