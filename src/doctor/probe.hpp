#pragma once

#include <vector>

#include "probe_findings.hpp"

namespace mcpvisor::doctor {

/// Starts each entry under a supervisor of our own, greets it, asks for its tools and stops it.
/// It returns, or throws if a signal comes, only when every tree is dead.
std::vector<Probe> probe(const std::vector<config::Entry>& entries, const Environment& environment);

}  // namespace mcpvisor::doctor
