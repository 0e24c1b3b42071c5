#pragma once

#include <string>

namespace mcpvisor::cli {

/// `status --watch`, of that name or id, or else of all. It returns when the user leaves.
void watch_status(std::string target);

}  // namespace mcpvisor::cli
