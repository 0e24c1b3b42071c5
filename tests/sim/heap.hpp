#pragma once

#include <cstddef>

namespace mcpvisor::sim {

/// How many blocks `operator delete` has been given so far.
std::size_t blocks_freed();

/// Empties an optional or a pointer, and counts what that frees. So a table that nobody has told
/// the simulation of is weighed too.
template <typename Owner>
std::size_t blocks_held_by(Owner& owner) {
    const auto before = blocks_freed();
    owner.reset();
    return blocks_freed() - before;
}

}  // namespace mcpvisor::sim
