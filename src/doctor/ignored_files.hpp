#pragma once

#include <vector>

#include "mcpvisor/config/load.hpp"
#include "report.hpp"

namespace mcpvisor::doctor {

/// Servers in a file that their client doesn't read for them: in one of those `named` or, if none
/// is, in any of the user's and the workspace's. One that the client has from another of the
/// `entries` is no loss.
Findings judge_ignored_files(const Strings& named, const std::vector<config::Entry>& entries,
                             const config::Context& context, const Disk& disk);

}  // namespace mcpvisor::doctor
