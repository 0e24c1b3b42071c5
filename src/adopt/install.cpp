#include "install.hpp"

#include <fmt/core.h>

#include "mcpvisor/adopt/adopt.hpp"
#include "mcpvisor/app/program_trials.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/config/wrapper.hpp"
#include "mcpvisor/io/draft.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::adopt {
namespace {

constexpr std::size_t largest_binary = 1024 * mib;

constexpr std::string_view copy_in_data_folder = "mcpvisor/bin/mcpvisor";
constexpr const char* fix_for_copy =
    "set XDG_DATA_HOME to a folder of yours in which programs may run";

/// Whether these folders, one within the other, are on the way to `file`.
bool lies_beneath(std::string_view file, std::string_view folders) {
    return !path::after_folder(file, folders).empty();
}

/// In an editor's extension, or among a package manager's modules or caches.
bool is_transient(std::string_view program) {
    return lies_beneath(program, "node_modules") || lies_beneath(program, "extensions") ||
           lies_beneath(program, ".cache");
}

std::string path_of_copy(const Environment& environment) {
    const auto data = variable(environment, "XDG_DATA_HOME");
    const auto home = variable(environment, "HOME");
    if (!path::is_absolute(data) && !path::is_absolute(home)) {
        throw Error("neither HOME nor XDG_DATA_HOME is set, so there is no place to install in");
    }
    return path::resolve(
        path::is_absolute(data) ? std::string(data) : path::join(home, ".local/share"),
        copy_in_data_folder);
}

/// Throws if it can't be written.
void write_program(io::Draft& draft, std::string_view content) {
    draft.write(content);
    if (const auto error = draft.finish_as_program()) {
        io::throw_failure("write in " + printable(path::parent(draft.path())), error);
    }
}

/// Why a new copy could not be made or run, as far as can be told without making it.
std::optional<Failure> obstacle_to_copy(const Environment& environment) {
    const Disk& disk = io::real_disk();
    std::string folder(path::parent(path_of_copy(environment)));
    while (disk.kind(folder) == Disk::Kind::missing) {
        folder = std::string(path::parent(folder));
    }
    try {
        io::Draft draft(path::join(folder, ".mcpvisor-draft"));
        write_program(draft, "");
        if (disk.is_executable(draft.path())) {
            return std::nullopt;
        }
        return Failure{printable(folder) + " is mounted noexec, where a copy of mcpvisor can't run",
                       fix_for_copy};
    } catch (const Error& error) {
        return Failure{fmt::format("there is no place for a copy of mcpvisor ({})", error.what()),
                       fix_for_copy};
    }
}

}  // namespace

bool has_current_copy(const Environment& environment) {
    const auto copy = path_of_copy(environment);
    try {
        return is_older_version(MCPVISOR_VERSION, app::version_of(copy)) ||
               io::read_file(copy, largest_binary) ==
                   io::read_file(platform::own_program, largest_binary);
    } catch (const Error&) {
        return false;
    }
}

std::string install(const Environment& environment) {
    auto target = path_of_copy(environment);
    if (has_current_copy(environment)) {
        return target;
    }
    if (const auto obstacle = obstacle_to_copy(environment)) {
        throw Error(*obstacle);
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
        throw Error(fmt::format("a copy of mcpvisor in {} {}", printable(folder), error.what()),
                    fix_for_copy);
    }
    if (const auto error = draft.commit()) {
        io::throw_failure("install " + printable(target), error);
    }
    return target;
}

OwnProgram::OwnProgram(const std::string& config_file, const config::Context& context) {
    const Disk& disk = io::real_disk();
    const auto& environment = context.environment;
    const auto self = disk.real_path(platform::own_program);
    const auto on_path = find_program(disk, config::our_name, context.workspace, environment);
    const bool is_for_flatpak = lies_beneath(config_file, ".var/app");
    // A Flatpak has a /usr of its own.
    const auto is_out_of_reach = [&](const std::string& real) {
        return is_transient(real) ||
               (is_for_flatpak && path::is_within(real, path::resolve(path::root(real), "usr")));
    };
    is_copy = is_out_of_reach(self) || path::ends_with(self, copy_in_data_folder);
    if (!is_out_of_reach(self)) {
        // A link on PATH is better than the file that it leads to, which an upgrade may move.
        path = on_path && disk.real_path(*on_path) == self ? *on_path : self;
        return;
    }
    path = path_of_copy(environment);
    is_to_install = !has_current_copy(environment);
    obstacle = is_to_install ? obstacle_to_copy(environment) : std::nullopt;
    if (!obstacle) {
        return;
    }
    // Unlike a cache or an extension, a global npm package keeps its path through an update.
    if (lies_beneath(self, "lib/node_modules") && !is_for_flatpak) {
        path = self;
        is_to_install = false;
    } else if (on_path && !is_out_of_reach(disk.real_path(*on_path)) &&
               disk.is_executable(*on_path)) {
        path = *on_path;
        is_to_install = false;
    }
}

}  // namespace mcpvisor::adopt
