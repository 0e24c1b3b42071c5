#include "mcpvisor/secrets/redactor.hpp"

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <utility>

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

void spare_login_links(std::string_view text, std::vector<Range>& ranges) {
    const auto shown = ranges.empty() ? std::vector<Range>{} : shapes::login_link_parts(text);
    std::erase_if(ranges, [&](const Range& range) {
        const auto after = std::ranges::upper_bound(shown, range.first, {}, &Range::first);
        return after != shown.begin() && range.second <= std::prev(after)->second;
    });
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
    spare_login_links(text, ranges);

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

constexpr std::size_t shortest_piece = 12;
/// Every such piece holds one of a line's consecutive samples.
constexpr std::size_t sample_size = shortest_piece / 2;
/// A logger breaks only a long word, so at the end of one a shorter start of a secret counts.
constexpr std::size_t shortest_broken_word = 24;
constexpr std::size_t shortest_broken_key = 8;

/// A path, an address or a mere setting has much in common with what must stay readable, so of
/// those only a part that is shaped like a key counts.
std::string keys_of(const Secrets& secrets) {
    std::string keys = "\n";
    const auto add = [&](std::string_view key) {
        if (key.size() >= shortest_broken_key) {
            keys.append(key).append("\n");
        }
    };
    for (const auto* set : {&secrets.named, &secrets.suspected}) {
        for (const auto& secret : *set) {
            const auto plain = percent_decode(secret).value_or(secret);
            if (shapes::is_harmless(plain)) {
                continue;
            }
            if (set == &secrets.named && !contains(plain, "://")) {
                add(secret);
                continue;
            }
            for (const auto word : split(plain, " /=:;,.?&@#\"")) {
                add(shapes::looks_like_key(word) ? word : "");
            }
        }
    }
    return keys;
}

std::size_t common_start(std::string_view a, std::string_view b) {
    return std::ranges::mismatch(a, b).in1 - a.begin();
}

std::size_t common_end(std::string_view a, std::string_view b) {
    return std::ranges::mismatch(std::views::reverse(a), std::views::reverse(b)).in1 - a.rbegin();
}

struct Pieces {
    std::vector<Range> ranges;
    std::vector<std::size_t> rests;
};

void find_runs(std::string_view line, std::string_view keys, Pieces& found) {
    for (std::size_t at = 0, done = 0; at + sample_size <= line.size();
         at = std::max(at + sample_size, done)) {
        const auto sample = line.substr(at, sample_size);
        for (auto place = keys.find(sample); place != nowhere;
             place = keys.find(sample, place + 1)) {
            const auto before = common_end(line.substr(0, at), keys.substr(0, place));
            const auto after = common_start(line.substr(at), keys.substr(place));
            if (before + after >= shortest_piece && at + after >= done) {
                done = at + after;
                found.ranges.emplace_back(at - before, done);
                found.rests.push_back(place + after);
            }
        }
    }
}

/// Any word may be the last of its column, since a border or a file's name can follow it.
void find_short_starts(std::string_view line, std::string_view keys, Pieces& found) {
    for (auto key = keys.substr(1); !key.empty(); key.remove_prefix(key.find('\n') + 1)) {
        for (auto at = line.find(key.front()); at != nowhere; at = line.find(key.front(), at + 1)) {
            const auto size = common_start(line.substr(at, shortest_piece), key);
            const auto end = at + size;
            if (size == shortest_piece || (end < line.size() && line[end] != ' ')) {
                continue;
            }
            found.rests.push_back(keys.size() - key.size() + size);
            if (size >= sample_size && end - (line.rfind(' ', at) + 1) >= shortest_broken_word) {
                found.ranges.emplace_back(at, end);
            }
        }
    }
}

/// The first word that starts with all the rest of a key.
void find_rest(std::string_view line, std::string_view keys, std::size_t start, Pieces& found) {
    const auto rest = trim(keys.substr(start, keys.find('\n', start) - start));
    for (auto at = rest.empty() ? nowhere : line.find(rest); at != nowhere;
         at = line.find(rest, at + 1)) {
        if (at == 0 || line[at - 1] == ' ') {
            found.ranges.emplace_back(at, at + rest.size());
            return;
        }
    }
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

std::string LineRedactor::next(std::string_view line, bool is_cut) {
    if (keys_.empty() || learnt_.named != redactor_.named ||
        learnt_.suspected != redactor_.suspected) {
        learnt_ = static_cast<const Secrets&>(redactor_);
        keys_ = keys_of(learnt_);
        rests_.clear();
    }
    Pieces pieces;
    for (const auto start : rests_) {
        find_rest(line, keys_, start, pieces);
    }
    find_runs(line, keys_, pieces);
    find_short_starts(line, keys_, pieces);
    std::ranges::sort(pieces.rests);
    rests_.assign(pieces.rests.begin(), std::ranges::unique(pieces.rests).begin());
    spare_login_links(line, pieces.ranges);

    auto ranges = find_through_escapes(line, [&](std::string_view spelt) {
        return is_cut ? find_cut_secrets(spelt, redactor_) : find_secrets(spelt, redactor_);
    });
    std::ranges::copy(pieces.ranges, std::back_inserter(ranges));
    return masked(line, std::move(ranges));
}

}  // namespace mcpvisor::secrets
