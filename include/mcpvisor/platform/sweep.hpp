#pragma once

#include <string>
#include <vector>

#include "mcpvisor/base/event.hpp"
#include "mcpvisor/base/id.hpp"

// What is left when a supervisor and a keeper are killed together, and how it is found again.
namespace mcpvisor::platform {

/// Waits for the keepers of dead supervisors, kills what killed keepers left, and tells of it.
/// It blocks, for a few seconds at most, and only when there is something to do. A container that
/// takes longer to stop is left to a new keeper.
std::vector<Event> sweep(const std::string& runtime_folder);

/// A tree of this runtime folder whose supervisor is dead.
struct Leftover {
    std::string record;
    std::vector<Pid> pids;
    bool has_keeper = false;
};

/// What a sweep would find, left as it is.
std::vector<Leftover> list_leftovers(const std::string& runtime_folder);

}  // namespace mcpvisor::platform
