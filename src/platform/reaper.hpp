#pragma once

#include <sys/wait.h>

#include <functional>
#include <map>

#include "back_end.hpp"
#include "mcpvisor/io/signal.hpp"
#include "system.hpp"

namespace mcpvisor::platform {

/// Has a killed keeper's tree fall to us, where it can, and reaps every child, whether we started
/// it or adopted it.
class Reaper : Pinned {
public:
    explicit Reaper(io::Loop& loop)
        : child_exited_(loop, io::Signal::child_exit, [this] { reap(); }) {}

    void expect(pid_t child, std::function<void(ProcessExit)> on_exit) {
        // Not sooner: a process that only connects must not adopt the daemon that it starts.
        back_end::adopt_orphans();
        expected_[child] = std::move(on_exit);
    }

    bool is_expected(pid_t child) const { return expected_.contains(child); }

    /// What trees that have gone left running on purpose. It is ours now, but no other tree's.
    Processes spared;

private:
    void reap() {
        int status = 0;
        pid_t pid = 0;
        while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
            if (const auto child = expected_.extract(pid)) {
                child.mapped()(exit_from_wait_status(status));
            }
        }
    }

    std::map<pid_t, std::function<void(ProcessExit)>> expected_;
    io::SignalHandler child_exited_;
};

}  // namespace mcpvisor::platform
