#include "mcpvisor/base/disk.hpp"

#include "mcpvisor/base/path.hpp"

namespace mcpvisor {
namespace {

constexpr std::string_view default_search_path = "/usr/local/bin:/usr/bin:/bin";

}  // namespace

std::optional<std::string> find_program(const Disk& disk, const std::string& command,
                                        const std::string& folder, const Environment& environment) {
    if (path::has_folder(command)) {
        return path::resolve(folder, command);
    }
    std::optional<std::string> not_executable;
    for (const auto place : path::split_list(search_path(environment))) {
        auto candidate = path::join(path::resolve(folder, place), command);
        if (disk.kind(candidate) != Disk::Kind::file) {
            continue;
        }
        if (disk.is_executable(candidate)) {
            return candidate;
        }
        not_executable = not_executable.value_or(candidate);
    }
    return not_executable;
}

std::string_view search_path(const Environment& environment) {
    return environment.contains("PATH") ? variable(environment, "PATH") : default_search_path;
}

}  // namespace mcpvisor
