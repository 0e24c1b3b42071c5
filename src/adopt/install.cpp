#include "mcpvisor/adopt/install.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/app/program_trials.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/draft.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::adopt {
namespace {

constexpr std::size_t largest_binary = 1024 * mib;

/// Throws if it can't be written.
void write_program(io::Draft& draft, std::string_view content) {
    draft.write(content);
    if (const auto error = draft.finish_as_program()) {
        io::throw_failure("write in " + printable(path::parent(draft.path())), error);
    }
}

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
        io::Draft draft(path::join(folder, ".mcpvisor-draft"));
        write_program(draft, "");
        return disk.is_executable(draft.path())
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
    std::error_code unread;
    const auto ours = io::read_file(platform::own_program, largest_binary, unread);
    if (const auto error = ours ? io::make_folders(folder) : unread) {
        io::throw_failure("install " + printable(target), error);
    }
    // By a draft, so that a process of the old one runs on and none starts from half a file.
    io::Draft draft(target);
    write_program(draft, ours.value());
    try {
        app::version_of(draft.path());
    } catch (const Error& error) {
        throw Error(fmt::format("a copy of mcpvisor in {} {}; {}", printable(folder), error.what(),
                                fix_for_copy));
    }
    if (const auto error = draft.commit()) {
        io::throw_failure("install " + printable(target), error);
    }
    return target;
}

}  // namespace mcpvisor::adopt
