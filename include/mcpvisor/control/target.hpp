#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace mcpvisor::control {

/// A row of `status`, as far as naming it goes.
struct Listing {
    std::string id;
    std::string name;
    std::string workspace;
};

/// The rows that a caller in `folder` means by `target`. An id means one. A name means all that
/// have it in the nearest workspace around the caller, else in the only workspace that has it.
/// Throws an `Error` that suggests a name, or lists the ids to choose from.
std::vector<std::size_t> choose(std::span<const Listing> listings, const std::string& target,
                                const std::string& folder);

}  // namespace mcpvisor::control
