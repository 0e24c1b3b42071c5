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

/// They are for people, or for agents at work on the project.
inline constexpr command::WordList documents{
    "README* CHANGELOG* CONTRIBUTING* AGENTS.md CLAUDE.md"};

/// Where an entry lies in its project.
struct Layout {
    std::string project;  ///< the folder of its manifest, or the likeliest one if there is none
    std::string top;      ///< the folder of its code: `dist` for `dist/mcp/index.js`
    std::string output;   ///< the same, if a build writes all that is in it; else empty
    const command::Language* language = nullptr;  ///< of the project, also for a native binary
    std::vector<Rule> code{};
    std::vector<Rule> sources{};  ///< empty unless the code is a build's output
};

Layout layout_of(const Target& target, const ProjectFiles& files);

/// Nothing if the language has no such files, or the folder holds unrelated things.
std::vector<Rule> code_in(const std::string& folder, const command::Language& language,
                          const ProjectFiles& files);

/// For a folder that holds code and little else.
Rule prompts_in(const std::string& folder);
/// Those in a folder for them, which is at the top of this one or `at_any_depth`.
Rule prompt_folders_in(const std::string& folder, bool at_any_depth);

/// The closest folder at or above that has one of the language's manifests; empty if none has.
std::string find_project(std::string_view folder, const command::Language& language,
                         const ProjectFiles& files);

/// With its lock files, which a workspace keeps above the package. They need not exist.
Strings manifests_of(const std::string& project, const command::Language* language,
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
