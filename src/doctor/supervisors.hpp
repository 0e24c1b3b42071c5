#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/doctor/report.hpp"
#include "mcpvisor/platform/process_table.hpp"

// What the running supervisors say of themselves.
namespace mcpvisor::doctor {

/// A socket in the runtime folder, and whoever listens there.
struct Socket {
    enum class State : std::uint8_t { stale, silent, answering };

    std::string path;
    bool is_daemons = false;
    State state = State::stale;
    int pid = 0;
    std::string status{};  ///< its answer to `status`
    platform::ProgramAge program = platform::ProgramAge::current;
    std::optional<Failure> refusal{};  ///< the error that it gave instead
};

Findings judge_socket(const Socket& socket, std::string_view own_version);

}  // namespace mcpvisor::doctor
