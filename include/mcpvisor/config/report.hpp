#pragma once

#include <string>

#include "mcpvisor/config/load.hpp"

// Both reports end in a newline, and mask secrets unless told to `reveal` them.
namespace mcpvisor::config {

/// An object of `servers`, `skipped`, `problems` and `warnings`. A bad entry is in `problems` only.
std::string report_json(const Config& config, bool reveal);

/// The same for a person.
std::string report_text(const Config& config, bool reveal);

}  // namespace mcpvisor::config
