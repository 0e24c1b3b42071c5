#pragma once

#include <optional>
#include <string>

#include "mcpvisor/command/target.hpp"

namespace mcpvisor::command {

/// What npm makes of the folder that it is run in.
struct NpmProject {
    /// Nothing if npm may see it otherwise than we do, as it does a workspace's member.
    static std::optional<NpmProject> around(const std::string& cwd, const ProjectFiles& files);

    std::string prefix{};
    Environment variables{};  ///< that it derives from the folder
    Strings bin_folders{};    ///< that it puts on `PATH`
};

/// The commands that a package declares, with their scripts. Nothing if that isn't plain.
std::optional<Environment> commands_of(const document::Field& package);

}  // namespace mcpvisor::command
