#pragma once

#include <vector>

#include "processes.hpp"
#include "supervisors.hpp"

// What is amiss between the entries and the sessions that clients have started from them.
namespace mcpvisor::doctor {

/// Each `run` or `connect` that was launched from an adopted entry which has since been edited.
/// `named` and `context` are as for `read_sources`.
Findings judge_edited_entries(const std::vector<Socket>& sockets,
                              const platform::ProcessTable& processes, const Strings& named,
                              const config::Context& context, const Disk& disk);

}  // namespace mcpvisor::doctor
