#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "mcpvisor/platform/process_table.hpp"
#include "mcpvisor/platform/sweep.hpp"
#include "sources.hpp"

namespace mcpvisor::doctor {

Finding judge_leftover(const platform::Leftover& leftover, const platform::ProcessTable& processes,
                       const std::vector<Subject>& subjects);

/// What look like MCP servers that no mcpvisor started, where they have lost their client or run
/// more than once. The pids in `known` are left out.
Findings judge_strangers(const platform::ProcessTable& processes, const std::set<int>& known,
                         const std::vector<Subject>& subjects, const Disk& disk);

}  // namespace mcpvisor::doctor
