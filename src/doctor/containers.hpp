#pragma once

#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/doctor/finding.hpp"

namespace mcpvisor::doctor {

/// Of an entry that runs a container, also behind `sudo`, `env` or `sh -c`.
Findings judge_container(const config::Definition& definition);

}  // namespace mcpvisor::doctor
