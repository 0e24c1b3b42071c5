#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client_file.hpp"
#include "mcpvisor/adopt/reach.hpp"
#include "mcpvisor/config/locations.hpp"

// Finding every config that concerns this user, and what keeps its servers from being supervised.
namespace mcpvisor::adopt {

/// Of the file that a link leads to. False also if there is no git to ask.
bool is_tracked_by_git(const std::string& file, const Environment& environment);

struct FoundFile : config::Location {
    bool is_here = false;      ///< a client in this folder would read it
    bool was_adopted = false;  ///< and not undone since
    bool is_gone = false;      ///< it was adopted, and has been moved or deleted
    std::vector<ClientEntry> entries{};
    std::string problem{};  ///< why it has none

    bool has_adopted_entry() const;
};

/// Those of this user and folder, then those that were adopted, then those of the other projects
/// that Claude Code has been used in. None comes twice, even through a link.
std::vector<FoundFile> find_files(const config::Context& context);

/// For the entries of `files`, and for the plugins.
Reach reach_of(const std::vector<FoundFile>& files, const config::Context& context);

}  // namespace mcpvisor::adopt
