#pragma once

#include "layout.hpp"
#include "mcpvisor/watch/plan.hpp"

namespace mcpvisor::watch {

Advice advise_on(const command::Warning& warning);
/// Of an `entry` that is older than that source. Paths are given from `base` if they lie within it.
Advice advise_on(const Layout& layout, const std::string& entry, const std::string& source,
                 const std::string& base, const ProjectFiles& files);

}  // namespace mcpvisor::watch
