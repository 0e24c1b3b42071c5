#include "mcpvisor/os/git.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/os/fd.hpp"
#include "mcpvisor/os/files.hpp"
#include "mcpvisor/os/spawn.hpp"

namespace mcpvisor::os {

bool is_tracked_by_git(const std::string& file, const Environment& environment) {
    const auto git = find_program(real_disk(), "git", "/", environment);
    const Fd nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
    if (!git || !nothing) {
        return false;
    }
    // A repository's own config could otherwise name a program for git to run.
    const auto child =
        spawn({.program = *git,
               .argv = {"git", "-c", "core.fsmonitor=", "--literal-pathspecs", "ls-files",
                        "--error-unmatch", "--", std::string(path::name(file))},
               .cwd = std::string(path::parent(file)),
               .environment = environment},
              {.standard = {nothing.get(), nothing.get(), nothing.get()}, .dies_with_us = true});
    int status = -1;
    return child.pid > 0 && waitpid(child.pid, &status, 0) == child.pid && status == 0;
}

}  // namespace mcpvisor::os
