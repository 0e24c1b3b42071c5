#include "release_store.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <tuple>

#include "launch_inputs.hpp"
#include "mcpvisor/command/npx_folder.hpp"
#include "mcpvisor/config/target.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/lock.hpp"
#include "mcpvisor/secrets/redactor.hpp"
#include "mcpvisor/supervisor/release_folders.hpp"

namespace mcpvisor::supervisor {
namespace {

using policy::ReleaseRecord;

constexpr std::size_t largest_record = mib;
constexpr std::size_t most_records = 256;
constexpr Duration record_life = 90 * 24h;
constexpr Duration time_between_tidyings = 24h;

Duration time_since_written(const io::FileStatus& status) {
    return std::chrono::abs(std::chrono::system_clock::now() - status.modified);
}

/// It says what to run, so it must be this user's alone.
ReleaseRecord read_record(const std::string& file) {
    const auto status = io::link_status_of(file);
    const bool is_ours =
        status.kind == Disk::Kind::file && status.is_ours && !status.may_others_write;
    return ReleaseRecord::parse(is_ours ? io::read_file(file, largest_record).value_or("") : "");
}

/// Whether it is no longer for us to remove.
bool is_done_with(const std::string& folder) {
    return !io::link_status_of(folder) || !command::is_npx_folder(folder) ||
           command::keeps_files_in(folder, io::real_disk());
}

/// The folders in npm's cache that we caused for that record.
Strings own_folders_in(const std::string& file) {
    auto record = read_record(file);
    std::vector releases{record.good, record.next};
    releases.insert(releases.end(), record.older.begin(), record.older.end());
    for (const auto& release : releases) {
        if (release && release->is_own) {
            record.spent.push_back(release->folder);
        }
    }
    return std::move(record.spent);
}

/// Keeps the newest that fit the bounds.
void prune_records(const std::string& folder) {
    std::multimap<Duration, std::string> files;
    for (const auto& name : io::list_folder(folder)) {
        const auto file = path::join(folder, name);
        files.emplace(time_since_written(io::link_status_of(file)), file);
    }
    std::size_t count = 0;
    for (const auto& [age, file] : files) {
        if (++count <= most_records && age <= record_life) {
            continue;
        }
        if (std::ranges::all_of(own_folders_in(file), remove_if_unused)) {
            io::remove_file(file);
        }
    }
}

}  // namespace

bool remove_if_unused(const std::string& folder) {
    std::error_code error;
    const io::Fd held = io::open_to_read(folder, error);
    if (held && !io::try_lock_users_file(held) && !is_done_with(folder)) {
        io::remove_all(folder);
    }
    return is_done_with(folder);
}

Strings own_release_folders(const std::string& cache_folder) {
    Strings folders;
    const auto records = path::join(cache_folder, "releases");
    for (const auto& name : io::list_folder(records)) {
        for (auto& folder : own_folders_in(path::join(records, name))) {
            if (!is_done_with(folder) && !includes(folders, folder)) {
                folders.push_back(std::move(folder));
            }
        }
    }
    return folders;
}

std::optional<ReleaseStore> ReleaseStore::open(const config::Definition& definition,
                                               const Environment& own_environment) {
    if (definition.settings.keep_launcher || !command::PackageLaunch::may_be(definition.command)) {
        return std::nullopt;
    }
    const auto cache = io::cache_folder(own_environment);
    auto package = command::PackageLaunch::of(config::command_of(definition, io::real_disk()));
    if (!package || cache.empty()) {
        return std::nullopt;
    }
    auto file = path::join(path::join(cache, "releases"), to_string(package->key()) + ".json");
    return ReleaseStore(std::move(package), std::move(file),
                        digest_of(definition.name, LaunchInputs::command(definition)));
}

ReleaseRecord ReleaseStore::load() const {
    auto record = read_record(file_);
    return package_->uses_cache(record.settings) ? std::move(record).as_seen_by(entry_)
                                                 : ReleaseRecord{};
}

ReleaseRecord ReleaseStore::amend(const std::function<void(ReleaseRecord&)>& change) const {
    auto record = read_record(file_);
    change(record);
    const bool has_secret = std::ranges::any_of(record.settings, [](const auto& setting) {
        return secrets::is_credential(setting.first, setting.second);
    });
    if (!has_secret && !io::make_folders(std::string(path::parent(file_)))) {
        std::ignore = io::replace_private_file(file_, record.serialize());
    }
    return record;
}

void ReleaseStore::tidy(io::Scope scope) const {
    auto spent = read_record(file_).spent;
    const auto status = io::link_status_of(file_);
    if (!status || (spent.empty() && time_since_written(status) < time_between_tidyings)) {
        return;
    }
    amend([](ReleaseRecord& record) { std::erase_if(record.spent, is_done_with); });
    scope.offload(
        [spent = std::move(spent), folder = std::string(path::parent(file_))] {
            std::ranges::for_each(spent, remove_if_unused);
            prune_records(folder);
        },
        [] {});
}

}  // namespace mcpvisor::supervisor
