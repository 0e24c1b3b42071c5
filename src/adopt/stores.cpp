#include "stores.hpp"

#include <algorithm>
#include <chrono>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/wildcards.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/supervisor/release_folders.hpp"

namespace mcpvisor::adopt {
namespace {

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

/// As a killed writer leaves one.
bool is_draft(std::string_view file) {
    const auto ending = path::extension(file);
    return ending.size() == 9 && parse_integer<std::uint32_t>(ending.substr(1), 16);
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

Stores::Stores(const Environment& environment)
    : records_(AdoptedFiles::all(environment)), home_(path::clean(variable(environment, "HOME"))) {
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

Strings Stores::Files::find() const {
    Strings found;
    for (const auto& name : io::list_folder(folder)) {
        const auto target = is_draft(name) ? path::stem(name) : name;
        if (std::ranges::any_of(split(patterns, " "),
                                [&](auto pattern) { return matches_wildcards(pattern, target); })) {
            found.push_back(path::join(folder, name));
        }
    }
    return found;
}

std::vector<Stores::Files> Stores::files(bool keeps_copy) const {
    std::vector<Files> all;
    for (const auto& cache : cache_) {
        for (const auto* name : {"profiles", "releases", "turns"}) {
            all.push_back({path::join(cache, name), "*", true});
        }
    }
    for (const auto& state : state_) {
        all.push_back({path::join(state, "logs"),
                       "*-????????.log *-????????.log.1 *-????????.log.history", true});
        all.push_back({path::join(state, "usage"), "[0-9]*-*-*.v[0-9]*", true});
        all.push_back({path::join(state, "failures"), "*-????????.json", true});
        all.push_back({state, "token", false});
    }
    for (const auto& data : data_) {
        all.push_back({path::join(data, "bin"),
                       keeps_copy ? ".mcpvisor-draft" : ".mcpvisor-draft mcpvisor mcpvisor.origin",
                       false});
    }
    return all;
}

Strings Stores::list(bool keeps_copy) const {
    auto paths = releases_;
    for (const auto& each : files(keeps_copy)) {
        const auto found = each.find();
        paths =
            joined({paths, each.is_ours_alone && !found.empty() ? Strings{each.folder} : found});
    }
    return joined({paths, paths_in(state_, "adopted backups")});
}

void Stores::remove(const Strings& stuck, bool keeps_copy) const {
    Strings folders = joined({state_, cache_, data_, paths_in(data_, "hooks")});
    for (const auto& folder : joined({state_, cache_, data_})) {
        folders = joined({folders, parents_made_for(folder, home_)});
    }
    std::ranges::for_each(releases_, supervisor::remove_if_unused);
    for (const auto& file : paths_in(data_, "hooks/claude-code*")) {
        if (is_draft(file)) {
            io::remove_file(file);
        }
    }
    for (const auto& each : files(keeps_copy)) {
        std::ranges::for_each(each.find(), io::remove_all);
        folders.push_back(each.folder);
    }
    for (const auto& record : records_) {
        record.clear(stuck);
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
