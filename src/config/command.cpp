#include <algorithm>
#include <cctype>
#include <iterator>
#include <span>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/config/entry.hpp"

namespace mcpvisor::config {
namespace {

bool is_windows_path(std::string_view path) {
    const bool has_drive = path.size() > 2 &&
                           std::isalpha(static_cast<unsigned char>(path[0])) != 0 &&
                           (path.substr(1, 2) == ":\\" || path.substr(1, 2) == ":/");
    return has_drive || path.starts_with(R"(\\)") || path.starts_with(R"(.\)") ||
           path.starts_with(R"(..\)");
}

/// A real path may hold spaces, so a line is told by a first word that is bare or quoted.
bool is_whole_line(std::string_view command) {
    const auto blank = command.find_first_of(" \t\n");
    const auto first = command.substr(0, blank);
    const bool is_path =
        (path::has_folder(first) || is_windows_path(first)) && !contains(first, "=");
    return command.starts_with('"') || command.starts_with('\'') ||
           (blank != std::string::npos && !is_path);
}

Fault names_no_program(const Field& command) {
    return Fault(command.problem("it is empty", "name the program to run"));
}

/// A variable stays in one piece, to be expanded afterwards, so that a value with spaces is one
/// word.
std::size_t read_placeholder(std::string_view rest, char /*quote*/, std::string& word) {
    const bool is_one = rest.starts_with("${") || rest.starts_with("{file:");
    const auto placeholder = rest.substr(0, is_one ? rest.find('}') : 0);
    word += placeholder;
    return placeholder.size();
}

Strings split_line(std::string_view line, const Field& field) {
    const auto [tokens, open_quote] = command::lex(line, {.operators = "| & ; < > `",
                                                          .escapable = " \"'\\",
                                                          .escapable_in_quotes = " \"'\\",
                                                          .special = read_placeholder});
    const bool has_operator = std::ranges::any_of(tokens, &command::Token::is_operator);
    if (open_quote != '\0' && !has_operator) {
        throw Fault(field.problem("a quote in it is open", "close it, or list the words in args"));
    }
    if (has_operator || contains(tokens.front().text, "=")) {
        throw Fault(field.problem("it needs a shell",
                                  R"(give "sh" as the command, and ["-c", "THE LINE"] as args)"));
    }
    return texts_of(tokens);
}

}  // namespace

WrittenCommand written_command(const Field& command, const Field& args) {
    auto fields = command.one_or_more();
    if (fields.empty()) {
        throw names_no_program(command);
    }
    const auto program = trim(fields.front().text());
    // A line copied from a web page looks like several words, and would be run as one.
    if (const auto space = program.find("\u00a0");
        space != std::string_view::npos && !path::has_folder(program.substr(0, space))) {
        throw Fault(command.problem("it has a no-break space", "type a plain one in its place"));
    }
    std::ranges::move(args.items(), std::back_inserter(fields));

    auto words = fields.size() == 1 && is_whole_line(program) ? split_line(program, command)
                                                              : Strings{std::string(program)};
    for (const auto& argument : std::span(fields).subspan(1)) {
        words.push_back(argument.text());
    }
    return {std::move(fields), std::move(words)};
}

Strings read_command(const Field& command, const Field& args, Expander& expander, Reader& reader) {
    const auto written = written_command(command, args);
    auto words = written.words;
    words.resize(written.words_in_first());
    for (auto& word : words) {
        word = expander.word(word, command);
    }
    if (words.front().empty()) {
        throw names_no_program(command);
    }
    refuse_windows_path(words.front(), command);

    for (const auto& argument : std::span(written.fields).subspan(1)) {
        words.push_back(expander.word(argument.text(), argument));
        // It may be mere data, or meant for a Windows program under WSL.
        if (is_windows_path(words.back())) {
            reader.warn(argument.problem("it is a Windows path", "give the path on this machine"));
        }
    }
    if (words.size() > 1 && lowercase(words[0]) == "cmd" && lowercase(words[1]) == "/c") {
        reader.warn(command.problem("cmd /c is for Windows", "make what follows it the command"));
    }
    return words;
}

void refuse_windows_path(std::string_view path, const Field& field) {
    if (is_windows_path(path) || contains(path, "\\")) {
        throw Fault(field.problem("it is a Windows path", "give the path on this machine"));
    }
}

}  // namespace mcpvisor::config
