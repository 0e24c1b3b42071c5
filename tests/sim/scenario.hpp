#pragma once

#include <cstdint>

namespace mcpvisor::sim {

/// Plays the story that `seed` tells. Throws a `Violation` at the first check that fails.
void play(std::uint64_t seed, bool traces);

}  // namespace mcpvisor::sim
