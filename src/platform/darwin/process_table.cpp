#include "mcpvisor/platform/process_table.hpp"

#include <fmt/core.h>
#include <libproc.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "descriptors.hpp"
#include "mcpvisor/platform/process.hpp"
#include "system.hpp"

namespace mcpvisor::platform {
namespace {

std::string pipe_name(std::uint64_t writing_end) {
    return fmt::format("pipe:[{}]", writing_end);
}

}  // namespace

void note_descriptors(pid_t pid, ListedProcess& process) {
    for (const auto [fd, type] : descriptors_of(pid)) {
        if (type == PROX_FDTYPE_PIPE) {
            pipe_fdinfo pipe{};
            proc_pidfdinfo(pid, fd, PROC_PIDFDPIPEINFO, &pipe, sizeof pipe);
            if (fd == STDIN_FILENO) {
                process.input = pipe_name(pipe.pipeinfo.pipe_peerhandle);
            } else if (pipe.pipeinfo.pipe_handle != 0) {  // each end has a handle of its own
                process.written.insert(pipe_name(pipe.pipeinfo.pipe_handle));
            }
        } else if (fd == STDIN_FILENO) {
            vnode_fdinfowithpath file{};
            proc_pidfdinfo(pid, fd, PROC_PIDFDVNODEPATHINFO, &file, sizeof file);
            process.input = type == PROX_FDTYPE_SOCKET ? "socket:[0]" : file.pvip.vip_path;
        }
    }
}

Duration age_of(const ProcessInfo& process) {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    return std::max<Duration>(now - std::chrono::microseconds(process.started), 0s);
}

bool is_ours(pid_t pid) {
    proc_bsdshortinfo info{};
    return proc_pidinfo(pid, PROC_PIDT_SHORTBSDINFO, 0, &info, sizeof info) > 0 &&
           info.pbsi_uid == geteuid();
}

/// A file that was put in its place is younger than the process.
bool is_program_replaced(pid_t pid) {
    std::array<char, PROC_PIDPATHINFO_MAXSIZE> path{};
    const auto process = inspect_process(pid);
    struct stat file{};
    const bool is_there =
        proc_pidpath(pid, path.data(), path.size()) > 0 && stat(path.data(), &file) == 0;
    return process && (!is_there || static_cast<std::uint64_t>(file.st_birthtimespec.tv_sec) >
                                        process->started / 1'000'000);
}

/// An older build can't be told.
ProgramAge compare_program(pid_t pid) {
    return is_program_replaced(pid) ? ProgramAge::replaced : ProgramAge::current;
}

}  // namespace mcpvisor::platform
