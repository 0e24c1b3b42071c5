#pragma once

#include <string>
#include <vector>

#include "doctor/processes.hpp"

// What can be made of a command line that we didn't write.
namespace mcpvisor::doctor {

/// The name of the MCP server that a process seems to be; empty if it seems to be none. It is one
/// if it runs an entry's command, or code that has "mcp" in its name.
std::string recognise(const platform::Process& process, const std::vector<Subject>& subjects,
                      const Disk& disk);

/// Its command line, cut short and with secrets masked.
std::string show_command(const platform::Process& process, const std::vector<Subject>& subjects);

}  // namespace mcpvisor::doctor
