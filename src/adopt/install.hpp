#pragma once

#include <optional>
#include <string>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/config/load.hpp"

// A copy of this binary for configs to name, when it came in a package that an update will move.
namespace mcpvisor::adopt {

/// Whether the copy runs, and is this binary or a newer one. Throws if there is no home.
bool has_current_copy(const Environment& environment);

/// The mcpvisor that a config names by its path: this binary if that will last, or else its copy.
struct OwnProgram {
    OwnProgram(const std::string& config_file, const config::Context& context);

    std::string path;
    /// It is not the name on PATH, which may be a package manager's shim.
    bool is_copy = false;
    bool is_to_install = false;         ///< `path` is the copy's, which is missing or older
    std::optional<Failure> obstacle{};  ///< why there can be no copy, if one is called for
};

}  // namespace mcpvisor::adopt
