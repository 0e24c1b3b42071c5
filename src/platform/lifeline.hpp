#pragma once

#include <array>
#include <cstdint>

// What a supervisor and a keeper say to each other. Each is written whole, and all that a tree can
// cause fits in a socket's buffer.
namespace mcpvisor::platform::keeper {

/// In the keeper's environment: its tree's `Containers`.
inline constexpr const char* containers_variable = "MCPVISOR_CONTAINERS";

enum class Order : char { expect_no_successor = 'N', terminate = 'T', kill = 'K' };

struct Report {
    enum class Kind : std::uint8_t {
        started,
        spawn_failed,
        exited,
        exited_with_tree,  ///< by itself, after the keeper was signalled
        killed_escapee,
        cannot_signal,
        stopping_containers,
        stopped_containers,
        spared_helper,
        released,  ///< its last: nothing is left that the supervisor need wait for
    };

    Kind kind{};
    int value = 0;  ///< a pid, an `errno` value, a wait status or a `Containers::Outcome`
    std::array<char, 16> name{};
};

}  // namespace mcpvisor::platform::keeper
