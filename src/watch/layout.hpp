#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "mcpvisor/base/time.hpp"
#include "mcpvisor/command/target.hpp"
#include "mcpvisor/watch/selection.hpp"

namespace mcpvisor::watch {

using command::ProjectFiles;
using command::Target;
namespace languages = command::languages;

inline constexpr command::WordList output_folders{"dist build out target .output"};

/// Where an entry lies in its project.
struct Layout {
    std::string project;  ///< the folder of its manifest, or the likeliest one if there is none
    std::string top;      ///< the folder of its code: `dist` for `dist/mcp/index.js`
    const command::Language* language = nullptr;  ///< of the project, also for a native binary
    std::vector<Rule> code{};
    std::vector<Rule> sources{};  ///< empty unless the code is a build's output
};

Layout layout_of(const Target& target, const ProjectFiles& files);

/// Nothing if the language has no such files, or the folder holds unrelated things.
std::vector<Rule> code_in(const std::string& folder, const command::Language& language,
                          const ProjectFiles& files);

/// The closest folder at or above that has one of the language's manifests; empty if none has.
std::string find_project(std::string_view folder, const command::Language& language,
                         const ProjectFiles& files);

struct DatedFile {
    std::string path{};  ///< empty if there is none
    WallTime time{};
};

WallTime time_of(const std::string& file, const ProjectFiles& files);
/// It gives up after some thousands of files.
DatedFile newest_file(const std::vector<Rule>& rules, const ProjectFiles& files);

inline bool is_own(const Target& target, const ProjectFiles& files) {
    return !target.root.empty() &&
           !files.is_installed(target.entry.empty() ? target.root : target.entry);
}

/// With the target and all that it goes on to run, but for what a missing program would.
void each_target(const Target& target, const auto& visit) {
    visit(target);
    for (const auto& inner : target.runnable ? target.inner : std::vector<Target>{}) {
        each_target(inner, visit);
    }
}

template <typename Item>
void add(std::vector<Item>& list, const Item& item) {
    if (std::ranges::count(list, item) == 0) {
        list.push_back(item);
    }
}

}  // namespace mcpvisor::watch
