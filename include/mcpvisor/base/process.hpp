#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/time.hpp"

namespace mcpvisor {

/// How a process ended.
struct ProcessExit {
    int code = 0;
    int signal = 0;                  ///< that killed it, or 0
    std::string_view signal_name{};  ///< empty if it has none
    /// Its keeper was signalled too, as by a client that ends all its descendants.
    bool was_tree_signalled = false;

    bool succeeded() const { return code == 0 && signal == 0; }
    std::string describe() const {
        if (signal == 0) {
            return "exited with status " + std::to_string(code);
        }
        return "was killed by " + (signal_name.empty() ? "signal " + std::to_string(signal)
                                                       : std::string(signal_name));
    }
};

/// One process of a tree, and what it has used so far.
struct ProcessUse {
    Pid pid = 0;
    std::uint64_t started = 0;  ///< with the pid, it names a process for good
    Duration age{};
    Duration cpu{};  ///< with that of the children that it has reaped
};

/// What one process of a tree runs.
struct ProcessView {
    Strings words;
    std::string cwd{};
    Environment environment{};
    WallTime forked{};
    Pid pid = 0;
    Pid parent = 0;
    std::uint64_t input = 0;  ///< the same for those that share a pipe as their stdin
};

}  // namespace mcpvisor
