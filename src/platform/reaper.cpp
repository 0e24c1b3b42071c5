#include "reaper.hpp"

#include <sys/wait.h>

#include "back_end.hpp"
#include "mcpvisor/io/signal.hpp"
#include "system.hpp"

namespace mcpvisor::platform {

Reaper::Reaper(io::Loop& loop) : child_exited_(loop, io::Signal::child_exit, [this] { reap(); }) {}

void Reaper::expect(pid_t child, std::function<void(ProcessExit)> on_exit) {
    // Not sooner: a process that only connects must not adopt the daemon that it starts.
    back_end::adopt_orphans();
    expected_[child] = std::move(on_exit);
}

void Reaper::reap() {
    int status = 0;
    pid_t pid = 0;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (const auto child = expected_.extract(pid)) {
            child.mapped()(exit_from_wait_status(status));
        }
    }
}

}  // namespace mcpvisor::platform
