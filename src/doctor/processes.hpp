#pragma once

#include <set>
#include <string>
#include <vector>

#include "mcpvisor/platform/process_table.hpp"
#include "mcpvisor/platform/sweep.hpp"
#include "sources.hpp"

// What the table of this machine's processes shows.
namespace mcpvisor::doctor {

/// Its stdin is a terminal.
bool is_run_by_hand(const platform::ListedProcess& process);

/// The name of the MCP server that a process seems to be; empty if it seems to be none. It is one
/// if it runs an entry's command, or code that has "mcp" in its name.
std::string recognise(const platform::ListedProcess& process, const std::vector<Subject>& subjects,
                      const Disk& disk);

/// Its command line, cut short and with secrets masked.
std::string show_command(const platform::ListedProcess& process,
                         const std::vector<Subject>& subjects);

Finding judge_leftover(const platform::Leftover& leftover, const platform::ProcessTable& processes,
                       const std::vector<Subject>& subjects);

/// What look like MCP servers that no mcpvisor started, where they have lost their client or run
/// more than once. The pids in `known` are left out.
Findings judge_unsupervised(const platform::ProcessTable& processes, const std::set<int>& known,
                            const std::vector<Subject>& subjects, const Disk& disk);

Findings judge_inotify(const platform::WatchLimits& limits,
                       const platform::ProcessTable& processes);

}  // namespace mcpvisor::doctor
