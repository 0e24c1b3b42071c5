#include "mcpvisor/adopt/install.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>

#include "mcpvisor/app/program_trials.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::adopt {
namespace {

constexpr std::size_t largest_binary = 1024 * mib;

/// A file for this user alone, which goes with this object unless it has been renamed.
class Draft : Pinned {
public:
    /// Throws if it can't be written.
    Draft(std::string_view folder, std::string_view content)
        : path_(path::join(folder, fmt::format(".mcpvisor-draft-{}", io::own_pid()))) {
        if (const auto error = io::replace_private_file(path_, content, S_IRWXU)) {
            io::throw_failure("write in " + printable(folder), error);
        }
    }
    ~Draft() { io::remove_file(path_); }

    const std::string& path() const { return path_; }

private:
    std::string path_;
};

}  // namespace

bool is_transient(std::string_view program) {
    return std::ranges::any_of(split(path::parent(program), "/"), [](std::string_view folder) {
        return includes({"node_modules", "extensions", ".cache"}, folder);
    });
}

bool is_installed_copy(std::string_view program) {
    return program.ends_with("/mcpvisor/bin/mcpvisor");
}

std::string lasting_path(const Environment& environment) {
    const auto data = variable(environment, "XDG_DATA_HOME");
    const auto home = variable(environment, "HOME");
    if (!data.starts_with('/') && !home.starts_with('/')) {
        throw Error("neither HOME nor XDG_DATA_HOME is set, so there is no place to install in");
    }
    return path::resolve(
        data.starts_with('/') ? std::string(data) : path::join(home, ".local/share"),
        "mcpvisor/bin/mcpvisor");
}

bool has_current_copy(const Environment& environment) {
    const auto copy = lasting_path(environment);
    try {
        return is_older_version(MCPVISOR_VERSION, app::version_of(copy)) ||
               io::read_file(copy, largest_binary) ==
                   io::read_file(platform::own_program, largest_binary);
    } catch (const Error&) {
        return false;
    }
}

std::string obstacle_to_copy(const Environment& environment) {
    const Disk& disk = io::real_disk();
    std::string folder(path::parent(lasting_path(environment)));
    while (disk.kind(folder) == Disk::Kind::missing) {
        folder = std::string(path::parent(folder));
    }
    try {
        return disk.is_executable(Draft(folder, "").path())
                   ? ""
                   : printable(folder) + " is mounted noexec, where a copy of mcpvisor can't run";
    } catch (const Error& error) {
        return fmt::format("there is no place for a copy of mcpvisor ({})", error.what());
    }
}

std::string install(const Environment& environment) {
    auto target = lasting_path(environment);
    if (has_current_copy(environment)) {
        return target;
    }
    if (const auto obstacle = obstacle_to_copy(environment); !obstacle.empty()) {
        throw Error(fmt::format("{}; {}", obstacle, fix_for_copy));
    }
    const std::string folder(path::parent(target));
    const auto ours = io::read_file(platform::own_program, largest_binary);
    if (const auto error = ours ? io::make_folders(folder) : io::last_error()) {
        io::throw_failure("install " + printable(target), error);
    }
    const Draft draft(folder, *ours);
    try {
        app::version_of(draft.path());
    } catch (const Error& error) {
        throw Error(fmt::format("a copy of mcpvisor in {} {}; {}", printable(folder), error.what(),
                                fix_for_copy));
    }
    // By renaming, so that a process of the old one runs on and none starts from half a file.
    if (std::rename(draft.path().c_str(), target.c_str()) != 0) {
        io::throw_errno("install " + printable(target));
    }
    return target;
}

}  // namespace mcpvisor::adopt
