#include "shell_state.hpp"

#include <algorithm>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/command/tool.hpp"

namespace mcpvisor::command {
namespace {

// Far above any real wrapper. A script can double a value or its arguments on each line.
constexpr unsigned deepest_substitution = 8;
constexpr std::size_t longest_value = 16384;
constexpr std::size_t most_words = 1024;

std::string_view leading_name(std::string_view text) {
    return text.substr(0, text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                                 "abcdefghijklmnopqrstuvwxyz0123456789_"));
}

/// Of `$NAME`, `$1`, `${…}`, `$(…)` or backquotes; 0 if `text` opens with none.
std::size_t expansion_length(std::string_view text) {
    const auto name = text.starts_with('$') ? leading_name(text.substr(1)) : "";
    return name.empty() ? substitution_length(text) : name.size() + 1;
}

bool is_unknown(std::string_view word) {
    return word.empty() || word.find_first_of("$`") != std::string_view::npos;
}

std::optional<std::string> dirname(std::string_view file) {
    if (is_unknown(file)) {
        return std::nullopt;
    }
    return path::has_folder(file) ? std::string(path::parent(file)) : ".";
}

}  // namespace

bool is_assignment(std::string_view word) {
    const auto name = leading_name(word);
    return !name.empty() && word.substr(name.size()).starts_with('=');
}

std::vector<Statement> statements_of(std::string_view script) {
    const auto line = lex_shell(script);
    std::vector<Statement> statements(1);
    bool is_redirected = false;
    for (const auto& token : line.tokens) {
        auto& [words, end] = statements.back();
        const bool redirects =
            token.is_operator && token.text.find_first_of("<>") != std::string::npos;
        if (redirects && !words.empty() && words.back().end() == token.spelling.begin() &&
            parse_integer<unsigned>(words.back())) {
            words.pop_back();  // the 2 of 2>&1
        } else if (token.is_operator && !redirects && (token.text != "\n" || !words.empty())) {
            end = token.spelling;
            statements.emplace_back();
        } else if (!token.is_operator && !is_redirected) {
            words.push_back(token.spelling);
        }
        is_redirected = redirects;
    }
    return line.open_quote == '\0' ? statements : std::vector<Statement>{};
}

Strings ShellState::expand(const std::vector<std::string_view>& spellings) {
    Strings words;
    for (const auto spelling : spellings) {
        if (WordList{R"("$@" $@ "${@}" ${1+"$@"})"}.has(spelling) || spelling == "$*") {
            words.insert(words.end(), parameters_.begin() + 1, parameters_.end());
        } else if (const auto word = expand_word(spelling);
                   expansion_length(spelling) < spelling.size()) {
            words.push_back(word);
        } else if (word == spelling && std::ranges::any_of(words, find_tool)) {
            context_.doubtful = true;  // flags, most likely none
        } else {
            for (const auto field : split(word, " \t\n")) {
                words.emplace_back(field);
            }
        }
        words.resize(std::min(words.size(), most_words));
    }
    return words;
}

bool ShellState::apply(Words words) {
    const auto& name = words.front();
    if (name == "cd" || name == "pushd") {
        change_folder(words.size() > 1 ? words.back() : expand_word("$HOME"));
    } else if (name == "shift") {
        const auto count =
            std::min(parse_integer<std::size_t>(words.back()).value_or(1), parameters_.size() - 1);
        parameters_.erase(parameters_.begin() + 1,
                          parameters_.begin() + 1 + static_cast<std::ptrdiff_t>(count));
    } else if (WordList{"export local readonly declare"}.has(name) ||
               std::ranges::all_of(words, is_assignment)) {
        for (const auto& word : words) {
            if (const auto sign = word.find('='); is_assignment(word)) {
                context_.environment[word.substr(0, sign)] = word.substr(sign + 1, longest_value);
            }
        }
    } else {
        return false;
    }
    return true;
}

void ShellState::change_folder(const std::string& folder) {
    context_.cwd = context_.locate(folder);
    context_.doubtful =
        context_.doubtful || is_unknown(folder) || !context_.files.is_folder(context_.cwd);
}

std::string ShellState::expand_word(std::string_view spelling) {
    const auto read = [this](std::string_view rest, char quote, std::string& word) {
        return read_expansion(rest, quote, word);
    };
    const auto tokens =
        lex(spelling, {.blanks = {}, .escapable_in_quotes = "\"\\$`", .special = read}).tokens;
    return tokens.empty() ? "" : tokens.front().text;
}

std::size_t ShellState::read_expansion(std::string_view rest, char quote, std::string& word) {
    if (quote == '\'' || rest.starts_with("\\\n")) {
        return quote == '\'' ? 0 : 2;
    }
    if (quote == '\0' && (word.empty() || word.ends_with('=')) &&
        (rest == "~" || rest.starts_with("~/"))) {
        word += variable(context_.environment, "HOME");
        return 1;
    }
    const auto written = rest.substr(0, expansion_length(rest));
    std::optional<std::string> value;
    if (written.size() > 1 && nesting_ < deepest_substitution && word.size() < longest_value) {
        ++nesting_;
        if (written.starts_with('`')) {
            value = output_of(written.substr(1, written.size() - 2));
        } else if (written.starts_with("$(")) {
            value = output_of(written.substr(2, written.size() - 3));
        } else {
            value = parameter(written[1] == '{' ? written.substr(2, written.size() - 3)
                                                : written.substr(1));
        }
        --nesting_;
    }
    word += value.value_or(std::string(written));
    return written.size();
}

std::optional<std::string> ShellState::parameter(std::string_view expression) {
    const auto name = leading_name(expression);
    const auto rest = expression.substr(name.size());
    std::string value(name == "PWD" ? context_.cwd : variable(context_.environment, name));
    if (const auto index = parse_integer<std::size_t>(name == "BASH_SOURCE" ? "0" : name)) {
        value = *index < parameters_.size() ? parameters_[*index] : "";
    }
    if (rest.ends_with("%/*") || rest.ends_with(":h")) {
        return dirname(value);
    }
    if (value.empty() && WordList{":-* :=* -* =*"}.has(rest)) {
        return expand_word(rest.substr(rest.starts_with(':') ? 2 : 1));
    }
    const bool is_plain = rest.empty() || WordList{":-* :=* :?* -* =* ?* [0]*"}.has(rest);
    return is_plain && !value.empty() ? std::optional(value) : std::nullopt;
}

std::optional<std::string> ShellState::output_of(std::string_view script) const {
    auto subshell = *this;
    for (const auto& statement : statements_of(script)) {
        const auto words = subshell.expand(statement.words);
        const auto command = Words(std::ranges::find_if_not(words, is_assignment), words.end());
        if (!command.empty() && !subshell.apply(command)) {
            return statement.end == "|" ? std::nullopt : subshell.output_of_builtin(command);
        }
    }
    return std::nullopt;
}

/// Those with which a script finds its own folder, or a program.
std::optional<std::string> ShellState::output_of_builtin(Words words) const {
    const auto name = path::name(words.front());
    const auto& last = words.back();
    if (name == "pwd") {
        return context_.cwd;
    }
    if (name == "dirname") {
        return dirname(last);
    }
    if ((name == "readlink" || name == "realpath") && !is_unknown(last)) {
        return context_.locate(last);
    }
    if (name == "which" || name == "command") {
        return last;
    }
    auto top = context_.cwd;
    while (!path::is_root(top) &&
           context_.files.disk().kind(path::join(top, ".git")) == Disk::Kind::missing) {
        top = std::string(path::parent(top));
    }
    return name == "git" && last == "--show-toplevel" && !path::is_root(top) ? std::optional(top)
                                                                             : std::nullopt;
}

}  // namespace mcpvisor::command
