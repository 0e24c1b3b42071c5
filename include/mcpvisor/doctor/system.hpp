#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "mcpvisor/doctor/processes.hpp"

namespace mcpvisor::doctor {

struct InotifyLimits {
    struct Limit {
        std::size_t most = 0;     ///< 0 if it isn't known
        bool is_reached = false;  ///< we asked for one more, and were refused
    };

    Limit instances;
    Limit watches;
};

Findings judge_inotify(const InotifyLimits& limits, const Census& census);

/// A socket in the runtime folder, and whoever listens there.
struct Socket {
    enum class State : std::uint8_t { stale, silent, answering };
    /// The file that a supervisor runs, beside the one that we do.
    enum class Program : std::uint8_t { current, older, replaced };

    std::string path;
    bool is_daemons = false;
    State state = State::stale;
    int pid = 0;
    std::string status{};  ///< its answer to `status`
    Program program = Program::current;
    std::string refusal{};  ///< the error that it gave instead
};

Findings judge_socket(const Socket& socket, std::string_view own_version);

}  // namespace mcpvisor::doctor
