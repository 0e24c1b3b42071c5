#include "mcpvisor/supervisor/profile_cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

#include "launch_inputs.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "release_store.hpp"

namespace mcpvisor::supervisor {
namespace {

constexpr std::string_view profile_format = "2";
/// In a package, where no path is empty. A new release has a folder of its own, so it leaves the
/// old one's files as they were.
constexpr std::string_view release_key;
constexpr Duration profile_life = 30 * 24h;
/// A file may seem this much newer than now, as on a file server with a clock of its own.
constexpr Duration clock_skew = 10min;
constexpr std::size_t largest_profile = 4 * mib;
/// All that most launches need read of a file that they don't use.
constexpr std::size_t usual_observation = 16 * kib;
constexpr std::size_t most_of_one_command = 32;
constexpr std::size_t most_profiles = 1024;
constexpr std::size_t largest_cache = 64 * mib;

/// Nothing if it is too old, or from the future.
std::optional<Duration> age_of(const io::FileStatus& status) {
    const Duration age = std::chrono::system_clock::now() - status.modified;
    return age > profile_life || age < -clock_skew ? std::nullopt : std::optional(age);
}

struct StoredFile {
    std::string text;
    Duration age;

    std::string_view observation() const {
        return std::string_view(text).substr(0, text.find('\n'));
    }
};

/// Nothing unless it is recent, of our format and this user's alone. It has its first line at
/// least.
std::optional<StoredFile> read_stored(const std::string& file, std::size_t enough) {
    const auto status = io::link_status_of(file);
    const auto age = age_of(status);
    if (status.kind != Disk::Kind::file || !status.is_ours || status.may_others_write || !age ||
        status.size > largest_profile) {
        return std::nullopt;
    }
    StoredFile stored{io::read_file(file, enough).value_or(""), *age};
    if (!contains(stored.text, "\n")) {
        return enough < status.size ? read_stored(file, status.size) : std::nullopt;
    }
    return json::member(stored.observation(), "format") == profile_format
               ? std::optional(std::move(stored))
               : std::nullopt;
}

/// Keeps the newest that fit the bounds.
void prune(const std::string& folder, const std::string& prefix) {
    std::multimap<Duration, std::pair<std::string, std::size_t>> files;
    for (const auto& name : io::list_folder(folder)) {
        if (const auto status = io::link_status_of(path::join(folder, name))) {
            files.emplace(age_of(status).value_or(Duration::max()), std::pair(name, status.size));
        }
    }
    std::size_t count = 0;
    std::size_t of_command = 0;
    std::size_t total = 0;
    for (const auto& [age, entry] : files) {
        const auto& [name, size] = entry;
        const bool is_spare = name.starts_with(prefix) && ++of_command > most_of_one_command;
        const bool is_unwanted = size > largest_profile || age > profile_life || is_spare;
        total += is_unwanted ? 0 : size;
        if (is_unwanted || ++count > most_profiles || total > largest_cache) {
            io::remove_file(path::join(folder, name));
        }
    }
}

}  // namespace

std::string ProfileCache::folder() const {
    const auto cache = io::cache_folder(own_environment_);
    return cache.empty() ? "" : path::join(cache, "profiles");
}

std::string ProfileCache::prefix() const {
    return to_string(LaunchInputs::command(definition_)) + "-";
}

std::string ProfileCache::file_of(Digest identity) const {
    return folder().empty() ? "" : path::join(folder(), prefix() + to_string(identity) + ".json");
}

policy::Inputs ProfileCache::inputs() {
    return LaunchInputs(definition_, watcher_.is_watching()).all();
}

policy::Package ProfileCache::package(const std::vector<ProcessView>& tree) {
    auto package = LaunchInputs(definition_, watcher_.is_watching()).package(tree);
    if (const auto release = good_release()) {
        package.emplace(release_key, *release);
    }
    return package;
}

std::optional<Digest> ProfileCache::good_release() const {
    const auto store = ReleaseStore::open(definition_, own_environment_);
    const auto good = store ? store->load().good : std::nullopt;
    return good ? std::optional(digest_of(good->version)) : std::nullopt;
}

void ProfileCache::load(const Visit& visit) {
    const LaunchInputs launch(definition_, watcher_.is_watching());
    std::map<std::string, std::optional<Digest>> releases;
    const auto has_changed = [&](const auto& code) {
        const auto& [path, digest] = code;
        if (!releases.contains(path)) {
            releases.emplace(path, path == release_key ? good_release() : launch.release(path));
        }
        return releases.at(path).value_or(digest) != digest;
    };
    each_stored([&](Digest identity, std::string_view text, Duration age) {
        auto observation = policy::Observation::parse(text);
        if (!observation) {
            return;
        }
        if (std::ranges::any_of(observation->package, has_changed)) {
            observation->inputs[{policy::Input::Kind::code, "package"}] = {};
        }
        visit(std::move(*observation), identity, age);
    });
}

void ProfileCache::each_stored(
    const std::function<void(Digest, std::string_view, Duration)>& visit) const {
    const auto [place, start] = std::pair(folder(), prefix());
    for (const auto& name : io::list_folder(place)) {
        const auto identity = name.starts_with(start) && name.ends_with(".json")
                                  ? parse_digest(path::stem(name).substr(start.size()))
                                  : std::nullopt;
        if (const auto stored =
                identity ? read_stored(path::join(place, name), usual_observation) : std::nullopt) {
            visit(*identity, stored->observation(), stored->age);
        }
    }
}

std::string ProfileCache::sighting() const {
    const auto here = json::quote(to_string(digest_of(definition_.cwd)));
    std::map<std::pair<bool, Duration>, std::string> sightings;
    each_stored([&](Digest /*identity*/, std::string_view text, Duration age) {
        sightings.emplace(std::pair(json::member(text, "seenIn") != here, age),
                          json::member(text, "seen"));
    });
    return sightings.empty() ? "" : sightings.begin()->second;
}

std::optional<routing::Profile> ProfileCache::read(Digest identity) {
    const auto stored = read_stored(file_of(identity), largest_profile);
    const auto lines = split(stored ? std::string_view(stored->text) : "", "\n");
    if (lines.size() != 2 ||
        parse_digest(json::unquote(json::member(lines[0], "digest"))) != digest_of(lines[1])) {
        return std::nullopt;
    }
    return routing::Profile::parse(lines[1]);
}

std::string ProfileCache::save(const policy::Observation& observation,
                               const routing::Profile* profile) {
    const auto place = folder();
    if (place.empty()) {
        return "neither HOME nor XDG_CACHE_HOME is set; set one";
    }
    if (io::is_uninstalled()) {
        return "mcpvisor has been uninstalled";
    }
    const auto body = profile != nullptr ? profile->serialize() : "null";
    auto text = json::with(observation.serialize(), {"format"}, profile_format);
    text = json::with(text, {"digest"}, json::quote(to_string(digest_of(body))));
    text = json::with(text, {"seenIn"}, json::quote(to_string(digest_of(definition_.cwd))));
    if (const auto seen = lookout_.sighting(); !seen.empty()) {
        text = json::with(text, {"seen"}, seen);
    }
    text = fmt::format("{}\n{}\n", text, body);
    if (text.size() > largest_profile) {
        return "it is over " + format_size(largest_profile);
    }
    secrets::Redactor redactor = redactor_;
    redactor.learn_all(LaunchInputs(definition_, watcher_.is_watching()).secrets_in_files());
    if (profile != nullptr && redactor.knows_secret_in(body)) {
        return "its lists hold one of its secrets";
    }
    const auto unmade = io::make_folders(place);
    if (const auto error =
            unmade ? unmade : io::replace_private_file(file_of(observation.identity()), text)) {
        return fmt::format("can't write in {}: {}", place, error.message());
    }
    if (profile != nullptr && !observation.lessons.is_unstable()) {
        turns_.refund_lister();
    }
    prune(place, prefix());
    return {};
}

void ProfileCache::remove(Digest identity) {
    io::remove_file(file_of(identity));
}

}  // namespace mcpvisor::supervisor
