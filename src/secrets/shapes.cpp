#include "mcpvisor/secrets/shapes.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/text.hpp"

namespace mcpvisor::secrets::shapes {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr char url_slash = '/';

bool is_in_identifier(unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '_';
}

constexpr std::string_view url_ends = " \t\r\n\"'<>\\`";

struct Parameter {
    std::string_view name;
    Range value;
};

/// Each `?name=value`, `&name=value` or `#name=value`. An access log has them without a scheme.
std::vector<Parameter> parameters_in(std::string_view text) {
    const auto is_in_name = [](unsigned char byte) {
        return is_in_identifier(byte) || byte == '-';
    };
    const auto ends_value = [](char byte) {
        return contains("&#?)", {&byte, 1}) || contains(url_ends, {&byte, 1});
    };
    std::vector<Parameter> parameters;
    for (auto sign = text.find('='); sign != npos; sign = text.find('=', sign + 1)) {
        auto start = sign;
        while (start > 0 && is_in_name(text[start - 1])) {
            --start;
        }
        if (start > 0 && contains("?&#", text.substr(start - 1, 1))) {
            const auto* end = std::ranges::find_if(text.substr(sign), ends_value);
            parameters.push_back(
                {text.substr(start, sign - start), {sign + 1, end - text.begin()}});
        }
    }
    return parameters;
}

}  // namespace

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

bool is_public_name(std::string_view name) {
    constexpr std::array endings{"id",       "client_key", "app_key",  "url",    "uri",
                                 "domain",   "host",       "endpoint", "issuer", "audience",
                                 "resource", "scope",      "scopes",   "tenant", "state",
                                 "nonce",    "challenge",  "hint"};
    return std::ranges::any_of(
        endings, [lower = lowercase(name)](const char* ending) { return lower.ends_with(ending); });
}

bool is_switch(std::string_view value) {
    constexpr std::array switches{"true", "false", "none", "null", "auto", "enabled", "disabled"};
    return std::ranges::find(switches, lowercase(value)) != switches.end();
}

bool is_placeholder(std::string_view value) {
    constexpr std::array words{"admin",  "changeme", "default",  "example", "local",
                               "mysql",  "password", "postgres", "redis",   "root",
                               "secret", "test",     "user"};
    return std::ranges::find(words, value) != words.end();
}

bool is_harmless(std::string_view value) {
    constexpr std::array settings{"development", "production", "localhost",
                                  "127.0.0.1",   "c.utf-8",    "en_us.utf-8"};
    const bool is_path =
        (path::is_absolute(value) || value.starts_with("./")) && value.find_first_of("+=") == npos;
    return is_path || std::ranges::find(settings, lowercase(value)) != settings.end();
}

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

bool sets_variable(std::string_view word) {
    const auto name = word.substr(0, word.find('='));
    return !name.empty() && name != word && std::ranges::all_of(name, is_in_identifier) &&
           (std::islower(static_cast<unsigned char>(name.front())) == 0 || contains(name, "_"));
}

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

std::string_view password_with_slash(std::string_view after_scheme) {
    const auto user = after_scheme.substr(0, after_scheme.find('@'));
    const auto colon = user.find(':');
    const auto password = colon == npos ? "" : user.substr(colon + 1);
    const bool is_port = password.find_first_not_of("0123456789") == password.find(url_slash);
    const bool fits = user.size() < after_scheme.size() && colon < user.find(url_slash) &&
                      !is_port && user.find_first_of(" ,[") == npos;
    return fits ? password : std::string_view{};
}

std::string_view password_in_dsn(std::string_view text) {
    const auto at = text.rfind('@');
    if (at == npos) {
        return {};
    }
    const auto address = text.substr(at + 1);
    const std::string_view after_network(std::ranges::find_if_not(address, is_in_identifier),
                                         address.end());
    auto user = text.substr(0, at);
    user.remove_prefix(user.find_last_of(" \t\n") + 1);
    const bool fits = (after_network.starts_with('(') || address.starts_with(url_slash)) &&
                      contains(user, ":") && !contains(user, "://");
    return fits ? user.substr(user.find(':') + 1) : std::string_view{};
}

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

std::vector<Range> secret_parameters(std::string_view text) {
    std::vector<Range> ranges;
    for (const auto& [name, range] : parameters_in(text)) {
        const auto value = text.substr(range.first, range.second - range.first);
        // By its last word, since `token_type` holds none.
        const bool is_secret =
            name == "code" || name == "code_verifier" || name == "device_code" ||
            (is_secret_name(name.substr(name.find_last_of("_-") + 1)) && !is_public_name(name));
        const bool is_placeholder =
            value.starts_with('$') || value.starts_with('{') || value.starts_with('*');
        if (is_secret && value.size() >= 4 && !is_placeholder && !is_switch(value)) {
            ranges.push_back(range);
        }
    }
    return ranges;
}

std::vector<Range> login_link_parts(std::string_view text) {
    std::vector<Range> parts;
    for (const auto word : contains(text, "client_id=") ? split(text, url_ends) : split({}, {})) {
        const auto link = word.substr(std::min(word.find("http"), word.size()));
        const auto start = static_cast<std::size_t>(link.begin() - text.begin());
        if (!contains(link, "://") ||
            (!contains(link, "?client_id=") && !contains(link, "&client_id="))) {
            continue;
        }
        parts.emplace_back(start, start + link.find_first_of("?&"));
        for (const auto& [name, value] : parameters_in(link)) {
            if (is_public_name(name)) {
                parts.emplace_back(start + value.first, start + value.second);
            }
        }
    }
    return parts;
}

}  // namespace mcpvisor::secrets::shapes
