#include "mcpvisor/os/self.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <malloc.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <nss.h>
#endif

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/os/fd.hpp"
#include "mcpvisor/os/files.hpp"

namespace mcpvisor::os {
namespace {

rlimit inherited_file_limit{};
pid_t parent_at_start = 0;

}  // namespace

void prepare_process() {
    parent_at_start = getppid();
    // Otherwise the next file that we open would become stdin or stdout. Writes must still
    // fail, or we would never learn that no client is there.
    for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(fd, F_GETFD) < 0 &&
            open("/dev/null", fd == STDOUT_FILENO ? O_RDONLY : O_RDWR) < 0) {
            throw_errno("open /dev/null");
        }
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    // SIGIO tells of a broken lease, which is how we learn whether a file is open for writing.
    for (const int signal : {SIGPIPE, SIGXFSZ, SIGIO}) {
        std::signal(signal, SIG_IGN);
    }
#ifdef __GLIBC__
    // Fresh pages cost a large message more than all its copies do, so the next one gets the same,
    // until `return_free_memory`.
    mallopt(M_MMAP_THRESHOLD, 32 * mib);
    mallopt(M_TRIM_THRESHOLD, 32 * mib);
#endif
    // Pid 1 gets no signal that it has no handler for, not even one that would end any other.
    if (getpid() == 1) {
        for (const int signal : {SIGTERM, SIGINT}) {
            std::signal(signal, [](int number) { _exit(128 + number); });
        }
    }
    if (getrlimit(RLIMIT_NOFILE, &inherited_file_limit) == 0) {
        const rlimit raised{inherited_file_limit.rlim_max, inherited_file_limit.rlim_max};
        setrlimit(RLIMIT_NOFILE, &raised);
    }
}

void return_free_memory() {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

void restore_file_limit() {
    if (inherited_file_limit.rlim_max != 0) {
        setrlimit(RLIMIT_NOFILE, &inherited_file_limit);
    }
}

void confine_lookups() {
#ifdef __GLIBC__
    if (const bool has_loader = getauxval(AT_BASE) != 0; !has_loader) {
        __nss_configure_lookup("hosts", "files dns");
        __nss_configure_lookup("passwd", "files");
    }
#endif
}

void detach(std::string_view name) {
    prctl(PR_SET_NAME, std::string(name).c_str());
    const pid_t child = fork();
    if (child < 0) {
        throw_errno("fork");
    }
    if (child > 0) {
        _exit(0);
    }
}

pid_t first_parent() {
    return parent_at_start;
}

Environment own_environment() {
    std::vector<std::string_view> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        entries.emplace_back(*entry);
    }
    return parse_environment(entries);
}

std::string working_folder() {
    std::array<char, PATH_MAX> folder{};
    if (getcwd(folder.data(), folder.size()) == nullptr) {
        throw Error("the current folder no longer exists; change to one that does");
    }
    return folder.data();
}

InputKind standard_input_kind() {
    if (isatty(STDIN_FILENO) != 0) {
        return InputKind::terminal;
    }
    struct stat status{};
    fstat(STDIN_FILENO, &status);
    const bool is_null = S_ISCHR(status.st_mode) && status.st_rdev == makedev(1, 3);
    const bool is_write_only = (fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY;
    return is_null || is_write_only || S_ISDIR(status.st_mode) ? InputKind::nothing
                                                               : InputKind::stream;
}

bool wants_colour(int fd, const Environment& environment) {
    return isatty(fd) != 0 && variable(environment, "NO_COLOR").empty() &&
           variable(environment, "TERM") != "dumb";
}

std::string runtime_folder(const Environment& environment) {
    // Not XDG_RUNTIME_DIR or TMPDIR: clients strip those, and every caller must find one place.
    std::string folder(variable(environment, "MCPVISOR_RUNTIME_DIR"));
    if (folder.empty()) {
        const auto per_user = fmt::format("/run/user/{}", geteuid());
        folder = real_disk().kind(per_user) == Disk::Kind::folder
                     ? per_user + "/mcpvisor"
                     : fmt::format("/tmp/mcpvisor-{}", geteuid());
    }
    folder = path::resolve(folder.starts_with('/') ? "/" : working_folder(), folder);

    const auto unusable = [&](std::string_view problem, std::string_view mend = {}) {
        return Error(fmt::format(
            "the runtime folder {} {}; {}set MCPVISOR_RUNTIME_DIR to a folder of your own",
            printable(folder), problem, mend));
    };
    struct stat link{};
    struct stat status{};
    if (!make_folders(folder) || lstat(folder.c_str(), &link) != 0 ||
        stat(folder.c_str(), &status) != 0) {
        throw unusable("can't be made: " + describe_errno(errno));
    }
    if (!S_ISDIR(status.st_mode)) {
        throw unusable("is not a folder");
    }
    if (status.st_uid != geteuid() || link.st_uid != geteuid()) {
        throw unusable("belongs to another user");
    }
    if ((status.st_mode & ACCESSPERMS) != S_IRWXU) {
        throw unusable(fmt::format("has mode {:04o}, not 0700", status.st_mode & ACCESSPERMS),
                       "run chmod 700 on it, or ");
    }
    if (access(folder.c_str(), W_OK) != 0) {
        throw unusable("can't be written: " + describe_errno(errno));
    }
    return folder;
}

std::string state_folder(const Environment& environment) {
    if (const auto state = variable(environment, "XDG_STATE_HOME"); state.starts_with('/')) {
        return path::resolve(state, "mcpvisor");
    }
    if (const auto home = variable(environment, "HOME"); home.starts_with('/')) {
        return path::resolve(home, ".local/state/mcpvisor");
    }
    throw Error("neither HOME nor XDG_STATE_HOME is set; set one");
}

}  // namespace mcpvisor::os
