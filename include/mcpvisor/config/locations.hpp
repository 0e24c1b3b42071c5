#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/text.hpp"

namespace mcpvisor::config {

enum class Scope : std::uint8_t { user, project };

/// Where a client may keep its servers. The file need not exist.
struct Location {
    std::string_view client;
    Scope scope;
    std::string file;  ///< a clean path
};

/// The user's files, then those of the project in the clean `workspace`. No file comes twice, so
/// in the home folder one that could be either is the user's.
std::vector<Location> client_locations(const std::string& workspace,
                                       const Environment& environment);

}  // namespace mcpvisor::config
