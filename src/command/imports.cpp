#include "mcpvisor/command/imports.hpp"

#include <algorithm>

#include "file_use.hpp"

namespace mcpvisor::command {
namespace {

using References = std::vector<Reference>;

constexpr WordList data_extensions{".json .txt .csv"};

/// Of the text before a string's opening quote.
bool leads_with(std::string_view before, WordList words) {
    before = before.substr(0, before.find_last_not_of(" \t\r\n(") + 1);
    const auto start = before.find_last_not_of("abcdefghijklmnopqrstuvwxyz_!");
    return words.has(before.substr(start + 1));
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
    } else if ((data_extensions.has(extension) || prompt_extensions.has(extension) ||
                settings_extensions.has(extension) || path::name(text).starts_with(".env")) &&
               (code[start - 1] != '`' || contains(text, "${"))) {  // or it is in a comment
        found.push_back({use_of_file(code, start), std::string(text)});
    }
}

/// Each word that names a script or an env file, from where the shell would substitute.
void add_sourced_files(std::string_view script, References& found) {
    for (auto word : split(script, " \t\r\n\"';&|()")) {
        if (language_of(word) == &languages::shell || path::name(word).starts_with(".env")) {
            const auto name = path::name(word);
            word.remove_prefix(word.starts_with('$') ? path::first_step(word).size() : 0);
            for (const auto place : {word.substr(path::is_absolute(word) ? 1 : 0), name}) {
                found.push_back({Reference::Kind::embed, std::string(place)});
            }
        }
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
            if ((has('.') || text.starts_with('@')) && !has(' ') && !has('\n') &&
                close != std::string_view::npos) {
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

/// With the rest of the code, from each line that opens with one of these letters, after its
/// indent.
void each_line_with(std::string_view code, std::string_view initials, const auto& visit) {
    for (std::size_t at = 0; at < code.size();
         at = std::min(code.find('\n', at), code.size()) + 1) {
        while (at + 1 < code.size() && (code[at] == ' ' || code[at] == '\t')) {
            ++at;
        }
        if (std::ranges::count(initials, code[at]) > 0) {
            visit(code.substr(at));
        }
    }
}

void add_python_imports(std::string_view code, References& found) {
    each_line_with(code, "if", [&](std::string_view rest) {
        if (rest.starts_with("import ") || rest.starts_with("from ")) {
            const auto line = trim(rest.substr(0, rest.find('\n')));
            add_modules(line.ends_with('(') ? rest.substr(0, rest.find(')')) : line, found);
        }
    });
    if (contains(code, "set_key(")) {
        found.push_back({Reference::Kind::store, ".env"});  // python-dotenv finds it by itself
    }
}

void add_go_embeds(std::string_view code, References& found) {
    static constexpr std::string_view embed = "//go:embed ";
    each_line_with(code, embed.substr(0, 1), [&](std::string_view rest) {
        const auto line = rest.starts_with(embed) ? rest.substr(0, rest.find('\n')) : embed;
        for (const auto word : split(line.substr(embed.size()), " \t\r\"`")) {
            found.push_back({Reference::Kind::embed,
                             std::string(word.substr(word.starts_with("all:") ? 4 : 0))});
        }
    });
}

}  // namespace

std::vector<Reference> references_in(std::string_view code, const Language& language) {
    References found;
    &language == &languages::shell ? add_sourced_files(code, found) : add_strings(code, found);
    if (&language == &languages::python) {
        add_python_imports(code, found);
    } else if (&language == &languages::go) {
        add_go_embeds(code, found);
    }
    return found;
}

}  // namespace mcpvisor::command
