#include "mcpvisor/supervisor/profile_cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/target.hpp"
#include "mcpvisor/config/environment.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/secret.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::supervisor {
namespace {

constexpr int profile_format = 1;
constexpr Duration profile_life = 7 * 24h;
constexpr std::size_t largest_profile = 4 * mib;
constexpr std::size_t most_profiles = 1024;
constexpr std::size_t largest_cache = 64 * mib;

std::string hex_digest(const Strings& parts) {
    Digest digest{};
    for (const auto& part : parts) {
        digest = digest_of(part, digest);
    }
    return fmt::format("{:016x}", static_cast<std::uint64_t>(digest));
}

/// Enough to tell that a value has changed, and too little to tell what it is.
Environment variable_tags(const Environment& variables, const std::string& salt) {
    Environment tags;
    for (const auto& [name, value] : variables) {
        tags[printable(name)] = hex_digest({salt, name, value}).substr(0, 4);
    }
    return tags;
}

struct StoredProfile {
    std::string header;
    std::string body;
};

/// Nothing unless it is whole, recent, of our format and this user's alone.
std::optional<StoredProfile> read_profile(const std::string& file) {
    const auto status = io::link_status_of(file);
    const bool is_private = status.is_ours && !status.may_others_write;
    const bool is_recent =
        std::chrono::abs(std::chrono::system_clock::now() - status.modified) <= profile_life;
    if (status.kind != Disk::Kind::file || !is_private || !is_recent ||
        status.size > largest_profile) {
        return std::nullopt;
    }
    const auto text = io::read_file(file, largest_profile).value_or("");
    const auto lines = split(text, "\n");
    if (lines.size() != 2 ||
        parse_integer<int>(json::member(lines[0], "format")) != profile_format ||
        json::unquote(json::member(lines[0], "digest")) != hex_digest({std::string(lines[1])})) {
        return std::nullopt;
    }
    return StoredProfile{std::string(lines[0]), std::string(lines[1])};
}

/// Keeps the newest that fit the bounds.
void prune(const std::string& folder) {
    const WallTime now = std::chrono::system_clock::now();
    std::multimap<Duration, std::pair<std::string, std::size_t>> files;
    for (const auto& name : io::list_folder(folder)) {
        const auto file = path::join(folder, name);
        if (const auto status = io::link_status_of(file)) {
            files.emplace(now - status.modified, std::pair(file, status.size));
        }
    }
    std::size_t count = 0;
    std::size_t total = 0;
    for (const auto& [age, entry] : files) {
        const auto& [file, size] = entry;
        total += size > largest_profile ? 0 : size;
        if (size > largest_profile || ++count > most_profiles || total > largest_cache ||
            age > profile_life) {
            io::remove_file(file);
        }
    }
}

std::string profile_folder(const Environment& environment) {
    const auto cache = io::cache_folder(environment);
    return cache.empty() ? "" : path::join(cache, "profiles");
}

}  // namespace

Environment ProfileCache::keyed_environment() const {
    auto variables =
        config::without_window_variables(definition_.environment(), definition_.settings.pass_env);
    if (const auto search_path = variables.find("PATH"); search_path != variables.end()) {
        Strings folders;  // fnm makes a new link for each shell
        for (const auto folder : path::split_list(search_path->second)) {
            folders.push_back(io::real_disk().real_path(path::resolve(definition_.cwd, folder)));
        }
        search_path->second = path::join_list(folders);
    }
    return variables;
}

std::string ProfileCache::prefix(bool has_environment) const {
    Strings launch = definition_.args;
    launch.insert(launch.begin(), {definition_.cwd, definition_.command});
    Strings variables;
    for (const auto& [name, value] : has_environment ? keyed_environment() : Environment{}) {
        variables.insert(variables.end(), {name, value});
    }
    return hex_digest(launch) + "-" + (has_environment ? hex_digest(variables) + "-" : "");
}

/// What stands for the code of a server whose files aren't watched: its program, and any script.
std::string ProfileCache::program_stamp() const {
    if (watcher_.is_watching()) {
        return {};
    }
    Strings files{find_program(io::real_disk(), definition_.command, definition_.cwd,
                               definition_.environment())
                      .value_or("")};
    std::ranges::copy_if(definition_.args, std::back_inserter(files), command::language_of);
    Strings stamps;
    for (const auto& file : files) {
        const auto status = io::status_of(path::resolve(definition_.cwd, file));
        const Duration time = status.modified.time_since_epoch();
        stamps.push_back(fmt::format("{} {} {}.{}", status.identity.number, status.size, time / 1s,
                                     time % 1s / 1ns));
    }
    return hex_digest(stamps);
}

Strings ProfileCache::files_with(const std::string& prefix) const {
    const auto folder = profile_folder(own_environment_);
    Strings files;
    for (const auto& name : io::list_folder(folder)) {
        if (name.starts_with(prefix) && name.ends_with(".json")) {
            files.push_back(path::join(folder, name));
        }
    }
    return files;
}

std::vector<routing::Profile> ProfileCache::load() {
    std::vector<routing::Profile> profiles;
    for (const auto& file : files_with(prefix(true))) {
        const auto stored = read_profile(file);
        if (stored && json::unquote(json::member(stored->header, "program")) == program_stamp()) {
            profiles.push_back(routing::Profile::parse(stored->body));
        }
    }
    return profiles;
}

std::string ProfileCache::why_none() {
    constexpr std::size_t most_compared = 32;
    const auto ours = keyed_environment();
    auto files = files_with(prefix(false));
    files.resize(std::min(files.size(), most_compared));
    std::optional<Strings> fewest;
    for (const auto& file : files) {
        const auto stored = read_profile(file);
        if (!stored) {
            continue;
        }
        const auto salt = json::unquote(json::member(stored->header, "salt"));
        Environment theirs;
        json::Cursor cursor(json::member(stored->header, "variables"));
        cursor.object(
            [&](std::string_view name) { theirs.emplace(name, json::unquote(cursor.value())); });
        auto names = config::differing_variables(theirs, variable_tags(ours, salt));
        if (!fewest || names.size() < fewest->size()) {
            fewest = std::move(names);
        }
    }
    if (!fewest) {
        return "it has no profile yet";
    }
    return fewest->empty() ? "its program has changed"
                           : fmt::format(
                                 "its environment differs from its profile's in {}; if it "
                                 "doesn't need that, use --drop-env",
                                 list_some(*fewest, 5));
}

std::string ProfileCache::save(const routing::Profile& profile) {
    const auto folder = profile_folder(own_environment_);
    const auto& [era, version, client, capabilities] = profile.audience;
    const auto file =
        path::join(folder, prefix(true) +
                               hex_digest({era == mcp::Era::legacy ? "legacy" : "modern", version,
                                           client, capabilities}) +
                               ".json");
    const auto body = profile.serialize();
    const auto salt = io::make_secret().substr(0, 16);
    const json::Value header{{"format", profile_format},
                             {"digest", hex_digest({body})},
                             {"program", program_stamp()},
                             {"salt", salt},
                             {"variables", variable_tags(keyed_environment(), salt)}};
    const auto text = fmt::format("{}\n{}\n", json::write(header), body);
    if (folder.empty()) {
        return "neither HOME nor XDG_CACHE_HOME is set; set one";
    }
    if (text.size() > largest_profile || redactor_.knows_secret_in(body)) {
        io::remove_file(file);
        return text.size() > largest_profile ? "it is over " + format_size(largest_profile)
                                             : "its lists hold one of its secrets";
    }
    const auto unmade = io::make_folders(folder);
    if (const auto error = unmade ? unmade : io::replace_private_file(file, text)) {
        return fmt::format("can't write in {}: {}", folder, error.message());
    }
    prune(folder);
    return {};
}

void ProfileCache::clear() {
    for (const auto& file : files_with(prefix(true))) {
        io::remove_file(file);
    }
}

}  // namespace mcpvisor::supervisor
