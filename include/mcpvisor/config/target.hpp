#pragma once

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/target.hpp"
#include "mcpvisor/config/definition.hpp"

namespace mcpvisor::config {

/// What a definition runs, ready to be followed.
inline command::Command command_of(const Definition& definition, const Disk& disk) {
    // A server that is given a home of its own still runs on the user's disk.
    const command::ProjectFiles files(
        disk, {variable(definition.inherited, "HOME"), variable(definition.env, "HOME")});
    return {files, definition.words(), files.locate(path::top, definition.cwd),
            definition.environment()};
}

/// A server's default name, from its package or project: 1 to 64 letters, digits, `.`, `_` and
/// `-`. It never comes from an argument that could be a secret. Never throws.
std::string infer_name(const Definition& definition, const Disk& disk);

}  // namespace mcpvisor::config
