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
namespace {

constexpr const char* runtime_variable = "MCPVISOR_RUNTIME_DIR";

/// Not by XDG_RUNTIME_DIR or TMPDIR: clients strip those, and every caller must find one place.
std::string runtime_path(std::string_view chosen) {
    if (!chosen.empty()) {
        return std::string(chosen);
    }
    const auto per_user = fmt::format("/run/user/{}", geteuid());
    return real_disk().kind(per_user) == Disk::Kind::folder
               ? per_user + "/mcpvisor"
               : fmt::format("/tmp/mcpvisor-{}", geteuid());
}

std::string users_folder(const Environment& environment, std::string_view chooser,
                         std::string_view in_home) {
    if (const auto chosen = variable(environment, chooser); path::is_absolute(chosen)) {
        return path::resolve(chosen, "mcpvisor");
    }
    const auto home = variable(environment, "HOME");
    return path::is_absolute(home) ? path::resolve(path::join(home, in_home), "mcpvisor") : "";
}

}  // namespace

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

std::string uninstall_mark() {
    std::array<char, PATH_MAX> chosen{};
    std::size_t size = chosen.size();
    uv_os_getenv(runtime_variable, chosen.data(), &size);
    return path::join(runtime_path(chosen.data()), "uninstalled");
}

bool is_uninstalled() {
    return static_cast<bool>(link_status_of(uninstall_mark()));
}

std::string runtime_folder(const Environment& environment) {
    auto folder = runtime_path(variable(environment, runtime_variable));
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
    auto folder = users_folder(environment, "XDG_STATE_HOME", ".local/state");
    if (folder.empty()) {
        throw Error("neither HOME nor XDG_STATE_HOME is set", "set one");
    }
    return folder;
}

Strings state_folders_in_use(Environment environment) {
    Strings folders{state_folder(environment)};
    environment.erase("XDG_STATE_HOME");
    if (path::is_absolute(variable(environment, "HOME"))) {
        auto usual = state_folder(environment);
        if (status_of(usual).identity != status_of(folders.front()).identity) {
            folders.push_back(std::move(usual));
        }
    }
    return folders;
}

std::string cache_folder(const Environment& environment) {
    return users_folder(environment, "XDG_CACHE_HOME", ".cache");
}

std::string data_folder(const Environment& environment) {
    return users_folder(environment, "XDG_DATA_HOME", ".local/share");
}

}  // namespace mcpvisor::io
