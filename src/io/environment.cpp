#include "mcpvisor/io/environment.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include <array>
#include <climits>
#include <span>

#include "file_call.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::io {

Pid own_pid() {
    return uv_os_getpid();
}

Pid parent_pid() {
    return uv_os_getppid();
}

Environment own_environment() {
    uv_env_item_t* items = nullptr;
    int count = 0;
    check(uv_os_environ(&items, &count), "read the environment");
    Environment environment;
    for (const auto& [name, value] : std::span(items, count)) {
        environment.emplace(name, value);
    }
    uv_os_free_environ(items, count);
    return environment;
}

std::string working_folder() {
    std::array<char, PATH_MAX> folder{};
    std::size_t size = folder.size();
    if (uv_cwd(folder.data(), &size) != 0) {
        throw Error("the current folder no longer exists", "change to one that does");
    }
    return {folder.data(), size};
}

InputKind standard_input_kind() {
    if (is_terminal(standard_input)) {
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
    return is_terminal(fd) && variable(environment, "NO_COLOR").empty() &&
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
    folder = path::resolve(path::is_absolute(folder) ? "/" : working_folder(), folder);

    const auto unusable = [&](std::string_view problem, std::string_view first_fix = {}) {
        return Error(fmt::format("the runtime folder {} {}", printable(folder), problem),
                     fmt::format("{}set MCPVISOR_RUNTIME_DIR to a folder of your own", first_fix));
    };
    if (const auto error = make_folders(folder)) {
        throw unusable("can't be made: " + error.message());
    }
    const auto status = status_of(folder);
    const auto unwritable = check_writable(folder);
    if (!status) {
        throw unusable("can't be made: " + unwritable.message());
    }
    if (status.kind != Disk::Kind::folder) {
        throw unusable("is not a folder");
    }
    if (!status.is_ours || !link_status_of(folder).is_ours) {
        throw unusable("belongs to another user");
    }
    if (const auto mode = status.permissions & ACCESSPERMS; mode != S_IRWXU) {
        throw unusable(fmt::format("has mode {:04o}, not 0700", mode), "run chmod 700 on it, or ");
    }
    if (unwritable) {
        throw unusable("can't be written: " + unwritable.message());
    }
    return folder;
}

std::string state_folder(const Environment& environment) {
    if (const auto state = variable(environment, "XDG_STATE_HOME"); path::is_absolute(state)) {
        return path::resolve(state, "mcpvisor");
    }
    if (const auto home = variable(environment, "HOME"); path::is_absolute(home)) {
        return path::resolve(home, ".local/state/mcpvisor");
    }
    throw Error("neither HOME nor XDG_STATE_HOME is set", "set one");
}

std::string cache_folder(const Environment& environment) {
    if (const auto cache = variable(environment, "XDG_CACHE_HOME"); path::is_absolute(cache)) {
        return path::resolve(cache, "mcpvisor");
    }
    const auto home = variable(environment, "HOME");
    return path::is_absolute(home) ? path::resolve(home, ".cache/mcpvisor") : "";
}

}  // namespace mcpvisor::io
