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

/// Keeps a release that is no longer good or next only while an entry has yet to leave it.
void set_aside(ReleaseRecord& record, std::optional<Release> release) {
    auto candidates = std::exchange(record.older, {});
    if (release) {
        candidates.push_back(std::move(*release));
    }
    for (Release& one : candidates) {
        const auto has_folder = [&](const std::optional<Release>& other) {
            return other && other->folder == one.folder;
        };
        if (has_folder(record.good) || has_folder(record.next) ||
            std::ranges::any_of(record.older, has_folder)) {
            continue;
        }
        if (record.good && record.good->version != one.version &&
            std::ranges::count(record.listings, one.version, &ReleaseRecord::Listing::version) >
                0) {
            record.older.push_back(std::move(one));
        } else if (one.is_own) {
            ++record.serial;
            record.spent.push_back(std::move(one.folder));
        }
    }
    if (record.spent.size() > most_spent) {
        record.spent.erase(record.spent.begin(), record.spent.end() - most_spent);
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

bool ReleaseRecord::was_trial_abandoned(WallTime now) const {
    return trial_began != WallTime{} && std::chrono::abs(now - trial_began) > patience();
}

ReleaseRecord ReleaseRecord::as_seen_by(Digest entry) && {
    const auto listing = std::ranges::find(listings, entry, &Listing::entry);
    const auto own = listing == listings.end()
                         ? older.end()
                         : std::ranges::find(older, listing->version, &Release::version);
    if (own != older.end()) {
        next = next ? next : good;
        good = *own;
    }
    return std::move(*this);
}

void ReleaseRecord::note_checked(WallTime now) {
    set_aside(*this, std::exchange(next, {}));
    checked = now;
    tried = trial_began = {};
    is_looking = false;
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
    is_looking = false;
}

void ReleaseRecord::promote(const Release& release, Duration took) {
    trial_began = {};
    // Another window or entry may have done so, or have moved on.
    if (next == release) {
        set_aside(*this, std::exchange(good, std::exchange(next, {})));
        start_time = took;
    }
}

void ReleaseRecord::note_seen(command::Installed installed, bool is_good_intact, WallTime now) {
    settings = std::move(installed.settings);
    // A server may keep its data beside its code, so it doesn't move for nothing.
    if (!is_good_intact || !good || good->version != installed.release.version) {
        set_aside(*this, std::exchange(good, std::move(installed.release)));
        start_time = {};
    }
    note_checked(now);
}

void ReleaseRecord::reject(const Release& release, std::string_view cause) {
    if (next == release) {
        const bool is_same = good && good->version == release.version;
        trouble = fmt::format("{}{} {}", release.version, is_same ? " with newer dependencies" : "",
                              cause);
        set_aside(*this, std::exchange(next, {}));
    }
}

bool ReleaseRecord::has_listed(Digest entry, std::string_view version) const {
    const auto found = std::ranges::find(listings, entry, &Listing::entry);
    return found != listings.end() && found->version == version;
}

std::string ReleaseRecord::note_listing(Listing listing) {
    std::string words;
    if (const auto old = std::ranges::find(listings, listing.entry, &Listing::entry);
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
    set_aside(*this, {});
    return words;
}

std::string ReleaseRecord::serialize() const {
    Strings folders;
    std::ranges::transform(spent, std::back_inserter(folders), json::quote);
    Strings kept;
    for (const Release& release : older) {
        kept.push_back(json_of(release));
    }
    Strings lists;
    for (const auto& [entry, version, tools] : listings) {
        lists.push_back(json::object(
            {{"entry", json_of(entry)},
             {"version", json::quote(version)},
             {"tools", json_of_map(tools, [](Digest digest) { return json_of(digest); })}}));
    }
    const auto ms = [](Duration duration) { return std::to_string(duration / 1ms); };
    const auto launch = json::object({{"settings", json_of_map(settings, json::quote)},
                                      {"good", json_of(good)},
                                      {"next", json_of(next)},
                                      {"older", json::array(kept)},
                                      {"spent", json::array(folders)}});
    return json::object({{"format", record_format},
                         {"launch", launch},
                         {"digest", json_of(digest_of(launch))},
                         {"startMs", ms(start_time)},
                         {"trialMs", ms(trial_began.time_since_epoch())},
                         {"looking", is_looking ? "true" : "false"},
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
        .start_time = std::min<Duration>(duration("startMs"), 1h),
        .trial_began = WallTime(duration("trialMs")),
        .checked = WallTime(duration("checkedMs")),
        .tried = WallTime(duration("triedMs")),
        .is_looking = json::member(text, "looking") == "true",
        .trouble = json::unquote(json::member(text, "trouble")),
        .serial = parse_integer<unsigned>(json::member(text, "serial")).value_or(0)};
    read_map(json::member(launch, "settings"), record.settings, json::unquote);
    std::ranges::transform(json::elements(json::member(launch, "spent")),
                           std::back_inserter(record.spent), json::unquote);
    for (const auto one : json::elements(json::member(launch, "older"))) {
        record.older.push_back(release_in(one).value_or(Release{}));
    }
    for (const auto one : json::elements(json::member(text, "listings"))) {
        record.listings.push_back({digest_spelt(json::member(one, "entry")),
                                   json::unquote(json::member(one, "version"))});
        read_map(json::member(one, "tools"), record.listings.back().tools, digest_spelt);
    }
    return record;
}

}  // namespace mcpvisor::policy
