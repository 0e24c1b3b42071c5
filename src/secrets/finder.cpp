#include <algorithm>
#include <array>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/command/tool.hpp"
#include "mcpvisor/secrets/redactor.hpp"
#include "mcpvisor/secrets/shapes.hpp"

namespace mcpvisor::secrets {
namespace {

// Masking anything shorter would garble ordinary words and numbers.
constexpr std::size_t shortest_named = 4;
constexpr std::size_t shortest_unnamed = 8;

/// A script in the quotes of a script, and so on.
constexpr int deepest_script = 4;

constexpr std::string_view around_keys = " \t\n/=:;,.?&@#'\"{}[]()";

std::string_view without_quotes(std::string_view text) {
    const bool is_quoted =
        text.size() > 1 && text.front() == text.back() && contains("\"'", text.substr(0, 1));
    return is_quoted ? text.substr(1, text.size() - 2) : text;
}

/// Which of the words stand where `env` and its like take variables.
std::vector<bool> variable_places(command::Words words) {
    std::vector<bool> places;
    for (std::size_t at = 0, end = 0; at < words.size(); ++at) {
        places.push_back(at < end);
        end = at < end ? end : at + command::end_of_variables(words.subspan(at));
    }
    return places;
}

void add(std::string_view secret, std::size_t shortest, std::set<std::string>& found) {
    // Text is redacted a line at a time, so each line of a long key is a secret of its own.
    for (const auto piece : split(secret, "\r\n")) {
        const auto line = trim(piece);
        if (line.size() < shortest) {
            continue;
        }
        found.emplace(line);
        found.insert(percent_encode(line));
    }
}

void find_in_url(std::string_view text, Secrets& found) {
    add(shapes::password_in_dsn(text), shortest_named, found.named);
    for (const auto& [start, end] : shapes::secret_parameters(text)) {
        add(text.substr(start, end - start), shortest_unnamed, found.named);
    }
    const auto scheme_end = text.find("://");
    if (scheme_end == std::string::npos) {
        return;
    }
    const auto [start, end] = shapes::credentials_at(text, scheme_end);
    const auto credentials = text.substr(start, end - start);
    add(credentials, start == scheme_end + 3 ? 2 * shortest_unnamed : shortest_named, found.named);
    add(shapes::password_with_slash(text.substr(scheme_end + 3)), shortest_named, found.named);
    if (contains(credentials, "%")) {
        add(percent_decode(credentials).value_or(""), shortest_named, found.named);
    }
    for (const auto pair : split(text.substr(std::min(text.find('?'), text.size())), "?&# ")) {
        const auto sign = pair.find('=');
        if (sign != std::string::npos && shapes::is_secret_name(pair.substr(0, sign))) {
            add(pair.substr(sign + 1), shortest_named, found.named);
        }
    }
}

void find_in_named(std::string_view name, std::string_view value, Secrets& found) {
    find_in_url(value, found);
    const auto lower = lowercase(name);
    const auto names_a = [&](std::string_view place) { return lower.ends_with(place); };
    const bool is_place = std::ranges::any_of(std::array{"file", "path", "dir", "sock"}, names_a);
    if (name == "PWD" && path::is_absolute(value)) {
        return;  // the shell's folder
    }
    if (!shapes::is_secret_name(name) || shapes::is_switch(value) ||
        (is_place && shapes::is_harmless(value))) {
        return;
    }
    const bool is_number = value.find_first_not_of("0123456789") == std::string::npos;
    add(value, is_number ? 6 : shortest_named,
        shapes::is_public_name(name) ? found.suspected : found.named);
    if (const auto words = split(value, " "); words.size() == 2) {
        add(words.back(), shortest_unnamed, found.named);  // "Bearer X"
    }
}

void find_in_setting(std::string_view name, std::string_view value, Secrets& found) {
    find_in_named(name, value, found);
    if (!shapes::is_harmless(value)) {
        add(value, shortest_unnamed, found.suspected);
    }
}

void find_in_variable(std::string_view word, Secrets& found) {
    if (shapes::sets_variable(word)) {
        const auto sign = word.find('=');
        if (const auto value = without_quotes(word.substr(sign + 1)); !value.starts_with('$')) {
            find_in_setting(word.substr(0, sign), value, found);
        }
    }
}

void find_in_word(std::string_view previous, std::string_view word, bool may_be_variable,
                  Secrets& found) {
    if (previous.starts_with('-') && !contains(previous, "=") && !word.starts_with("--")) {
        find_in_named(previous, word, found);
    }
    add(shapes::password_of_user(previous, word), shortest_named, found.named);
    if (may_be_variable || previous == "-e" || previous == "--env") {
        find_in_variable(word, found);
    }
    for (const std::string_view flag : {"--env=", "-e=", "-e"}) {
        if (word.starts_with(flag)) {
            find_in_variable(without_quotes(word.substr(flag.size())), found);
        }
    }
    // Repeated, for the likes of --env=TOKEN=X and --header=Authorization: X.
    for (auto rest = word; rest.find_first_of("=:") != std::string::npos;) {
        const auto sign = rest.find_first_of("=:");
        const auto name = rest.substr(0, sign);
        rest.remove_prefix(sign + (rest.substr(sign, 2) == ":=" ? 2 : 1));
        rest = without_quotes(trim(rest));
        if (!contains(name, " ") && !path::has_folder(name)) {
            find_in_named(name, rest, found);
        }
    }
    find_in_url(word, found);
}

/// Cuts at every quote and blank, for JSON, prose and whatever else a shell wouldn't read.
void find_in_fragments(std::string_view text, Secrets& found) {
    const auto words = split(text, " \t\n'\";,{}");
    for (std::size_t at = 0; words.size() > 1 && at < words.size(); ++at) {
        find_in_word(at == 0 ? "" : words[at - 1], words[at], false, found);
        if (at + 2 < words.size() && words[at + 1] == ":") {
            find_in_named(words[at], words[at + 2], found);
        } else if (at + 1 < words.size() && lowercase(words[at]) == "bearer") {
            add(words[at + 1], shortest_named, found.named);
        }
    }
}

/// The text may as well be JSON or code, so it is cut at their punctuation too.
void find_in_script(std::string_view script, int depth, Secrets& found) {
    const auto line = command::lex(script, {.blanks = " \t),{}[]", .operators = "; & | ( \n"});
    // Each of a shell's commands may open with variables, as if it followed env.
    Strings words{"env"};
    for (const auto& token : line.tokens) {
        words.push_back(token.is_operator ? "env" : token.text);
    }
    const auto is_variable = variable_places(words);
    std::string_view name;  // the last word that is more than a sign
    for (std::size_t at = 1; at < words.size(); ++at) {
        const auto& previous = words[at - 1];
        const auto& [text, spelling, is_operator] = line.tokens[at - 1];
        find_in_word(previous, text, is_variable[at], found);
        if (spelling != text) {
            // The script itself is shown too, and has 'a'\''b' where the server gets a'b.
            find_in_word(previous, without_quotes(spelling), is_variable[at], found);
            if (previous.ends_with(':') || previous == "=") {
                find_in_named(name.substr(0, name.find(':')), text, found);  // "token": "a b"
            }
            if (depth > 1) {
                find_in_script(text, depth - 1, found);
            }
        }
        name = text == ":" || text == "=" ? name : words[at];
    }
}

/// `primary_key: name` and `auth = "basic"`, but not `password: marzipan`.
bool is_plain_setting(std::string_view name, std::string_view value) {
    constexpr std::array endings{"password", "passwd", "pass",  "passphrase", "pwd",
                                 "pw",       "secret", "token", "apikey",     "api_key"};
    const auto is_ending = [&](const char* ending) { return lowercase(name).ends_with(ending); };
    return value.find_first_not_of("abcdefghijklmnopqrstuvwxyz_'\",") == std::string::npos &&
           !value.empty() && value.size() < 20 && std::ranges::none_of(endings, is_ending);
}

}  // namespace

bool is_credential(std::string_view name, std::string_view value) {
    // They lead to a program in this desktop session, or repeat the variables beside them.
    constexpr std::array local{"_SOCK", "_IPC_AUTH_TOKEN", "_INSTANCE_SIGNATURE", "_DIFF"};
    if (std::ranges::any_of(local, [&](const char* ending) { return name.ends_with(ending); })) {
        return false;
    }
    if (shapes::is_secret_name(name)) {
        return true;
    }
    if (path::is_absolute(value)) {
        return false;
    }
    Secrets found;
    found.learn_arguments({std::string(value)});
    // A session's id has the shape of a key, but is seldom as scrambled as a token.
    const bool may_be_id = contains(lowercase(name), "session") ||
                           contains(value, "://localhost") || contains(value, "://127.0.0.1");
    const auto is_key = [&](std::string_view word) {
        return may_be_id ? shapes::is_scrambled(word) : shapes::looks_like_key(word);
    };
    // Some services give each user a URL with the token in its path.
    const bool is_public = shapes::is_public_name(name) && !contains(value, "://");
    return !found.named.empty() ||
           (!is_public && std::ranges::any_of(split(value, " /=:;,.\"{}[]"), is_key));
}

void Secrets::learn_configured(std::string_view name, std::string_view value) {
    find_in_setting(name, value, *this);
}

void Secrets::learn_inherited(const Environment& variables) {
    for (const auto& [name, value] : variables) {
        find_in_named(name, value, *this);
    }
}

void Secrets::learn_arguments(const Strings& arguments) {
    const auto is_variable = variable_places(arguments);
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        find_in_word(at == 0 ? "" : arguments[at - 1], arguments[at], is_variable[at], *this);
        find_in_fragments(arguments[at], *this);
        if (arguments[at].find_first_of(" \t\n'\"") != std::string::npos) {
            find_in_script(arguments[at], deepest_script, *this);
        }
    }
}

void Secrets::learn_line(std::string_view line) {
    const auto setting = trim(line.substr(0, line.find(" #")));
    const auto sign = std::min(setting.find_first_of("=:"), setting.size());
    const auto names = split(setting.substr(0, sign), " \t'\"");
    const auto name = names.empty() ? "" : names.back();
    const auto value = trim(setting.substr(std::min(sign + 1, setting.size())));
    // Without the space, it is how an .npmrc names a registry.
    if (setting.starts_with("// ") || setting.starts_with('#') || setting.starts_with(';')) {
        return;
    }
    if (!is_plain_setting(name, value)) {
        learn_arguments({std::string(line)});
        find_in_named(name, without_quotes(value), *this);
    }
    for (const auto word : split(line, around_keys)) {
        add(shapes::is_scrambled(word) ? word : "", shortest_unnamed, named);
    }
}

void Secrets::learn_assignments(std::string_view text) {
    for (auto sign = text.find('='); sign != std::string::npos; sign = text.find('=', sign + 1)) {
        const auto before = text.substr(0, sign);
        auto value = text.substr(sign + 1);
        const bool is_quoted = value.starts_with('"') || value.starts_with('\'');
        const auto ends = is_quoted ? value.substr(0, 1) : " \t'\",";
        value.remove_prefix(is_quoted ? 1 : 0);
        find_in_named(before.substr(before.find_last_of(around_keys) + 1),
                      value.substr(0, value.find_first_of(ends)), *this);
    }
}

void Secrets::learn_keys_in(std::string_view text) {
    for (const auto word : split(text, around_keys)) {
        if (shapes::looks_like_key(word)) {
            add(word, shortest_unnamed, suspected);
        }
    }
}

void Secrets::learn_all(const Secrets& other) {
    named.insert(other.named.begin(), other.named.end());
    suspected.insert(other.suspected.begin(), other.suspected.end());
}

}  // namespace mcpvisor::secrets
