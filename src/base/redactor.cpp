#include "mcpvisor/base/redactor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <utility>

namespace mcpvisor {
namespace {

constexpr auto npos = std::string_view::npos;

// Masking anything shorter would garble ordinary words and numbers.
constexpr std::size_t shortest_named = 4;
constexpr std::size_t shortest_unnamed = 8;

using Range = std::pair<std::size_t, std::size_t>;

bool is_secret_name(std::string_view name) {
    constexpr std::array parts{"token",      "secret", "password",      "passwd", "passphrase",
                               "credential", "apikey", "authorization", "cookie"};
    constexpr std::array words{"keys", "pass", "pat", "auth", "dsn", "bearer", "sig", "signature"};
    const auto lower = lowercase(name);
    const auto is_secret_word = [&](std::string_view word) {
        return word.ends_with("key") || std::ranges::find(words, word) != words.end();
    };
    return std::ranges::any_of(parts, [&](const char* part) { return contains(lower, part); }) ||
           std::ranges::any_of(split(lower, "_-. "), is_secret_word) || lower == "pwd" ||
           lower.ends_with("_pwd") || lower.ends_with("_pw") || lower.ends_with("webhook") ||
           lower.ends_with("webhook_url");
}

bool is_switch(std::string_view value) {
    constexpr std::array switches{"true", "false", "none", "null", "auto", "enabled", "disabled"};
    return std::ranges::find(switches, lowercase(value)) != switches.end();
}

/// Paths and well-known settings, which an error message is useless without.
bool is_harmless(std::string_view value) {
    constexpr std::array settings{"development", "production", "localhost",
                                  "127.0.0.1",   "c.utf-8",    "en_us.utf-8"};
    const bool is_path =
        (value.starts_with('/') || value.starts_with("./")) && value.find_first_of("+=") == npos;
    return is_path || std::ranges::find(settings, lowercase(value)) != settings.end();
}

/// Base64url, whose - and _ cut it into runs too short to tell. It is known by its issuer's prefix,
/// or by changing between small letters, capitals and digits more often than any name does.
bool is_scrambled(std::string_view word) {
    constexpr std::array issuers{"AIza", "glpat-", "github_pat_", "ghp_", "gho_", "ghs_",  "ghu_",
                                 "hf_",  "npm_",   "pypi-",       "sk-",  "sk_",  "xoxb-", "xoxp-"};
    const auto is_small = [](unsigned char byte) { return std::islower(byte) != 0; };
    const auto is_capital = [](unsigned char byte) { return std::isupper(byte) != 0; };
    const auto is_digit = [](unsigned char byte) { return std::isdigit(byte) != 0; };
    if (word.size() < 20 || std::ranges::none_of(word, is_small) ||
        std::ranges::none_of(word, is_capital)) {
        return false;
    }
    std::size_t changes = 0;
    for (const auto run : split(word, "-_")) {
        for (std::size_t at = 1; at < run.size(); ++at) {
            const bool is_hump = is_small(run[at - 1]) && is_capital(run[at]);
            changes += is_hump || is_digit(run[at - 1]) != is_digit(run[at]) ? 1 : 0;
        }
    }
    return (3 * changes >= word.size() && std::ranges::any_of(word, is_digit)) ||
           std::ranges::any_of(issuers,
                               [&](const char* issuer) { return word.starts_with(issuer); });
}

/// A long run of letters and digits, a UUID, or the like.
bool looks_like_key(std::string_view word) {
    const auto is_random = [](std::string_view run) {
        const auto digits =
            std::ranges::count_if(run, [](unsigned char byte) { return std::isdigit(byte) != 0; });
        return run.size() >= 16 && digits > 0 && std::cmp_less(digits, run.size());
    };
    const bool is_uuid = word.size() == 36 && std::ranges::count(word, '-') == 4 &&
                         word.find_first_not_of("0123456789abcdefABCDEF-") == npos;
    return is_uuid || is_scrambled(word) || std::ranges::any_of(split(word, "-_"), is_random);
}

/// The password in curl's `-u USER:PASSWORD`, as against a container's user and group, or an
/// address.
std::string_view password_of_user(std::string_view previous, std::string_view word) {
    if (word.starts_with("--") && contains(word, "=")) {
        previous = word.substr(0, word.find('='));
        word.remove_prefix(previous.size() + 1);
    } else if (word.starts_with("-u")) {
        previous = "-u";
        word.remove_prefix(previous.size());
    }
    const auto colon = word.find(':');
    if (colon == npos ||
        (previous != "-u" && !(previous.starts_with("--") && previous.ends_with("-user")))) {
        return {};
    }
    const auto user = word.substr(0, colon);
    const auto password = word.substr(colon + 1);
    const bool is_other = password == user || password.starts_with("//") ||
                          password.starts_with('$') || parse_integer<unsigned>(user) ||
                          parse_integer<std::uint16_t>(password);
    return is_other ? std::string_view{} : password;
}

/// The password in a URL's `user:password@`, where it has a slash that should have been escaped.
std::string_view password_with_slash(std::string_view after_scheme) {
    const auto user = after_scheme.substr(0, after_scheme.find('@'));
    const auto colon = user.find(':');
    const auto password = colon == npos ? "" : user.substr(colon + 1);
    const bool is_port = password.find_first_not_of("0123456789") == password.find('/');
    const bool fits = user.size() < after_scheme.size() && colon < user.find('/') && !is_port &&
                      user.find_first_of(" ,[") == npos;
    return fits ? password : std::string_view{};
}

/// Where the credentials are in the URL whose "://" stands at `scheme_end`: the password, or the
/// whole user part if it has none, since that is how tokens are passed.
Range credentials_at(std::string_view text, std::size_t scheme_end) {
    const auto start = scheme_end + 3;
    const auto rest = text.substr(start);
    const auto at = rest.substr(0, rest.find_first_of("/ \t\n\"")).rfind('@');
    if (at == npos) {
        return {start, start};
    }
    const auto colon = rest.substr(0, at).find(':');
    return {colon == npos ? start : start + colon + 1, start + at};
}

std::string percent_encoded(std::string_view text) {
    std::string result;
    for (const char letter : text) {
        const auto byte = static_cast<unsigned char>(letter);
        const bool plain = std::isalnum(byte) != 0 || contains("-_.~", {&letter, 1});
        result += plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
    }
    return result;
}

std::string backslashed(std::string_view text) {
    std::string result;
    for (const char letter : text) {
        if (letter == '"' || letter == '\\') {
            result += '\\';
        }
        result += letter;
    }
    return result;
}

std::vector<Range> find_secrets(std::string_view text, const std::set<std::string>& secrets) {
    std::vector<Range> ranges;
    for (const auto& secret : secrets) {
        for (auto at = text.find(secret); at != npos; at = text.find(secret, at + secret.size())) {
            ranges.emplace_back(at, at + secret.size());
        }
    }
    for (auto at = text.find("://"); at != npos; at = text.find("://", at + 3)) {
        if (const auto range = credentials_at(text, at); range.first < range.second) {
            ranges.push_back(range);
        }
    }
    // Our own tokens and session ids are known by their shape, since there may be thousands.
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        const auto is_hex = [](char byte) {
            return (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'f');
        };
        end = std::find_if_not(text.begin() + start, text.end(), is_hex) - text.begin();
        if (end - start == Redactor::own_secret_digits) {
            ranges.emplace_back(start, end);
        }
    }
    return ranges;
}

std::string masked(std::string_view text, std::vector<Range> ranges) {
    std::ranges::sort(ranges);
    std::string result;
    std::size_t done = 0;
    for (const auto& [start, end] : ranges) {
        if (start >= done) {
            result.append(text.substr(done, start - done)).append(Redactor::mask);
        }
        done = std::max(done, end);
    }
    return result.append(text.substr(done));
}

}  // namespace

void Redactor::learn_configured(std::string_view name, std::string_view value) {
    learn_named(name, value);
    if (!is_harmless(value)) {
        learn(value, shortest_unnamed);
    }
}

void Redactor::learn_inherited(const Environment& environment) {
    for (const auto& [name, value] : environment) {
        learn_named(name, value);
    }
}

void Redactor::learn_word(std::string_view previous, std::string_view word) {
    if (previous.starts_with('-') && !contains(previous, "=") && !word.starts_with("--")) {
        learn_named(previous, word);
    }
    learn(password_of_user(previous, word), shortest_named);
    // A container's variable, and not the script of node -e.
    const auto name_end = word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if ((previous == "-e" || previous == "--env") && name_end != npos && word[name_end] == '=') {
        learn_configured(word.substr(0, name_end), word.substr(name_end + 1));
    }
    // Repeated, for the likes of --env=TOKEN=X and --header=Authorization: X.
    for (auto rest = word; rest.find_first_of("=:") != npos;) {
        const auto sign = rest.find_first_of("=:");
        const auto name = rest.substr(0, sign);
        rest = trim(rest.substr(sign + 1));
        if (!contains(name, " ") && !contains(name, "/")) {
            learn_named(name, rest);
        }
    }
    learn_url(word);
}

void Redactor::learn_arguments(const Strings& arguments) {
    std::string_view previous;
    const auto take = [&](std::string_view word) {
        learn_word(std::exchange(previous, word), word);
    };
    for (const auto& argument : arguments) {
        take(argument);
        // It may be a shell's script, or JSON.
        if (const auto words = split(argument, " \t\n'\";,{}"); words.size() > 1) {
            previous = {};
            for (std::size_t at = 0; at < words.size(); ++at) {
                take(words[at]);
                if (at + 2 < words.size() && words[at + 1] == ":") {
                    learn_named(words[at], words[at + 2]);
                } else if (at + 1 < words.size() && lowercase(words[at]) == "bearer") {
                    learn(words[at + 1], shortest_named);
                }
            }
            previous = {};
        }
    }
}

void Redactor::learn_keys_in(std::string_view text) {
    for (const auto word : split(text, " \t\n/=:;,.?&@#'\"{}[]()")) {
        if (looks_like_key(word)) {
            learn(word, shortest_unnamed);
        }
    }
}

void Redactor::learn_all(const Redactor& other) {
    secrets_.insert(other.secrets_.begin(), other.secrets_.end());
}

void Redactor::learn_named(std::string_view name, std::string_view value) {
    learn_url(value);
    const auto lower = lowercase(name);
    const auto names_a = [&](std::string_view place) { return lower.ends_with(place); };
    const bool is_place = std::ranges::any_of(std::array{"file", "path", "dir", "sock"}, names_a);
    if (name == "PWD" && value.starts_with('/')) {
        return;  // the shell's folder
    }
    if (!is_secret_name(name) || is_switch(value) || (is_place && is_harmless(value))) {
        return;
    }
    const bool is_number = value.find_first_not_of("0123456789") == npos;
    learn(value, is_number ? 6 : shortest_named);
    if (const auto words = split(value, " "); words.size() == 2) {
        learn(words.back(), shortest_unnamed);  // "Bearer X"
    }
}

void Redactor::learn_url(std::string_view text) {
    const auto scheme_end = text.find("://");
    if (scheme_end == npos) {
        return;
    }
    const auto [start, end] = credentials_at(text, scheme_end);
    const auto credentials = text.substr(start, end - start);
    learn(credentials, start == scheme_end + 3 ? 2 * shortest_unnamed : shortest_named);
    learn(password_with_slash(text.substr(scheme_end + 3)), shortest_named);
    if (contains(credentials, "%")) {
        learn(percent_decode(credentials).value_or(""), shortest_named);
    }
    for (const auto pair : split(text.substr(std::min(text.find('?'), text.size())), "?&# ")) {
        const auto sign = pair.find('=');
        if (sign != npos && is_secret_name(pair.substr(0, sign))) {
            learn(pair.substr(sign + 1), shortest_named);
        }
    }
}

void Redactor::learn(std::string_view secret, std::size_t shortest) {
    // Text is redacted a line at a time, so each line of a long key is a secret of its own.
    for (const auto piece : split(secret, "\r\n")) {
        const auto line = trim(piece);
        if (line.size() < shortest) {
            continue;
        }
        secrets_.insert({std::string(line), percent_encoded(line), backslashed(line)});
    }
}

std::string Redactor::redact(std::string_view text) const {
    return masked(text, find_secrets(text, secrets_));
}

std::string Redactor::redact_head(std::string_view text) const {
    auto ranges = find_secrets(text, secrets_);
    for (const std::string_view secret : secrets_) {
        for (auto length = std::min(secret.size(), text.size()); length > 0; --length) {
            if (text.ends_with(secret.substr(0, length))) {
                ranges.emplace_back(text.size() - length, text.size());
                break;
            }
        }
    }
    return masked(text, std::move(ranges));
}

}  // namespace mcpvisor
