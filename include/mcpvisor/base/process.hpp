#pragma once

#include <cstdint>
#include <string>

#include "mcpvisor/base/time.hpp"

namespace mcpvisor {

/// How a process ended.
struct ProcessExit {
    int code = 0;
    std::string signal{};  ///< the name of the one that killed it
    /// Its keeper was signalled too, as by a client that ends all its descendants.
    bool was_tree_signalled = false;

    bool succeeded() const { return code == 0 && signal.empty(); }
    std::string describe() const {
        return signal.empty() ? "exited with status " + std::to_string(code)
                              : "was killed by " + signal;
    }
};

/// One process of a tree, and what it has used so far.
struct ProcessUse {
    int pid = 0;
    std::uint64_t started = 0;  ///< with the pid, it names a process for good
    Duration age{};
    Duration cpu{};  ///< with that of the children that it has reaped
};

}  // namespace mcpvisor
