#pragma once

#include <string>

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

}  // namespace mcpvisor
