#include "mcpvisor/secrets/redactor.hpp"

#include <algorithm>
#include <cstdint>

#include "mcpvisor/base/unicode.hpp"
#include "mcpvisor/secrets/shapes.hpp"

namespace mcpvisor::secrets {
namespace {

using shapes::Range;

/// JSON in a string of JSON, quoted once more.
constexpr int deepest_escaping = 3;

/// The number that follows `opening` at the start of `text`.
std::optional<char32_t> hex_after(std::string_view opening, std::size_t digits,
                                  std::string_view text) {
    if (!text.starts_with(opening) || text.size() < opening.size() + digits) {
        return std::nullopt;
    }
    return parse_integer<std::uint16_t>(text.substr(opening.size(), digits), 16);
}

/// Appends what the escape at the start of `rest` stands for, and returns its length. One that the
/// end of the text has cut short stands for nothing.
std::size_t append_escaped(std::string& plain, std::string_view rest) {
    if (const auto unit = hex_after("\\u", 4, rest)) {
        const auto pair = join_surrogates(*unit, hex_after("\\u", 4, rest.substr(6)).value_or(0));
        if (rest.size() < 12 && join_surrogates(*unit, 0xDC00)) {
            return rest.size();
        }
        append_utf8(plain, pair.value_or(*unit));
        return pair ? 12 : 6;
    }
    if (const auto byte = hex_after("\\x", 2, rest)) {
        plain += static_cast<char>(*byte);
        return 4;
    }
    if (rest.size() == 1 || (rest.size() < 6 && (rest[1] == 'u' || rest[1] == 'x'))) {
        return rest.size();
    }
    const auto control = std::string_view("bfnrt").find(rest[1]);
    plain += control == std::string_view::npos ? rest[1] : "\b\f\n\r\t"[control];
    return 2;
}

/// What `find` finds in the text as it is, and once its backslash escapes are read. Each language
/// escapes other characters, so there are too many spellings to learn.
template <typename Find>
std::vector<Range> find_through_escapes(std::string_view text, const Find& find,
                                        int depth = deepest_escaping) {
    auto ranges = find(text);
    if (depth == 0 || !contains(text, "\\")) {
        return ranges;
    }
    std::string plain;
    std::vector<std::size_t> origins;  // of each byte of `plain`, and of its end
    for (std::size_t at = 0; at < text.size();) {
        const auto origin = at;
        if (text[at] == '\\') {
            at += append_escaped(plain, text.substr(at));
        } else {
            plain += text[at++];
        }
        origins.resize(plain.size(), origin);
    }
    origins.push_back(text.size());
    for (const auto& [start, end] : find_through_escapes(plain, find, depth - 1)) {
        ranges.emplace_back(origins[start], origins[end]);
    }
    return ranges;
}

constexpr auto nowhere = std::string_view::npos;

void add_occurrences(std::string_view text, const std::set<std::string>& secrets,
                     std::vector<Range>& ranges) {
    for (const auto& secret : secrets) {
        for (auto at = text.find(secret); at != nowhere;
             at = text.find(secret, at + secret.size())) {
            ranges.emplace_back(at, at + secret.size());
        }
    }
}

std::vector<Range> find_secrets(std::string_view text, const Secrets& secrets) {
    std::vector<Range> ranges;
    add_occurrences(text, secrets.suspected, ranges);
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
    const auto shown = shapes::login_link_parts(text);
    std::erase_if(ranges, [&](const Range& range) {
        const auto after = std::ranges::upper_bound(shown, range.first, {}, &Range::first);
        return after != shown.begin() && range.second <= std::prev(after)->second;
    });

    add_occurrences(text, secrets.named, ranges);
    std::ranges::copy(shapes::secret_parameters(text), std::back_inserter(ranges));
    for (auto at = text.find("://"); at != nowhere; at = text.find("://", at + 3)) {
        if (const auto range = shapes::credentials_at(text, at); range.first < range.second) {
            ranges.push_back(range);
        }
    }
    return ranges;
}

/// Also the start of one that the text ends with.
std::vector<Range> find_cut_secrets(std::string_view text, const Secrets& secrets) {
    auto ranges = find_secrets(text, secrets);
    const auto add_cut = [&](std::string_view secret) {
        for (auto length = std::min(secret.size(), text.size()); length > 0; --length) {
            if (text.ends_with(secret.substr(0, length))) {
                ranges.emplace_back(text.size() - length, text.size());
                break;
            }
        }
    };
    std::ranges::for_each(secrets.named, add_cut);
    std::ranges::for_each(secrets.suspected, add_cut);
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

std::string Redactor::redact(std::string_view text) const {
    const auto find = [&](std::string_view spelt) { return find_secrets(spelt, *this); };
    return masked(text, find_through_escapes(text, find));
}

bool Redactor::knows_secret_in(std::string_view text) const {
    const auto find = [&](std::string_view spelt) {
        std::vector<Range> ranges;
        add_occurrences(spelt, named, ranges);
        add_occurrences(spelt, suspected, ranges);
        std::erase_if(ranges, [&](Range range) {
            return shapes::is_placeholder(spelt.substr(range.first, range.second - range.first));
        });
        return ranges;
    };
    return !find_through_escapes(text, find).empty();
}

std::string Redactor::redact_head(std::string_view text) const {
    const auto find = [&](std::string_view spelt) { return find_cut_secrets(spelt, *this); };
    return masked(text, find_through_escapes(text, find));
}

}  // namespace mcpvisor::secrets
