#pragma once

#include <vector>

#include "mcpvisor/base/disk.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/watch/selection.hpp"

namespace mcpvisor::watch {

/// The user's own code behind a command. Paths have their links resolved.
struct Inference {
    /// The local program or entry script. While one is missing the server isn't started, so one
    /// that doesn't exist yet is listed only if the command can't work without it.
    Strings entries;
    /// What to watch if the user named nothing.
    std::vector<Rule> rules;
};

/// Never throws: what can't be read or understood yields nothing.
Inference infer(const config::Definition& definition, const Disk& disk);

}  // namespace mcpvisor::watch
