#pragma once

#include <string>

#include "mcpvisor/command/target.hpp"

// Which files an upgrade of a server would change.
namespace mcpvisor::command {

/// Where the Python that `program` belongs to may find its modules.
Strings module_folders(std::string_view program, const Command& command);

/// The module that a console script imports; empty if the file is none.
std::string module_of_stub(const std::string& file, const ProjectFiles& files);

/// What these very words run, with no launcher followed: the program, the scripts that they name,
/// and the Python module behind `-m` or a console script.
Strings code_of(const Command& command);

/// One of those with the rest that tells its release: its npm package's manifest, a module's
/// sources, and the folders that name the versions in a Python environment.
Strings release_files(const std::string& code, const ProjectFiles& files);

}  // namespace mcpvisor::command
