#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/config/load.hpp"

namespace mcpvisor::adopt {

inline constexpr std::string_view end_of_copys_path = "mcpvisor/bin/mcpvisor";

/// Whether these folders, one within the other, are on the way to `file`.
bool lies_beneath(std::string_view file, std::string_view folders);
/// Unlike a cache or an extension, a global npm package keeps its path through an update.
inline bool is_global_package(std::string_view program) {
    return lies_beneath(program, "lib/node_modules");
}
/// This binary, with every link resolved.
std::string own_file();

/// Where the copy is or would be. Throws if there is no home.
std::string path_of_copy(const Environment& environment);
/// Why a new copy could not be made or run, as far as can be told without making it.
std::optional<Failure> obstacle_to_copy(const Environment& environment);
/// Whether the copy runs, and is this binary or a newer one. Throws if there is no home.
bool has_current_copy(const Environment& environment);
/// Makes it, and says so.
std::string install_copy(const Environment& environment);

/// The mcpvisor that a config names by its path: this binary if that will last, or else its copy.
struct OwnProgram {
    OwnProgram(const std::string& config_file, const config::Context& context);

    std::string path;
    /// It is not the name on PATH, which may be a package manager's shim.
    bool is_copy = false;
    bool is_to_install = false;         ///< `path` is the copy's, which is missing or older
    std::optional<Failure> obstacle{};  ///< why there can be no copy, if one is called for
};

/// What the user types to run this mcpvisor, also once an npx that brought it has ended.
std::string own_command(const config::Context& context);

}  // namespace mcpvisor::adopt
