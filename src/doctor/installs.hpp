#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/disk.hpp"

namespace mcpvisor::doctor {

/// A program in a folder that only a shell's start-up files put on `PATH`.
struct Install {
    std::string_view manager;
    std::string program;
};

/// Where version managers and installers have a program of that name; each one's newest first.
std::vector<Install> find_installs(std::string_view name, const Environment& environment,
                                   const Disk& disk);

}  // namespace mcpvisor::doctor
