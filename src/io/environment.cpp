#include "mcpvisor/io/environment.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include <array>
#include <climits>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/files.hpp"

// NOLINTNEXTLINE(readability-redundant-declaration): POSIX has it in no header.
extern char** environ;

namespace mcpvisor::io {

Pid own_pid() {
    return uv_os_getpid();
}

Pid parent_pid() {
    return uv_os_getppid();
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
    struct stat null{};
    const bool is_null =
        S_ISCHR(status.st_mode) && stat("/dev/null", &null) == 0 && status.st_rdev == null.st_rdev;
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
    if (const auto error = make_folders(folder)) {
        throw unusable("can't be made: " + error.message());
    }
    if (lstat(folder.c_str(), &link) != 0 || stat(folder.c_str(), &status) != 0) {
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

std::string cache_folder(const Environment& environment) {
    if (const auto cache = variable(environment, "XDG_CACHE_HOME"); cache.starts_with('/')) {
        return path::resolve(cache, "mcpvisor");
    }
    const auto home = variable(environment, "HOME");
    return home.starts_with('/') ? path::resolve(home, ".cache/mcpvisor") : "";
}

}  // namespace mcpvisor::io
