#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <vector>

#include "mcpvisor/base/process_exit.hpp"
#include "mcpvisor/io/loop.hpp"
#include "mcpvisor/io/signal.hpp"
#include "mcpvisor/platform/process.hpp"

namespace mcpvisor::platform {

/// Has a killed keeper's tree fall to us, where it can, and reaps every child, whether we started
/// it or adopted it.
class Reaper : Pinned {
public:
    explicit Reaper(io::Loop& loop);

    void expect(pid_t child, std::function<void(ProcessExit)> on_exit);
    bool is_expected(pid_t child) const { return expected_.contains(child); }

    /// What trees that have gone left running on purpose. It is ours now, but no other tree's.
    std::vector<ProcessInfo> spared;

private:
    void reap();

    std::map<pid_t, std::function<void(ProcessExit)>> expected_;
    io::SignalHandler child_exited_;
};

}  // namespace mcpvisor::platform
