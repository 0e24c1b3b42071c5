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
    Strings words = definition.args;
    words.insert(words.begin(), definition.command);
    return {files, words, files.locate(path::top, definition.cwd), definition.environment()};
}

}  // namespace mcpvisor::config
