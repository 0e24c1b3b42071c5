#pragma once

#include <libproc.h>

#include <algorithm>
#include <vector>

namespace mcpvisor::platform {

inline std::vector<proc_fdinfo> descriptors_of(pid_t pid) {
    const int room = std::max(proc_pidinfo(pid, PROC_PIDLISTFDS, 0, nullptr, 0), 0);
    std::vector<proc_fdinfo> fds(room / sizeof(proc_fdinfo));
    const int size = fds.empty() ? 0 : proc_pidinfo(pid, PROC_PIDLISTFDS, 0, fds.data(), room);
    fds.resize(std::max(size, 0) / sizeof(proc_fdinfo));
    return fds;
}

}  // namespace mcpvisor::platform
