#include "back_end.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "linux/procfs.hpp"
#include "mcpvisor/platform/file_events.hpp"
#include "mcpvisor/platform/files.hpp"
#include "system.hpp"

namespace mcpvisor::platform {

void back_end::prepare_process() {
    // SIGIO tells of a broken lease, which is how we learn whether a file is open for writing.
    std::signal(SIGIO, SIG_IGN);
}

bool back_end::adopt_orphans() {
    return prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
}

bool back_end::signal_when_orphaned(int signal) {
    return prctl(PR_SET_PDEATHSIG, signal) == 0;
}

bool back_end::close_all_on_exec() {
    return close_range(3, ~0U, CLOSE_RANGE_CLOEXEC) == 0;  // from Linux 5.11
}

back_end::SharedFile back_end::share_file(const std::string& /*place*/) {
    io::Fd file(memfd_create("hand-over", MFD_CLOEXEC));
    auto path = procfs::path(getpid(), fmt::format("fd/{}", file.get()));
    return {std::move(file), std::move(path), procfs::path(getpid(), "exe")};
}

io::Fd watch_exit(pid_t pid) {
    return io::Fd(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
}

int send_signal(const ProcessInfo& process, int signal) {
    const io::Fd pidfd = watch_exit(process.pid);
    const auto current = inspect_process(process.pid);
    if (!current || current->started != process.started) {
        return ESRCH;
    }
    // Some sandboxes forbid pidfds, and then the check above is all that we have.
    const auto status = pidfd ? syscall(SYS_pidfd_send_signal, pidfd.get(), signal, nullptr, 0)
                              : kill(process.pid, signal);
    return status == 0 ? 0 : errno;
}

Limits limits_in(const std::string& folder) {
    Limits limits{.back_end = "native", .holds_every_descendant = true};
    if (!watch_exit(getpid())) {
        limits.texts.emplace_back(
            "pidfds are refused, so a process is confirmed just before it is signalled, and a "
            "client's death is seen up to a second late");
    }
    if (const int error = EventQueue().add(folder, watch::Interest::itself).error; error != 0) {
        limits.texts.push_back("files are polled: " + EventQueue::explain(error));
    } else if (is_written_remotely(folder)) {
        limits.texts.emplace_back(
            "this folder's file system doesn't report all writes, so its files are scanned before "
            "each call");
    }
    return limits;
}

}  // namespace mcpvisor::platform
