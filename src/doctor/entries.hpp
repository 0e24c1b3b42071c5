#pragma once

#include <optional>
#include <string>

#include "mcpvisor/base/error.hpp"
#include "sources.hpp"

namespace mcpvisor::doctor {

/// What can be told of an entry without running it. `obstacle` is why a supervisor would refuse to
/// launch it, and `environment` is the user's.
Findings judge_entry(const Subject& subject, const std::optional<Error>& obstacle,
                     const Environment& environment, const Disk& disk);

}  // namespace mcpvisor::doctor
