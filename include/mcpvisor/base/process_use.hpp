#pragma once

#include <cstdint>

#include "mcpvisor/base/time.hpp"

namespace mcpvisor {

/// One process of a tree, and what it has used so far.
struct ProcessUse {
    int pid = 0;
    std::uint64_t started = 0;  ///< with the pid, it names a process for good
    Duration age{};
    Duration cpu{};  ///< with that of the children that it has reaped
};

}  // namespace mcpvisor
