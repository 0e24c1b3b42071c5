#include "mcpvisor/adopt/install.hpp"

#include <fmt/core.h>

#include "mcpvisor/app/program_trials.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/draft.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/child.hpp"
#include "mcpvisor/platform/self.hpp"
#include "own_program.hpp"

namespace mcpvisor::adopt {
namespace {

constexpr std::size_t largest_binary = 1024 * mib;
constexpr std::size_t longest_origin = 8 * kib;
constexpr Duration longest_renewal = 10s;

constexpr const char* fix_for_copy =
    "set XDG_DATA_HOME to a folder of yours in which programs may run";

/// It names the global package's binary that the copy was made from.
std::string origin_file(const std::string& copy) {
    return copy + ".origin";
}

/// npm gives all files one time, so their birth tells two versions apart.
std::string origin_note(const std::string& binary) {
    const auto status = io::status_of(binary);
    return fmt::format("{} {} {}\n{}", status.size, status.modified.time_since_epoch().count(),
                       status.born.time_since_epoch().count(), binary);
}

/// One that doesn't run is older than any.
std::string version_or_none(const std::string& file) {
    try {
        return app::version_of(file);
    } catch (const Error&) {
        return "0";
    }
}

/// Throws if it can't be written.
void write_program(io::Draft& draft, std::string_view content) {
    draft.write(content);
    if (const auto error = draft.finish_as_program()) {
        io::throw_failure("write in " + printable(path::parent(draft.path())), error);
    }
}

void make_copy(const std::string& target, const Environment& environment) {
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
}

}  // namespace

std::string path_of_copy(const Environment& environment) {
    const auto data = io::data_folder(environment);
    if (data.empty()) {
        throw Error("neither HOME nor XDG_DATA_HOME is set, so there is no place to install in");
    }
    return path::join(path::parent(data), end_of_copys_path);
}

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
    auto copy = path_of_copy(environment);
    if (!has_current_copy(environment)) {
        make_copy(copy, environment);
    }
    if (const auto self = own_file(); is_global_package(self)) {
        std::ignore = io::replace_private_file(origin_file(copy), origin_note(self));
    }
    return copy;
}

std::string install_copy(const Environment& environment) {
    return fmt::format("Copied mcpvisor to {}, a path that lasts.\n",
                       printable(install(environment)));
}

std::string renew_copy(const Environment& environment) {
    const auto data = io::data_folder(environment);
    const auto copy = data.empty() ? "" : path_of_copy(environment);
    const auto self = own_file();
    // Under sudo, the new one would be root's, and of no use to its user.
    if (!io::status_of(copy).is_ours || self == io::real_disk().real_path(copy) ||
        io::read_file(origin_file(copy), longest_origin) == origin_note(self)) {
        return {};
    }
    try {
        const auto old = version_or_none(copy);
        if (!is_global_package(self) && !is_older_version(old, MCPVISOR_VERSION)) {
            return {};
        }
        const auto before = io::status_of(copy).identity;
        install(environment);
        return io::status_of(copy).identity == before
                   ? ""
                   : fmt::format("updated {}, which your clients run, to " MCPVISOR_VERSION
                                 "; restart them to have it in use",
                                 copy);
    } catch (const Error& error) {
        return fmt::format("your clients run an older mcpvisor, {}: {}; then run mcpvisor install",
                           copy, error.what());
    }
}

void follow_update(const Strings& argv) {
    const auto& copy = argv.front();
    // The renewal itself asks the copy for its version.
    if (!path::is_absolute(copy) || !path::ends_with(copy, end_of_copys_path) ||
        (argv.size() > 1 && argv[1] == "--version")) {
        return;
    }
    const auto note = io::read_file(origin_file(copy), longest_origin).value_or("");
    const auto origin = note.substr(note.find('\n') + 1);
    const auto status = io::status_of(origin);
    const auto news = origin_note(origin);
    if (news == note || !io::status_of(copy).is_ours ||
        !(status.is_ours || status.is_administrators)) {
        return;
    }
    const auto before = io::status_of(platform::own_program).identity;
    const auto data_home = copy.substr(0, copy.size() - end_of_copys_path.size());
    platform::run_and_capture({.program = origin,
                               .argv = {origin, "install"},
                               .cwd = {},
                               .environment = {{"XDG_DATA_HOME", data_home}}},
                              {.deadline = std::chrono::steady_clock::now() + longest_renewal});
    // Whatever came of that, it is tried once for each update.
    if (!io::replace_private_file(origin_file(copy), news) &&
        io::status_of(copy).identity != before) {
        platform::become(copy, argv);
    }
}

}  // namespace mcpvisor::adopt
