#include "stores.hpp"

#include <algorithm>
#include <chrono>

#include "adopted_files.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/wildcards.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/supervisor/release_folders.hpp"

namespace mcpvisor::adopt {
namespace {

// With the drafts that a killed writer may have left.
constexpr std::string_view in_state = "logs usage failures token token.*";
constexpr std::string_view in_cache = "profiles releases turns";
constexpr std::string_view in_data = "bin/mcpvisor bin/mcpvisor.* bin/.mcpvisor-draft.*";
constexpr std::string_view of_adoptions = "adopted backups";

Strings paths_in(const Strings& folders, std::string_view patterns) {
    Strings found;
    for (const auto& folder : folders) {
        for (const auto pattern : split(patterns, " ")) {
            const auto paths = find_paths(folder, pattern, io::real_disk());
            found.insert(found.end(), paths.begin(), paths.end());
        }
    }
    return found;
}

Strings joined(std::initializer_list<Strings> lists) {
    Strings all;
    for (const auto& list : lists) {
        all.insert(all.end(), list.begin(), list.end());
    }
    return all;
}

/// Those above `folder` that were made for it, such as ~/.local: as we make them, and in the same
/// moment.
Strings parents_made_for(std::string folder, const std::string& home) {
    Strings parents;
    for (auto child = io::link_status_of(folder); child && !path::is_root(folder);) {
        folder = path::parent(folder);
        const auto parent = io::link_status_of(folder);
        if (folder == home || !parent.is_private ||
            std::chrono::abs(child.born - parent.born) > 1s) {
            break;
        }
        parents.push_back(folder);
        child = parent;
    }
    return parents;
}

}  // namespace

Stores::Stores(const Environment& environment) : home_(path::clean(variable(environment, "HOME"))) {
    const Environment bare{{"HOME", std::string(variable(environment, "HOME"))}};
    for (const auto* each : {&environment, path::is_root(home_) ? &environment : &bare}) {
        for (const auto& [folders, folder] : {std::pair{&state_, io::state_folder(*each)},
                                              {&cache_, io::cache_folder(*each)},
                                              {&data_, io::data_folder(*each)}}) {
            if (!folder.empty() && !includes(*folders, folder)) {
                folders->push_back(folder);
            }
        }
    }
    for (const auto& cache : cache_) {
        releases_ = joined({releases_, supervisor::own_release_folders(cache)});
    }
}

Strings Stores::everyday() const {
    return joined({paths_in(cache_, in_cache), paths_in(state_, in_state)});
}

Strings Stores::copies() const {
    return paths_in(data_, in_data);
}

Strings Stores::list() const {
    return joined({releases_, everyday(), copies(), paths_in(state_, of_adoptions)});
}

void Stores::remove(const Strings& stuck, bool keeps_copy) const {
    Strings folders = joined({paths_in(data_, "bin hooks"), state_, cache_, data_});
    for (const auto& folder : joined({state_, cache_, data_})) {
        folders = joined({folders, parents_made_for(folder, home_)});
    }
    std::ranges::for_each(releases_, supervisor::remove_if_unused);
    std::ranges::for_each(joined({everyday(), keeps_copy ? Strings{} : copies()}), io::remove_all);
    for (const auto& state : state_) {
        const AdoptedFiles record(state);
        for (const auto& file : joined({record.list(), Backups::files_in(state)})) {
            if (!includes(stuck, file)) {
                Backups(state, file).remove();
                record.remove(file);
            }
        }
        if (record.list().empty() && Backups::files_in(state).empty()) {
            std::ranges::for_each(paths_in({state}, of_adoptions), io::remove_all);
        }
    }
    std::ranges::sort(folders, std::greater{});  // so each comes before its parent
    std::ranges::for_each(folders, io::remove_folder);
}

Strings Stores::left() const {
    auto found = paths_in(joined({state_, cache_, data_}), "* .*");
    std::ranges::copy_if(releases_, std::back_inserter(found), [](const std::string& folder) {
        return static_cast<bool>(io::status_of(folder));
    });
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    return found;
}

}  // namespace mcpvisor::adopt
