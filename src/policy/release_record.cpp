#include "mcpvisor/policy/release_record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::policy {
namespace {

using command::Release;

constexpr std::string_view record_format = "1";
constexpr Duration rest_after_trouble = 1h;
constexpr std::size_t most_listings = 8;
constexpr std::size_t most_spent = 32;
constexpr std::size_t most_tools_named = 20;

/// Puts `with` in the place of a release.
void replace(ReleaseRecord& record, std::optional<Release>& place, std::optional<Release> with) {
    const auto old = std::exchange(place, std::move(with));
    const auto has_it = [&](const auto& one) { return one && old && one->folder == old->folder; };
    if (old && old->is_own && !has_it(record.good) && !has_it(record.next)) {
        record.note_spoilt(old->folder);
    }
}

std::string compare_tools(const ToolDigests& before, const ToolDigests& after) {
    Strings added;
    Strings changed;
    Strings removed;
    for (const auto& [name, digest] : after) {
        if (!before.contains(name)) {
            added.push_back(name);
        } else if (before.at(name) != digest) {
            changed.push_back(name);
        }
    }
    for (const auto& [name, digest] : before) {
        if (!after.contains(name)) {
            removed.push_back(name);
        }
    }
    Strings parts;
    for (const auto& [verb, names] :
         {std::pair("added", &added), {"changed", &changed}, {"removed", &removed}}) {
        if (!names->empty()) {
            parts.push_back(fmt::format("tools {}: {}", verb, list_some(*names, most_tools_named)));
        }
    }
    return parts.empty() ? "its tools are the same" : join(parts, "; ");
}

std::string json_of(Digest digest) {
    return json::quote(to_string(digest));
}

std::string json_of(const std::optional<Release>& release) {
    return !release ? ""
                    : json::object({{"version", json::quote(release->version)},
                                    {"folder", json::quote(release->folder)},
                                    {"stamp", json_of(release->stamp)},
                                    {"own", release->is_own ? "true" : "false"}});
}

/// As pairs, since a name may need escapes.
std::string json_of_map(const auto& map, auto value_of) {
    Strings pairs;
    for (const auto& [name, value] : map) {
        pairs.push_back(json::array({json::quote(name), value_of(value)}));
    }
    return json::array(pairs);
}

void read_map(std::string_view pairs, auto& map, auto value_in) {
    for (const auto pair : json::elements(pairs)) {
        if (const auto two = json::elements(pair); two.size() == 2) {
            map[json::unquote(two[0])] = value_in(two[1]);
        }
    }
}

Digest digest_spelt(std::string_view value) {
    return parse_digest(json::unquote(value)).value_or(Digest{});
}

std::optional<Release> release_in(std::string_view text) {
    if (text.empty()) {
        return std::nullopt;
    }
    return Release{json::unquote(json::member(text, "version")),
                   json::unquote(json::member(text, "folder")),
                   digest_spelt(json::member(text, "stamp")), json::member(text, "own") == "true"};
}

}  // namespace

bool ReleaseRecord::is_due(WallTime now, Duration recheck) const {
    // A time from the future is that of a clock that was wrong.
    const auto is_within = [&](WallTime then, Duration life) {
        return std::chrono::abs(now - then) < life;
    };
    return !is_within(checked, recheck) && !is_within(tried, std::min(recheck, rest_after_trouble));
}

void ReleaseRecord::note_checked(WallTime now) {
    replace(*this, next, {});
    checked = now;
    tried = {};
    trouble.clear();
}

void ReleaseRecord::note_fetched(command::Installed installed, WallTime now) {
    if (next == installed.release) {
        next.reset();  // and its folder stays
    }
    note_checked(now);
    next = good == installed.release ? std::nullopt : std::optional(std::move(installed.release));
    // A fetch differs a little from a launch.
    settings = settings.empty() ? std::move(installed.settings) : settings;
}

void ReleaseRecord::note_trouble(std::string what, WallTime now) {
    trouble = std::move(what);
    tried = now;
}

void ReleaseRecord::note_spoilt(std::string folder) {
    ++serial;
    spent.push_back(std::move(folder));
    if (spent.size() > most_spent) {
        spent.erase(spent.begin());
    }
}

void ReleaseRecord::promote(const Release& release, Duration took) {
    // Another window may have done so, or have moved on.
    if (next == release) {
        replace(*this, good, release);
        next.reset();
        first_start = took;
    }
}

void ReleaseRecord::note_seen(command::Installed installed, Duration took, WallTime now) {
    settings = std::move(installed.settings);
    replace(*this, good, std::move(installed.release));
    first_start = took;
    note_checked(now);
}

void ReleaseRecord::reject(const Release& release, std::string_view cause) {
    if (next == release) {
        const bool is_same = good && good->version == release.version;
        trouble = fmt::format("{}{} {}", release.version, is_same ? " with newer dependencies" : "",
                              cause);
        replace(*this, next, {});
    }
}

bool ReleaseRecord::has_listed(Digest command, std::string_view version) const {
    const auto found = std::ranges::find(listings, command, &Listing::command);
    return found != listings.end() && found->version == version;
}

std::string ReleaseRecord::note_listing(Listing listing) {
    std::string words;
    if (const auto old = std::ranges::find(listings, listing.command, &Listing::command);
        old != listings.end()) {
        if (old->version != listing.version) {
            words = fmt::format("has gone from {} to {}; {}", old->version, listing.version,
                                compare_tools(old->tools, listing.tools));
        }
        listings.erase(old);
    } else if (listings.size() >= most_listings) {
        listings.erase(listings.begin());
    }
    listings.push_back(std::move(listing));
    return words;
}

std::string ReleaseRecord::serialize() const {
    Strings folders;
    std::ranges::transform(spent, std::back_inserter(folders), json::quote);
    Strings lists;
    for (const auto& [command, version, tools] : listings) {
        lists.push_back(json::object(
            {{"command", json_of(command)},
             {"version", json::quote(version)},
             {"tools", json_of_map(tools, [](Digest digest) { return json_of(digest); })}}));
    }
    const auto ms = [](Duration duration) { return std::to_string(duration / 1ms); };
    const auto launch = json::object({{"settings", json_of_map(settings, json::quote)},
                                      {"good", json_of(good)},
                                      {"next", json_of(next)},
                                      {"spent", json::array(folders)}});
    return json::object({{"format", record_format},
                         {"launch", launch},
                         {"digest", json_of(digest_of(launch))},
                         {"firstStartMs", ms(first_start)},
                         {"checkedMs", ms(checked.time_since_epoch())},
                         {"triedMs", ms(tried.time_since_epoch())},
                         {"trouble", json::quote(trouble)},
                         {"serial", std::to_string(serial)},
                         {"listings", json::array(lists)}});
}

ReleaseRecord ReleaseRecord::parse(std::string_view text) {
    const auto launch = json::member(text, "launch");
    if (json::member(text, "format") != record_format ||
        digest_spelt(json::member(text, "digest")) != digest_of(launch)) {
        return {};
    }
    const auto duration = [&](std::string_view key) {
        constexpr std::int64_t longest = Duration::max() / 2ms;  // so that no sum overflows
        const auto count = parse_integer<std::int64_t>(json::member(text, key)).value_or(0);
        return Duration(1ms * std::clamp<std::int64_t>(count, 0, longest));
    };
    ReleaseRecord record{
        .good = release_in(json::member(launch, "good")),
        .next = release_in(json::member(launch, "next")),
        .first_start = std::min<Duration>(duration("firstStartMs"), 1h),
        .checked = WallTime(duration("checkedMs")),
        .tried = WallTime(duration("triedMs")),
        .trouble = json::unquote(json::member(text, "trouble")),
        .serial = parse_integer<unsigned>(json::member(text, "serial")).value_or(0)};
    read_map(json::member(launch, "settings"), record.settings, json::unquote);
    std::ranges::transform(json::elements(json::member(launch, "spent")),
                           std::back_inserter(record.spent), json::unquote);
    for (const auto one : json::elements(json::member(text, "listings"))) {
        record.listings.push_back({digest_spelt(json::member(one, "command")),
                                   json::unquote(json::member(one, "version"))});
        read_map(json::member(one, "tools"), record.listings.back().tools, digest_spelt);
    }
    return record;
}

}  // namespace mcpvisor::policy
