#pragma once

#include <string>

#include "mcpvisor/config/load.hpp"

namespace mcpvisor::adopt {

/// The mcpvisor that a config names by its path: this binary if that will last, or else its copy.
struct OwnProgram {
    OwnProgram(const std::string& config_file, const config::Context& context);

    std::string path;
    /// It is not the name on PATH, which may be a package manager's shim.
    bool is_copy = false;
    bool is_to_install = false;  ///< `path` is the copy's, which is missing or older
    std::string obstacle{};      ///< why there can be no copy, if one is called for
};

}  // namespace mcpvisor::adopt
