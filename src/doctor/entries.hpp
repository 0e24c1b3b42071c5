#pragma once

#include <optional>
#include <string>

#include "mcpvisor/base/error.hpp"
#include "system.hpp"

namespace mcpvisor::doctor {

/// What can be told of an entry without running it. `obstacle` is why a supervisor would refuse to
/// launch it, and `environment` is the user's.
Findings judge_entry(const Subject& subject, const std::optional<Error>& obstacle,
                     const Environment& environment, const Disk& disk);

/// Empty if it may be run, given what was `found` of it and what is running.
std::string why_not_probe(const Subject& subject, const Findings& found,
                          const std::vector<Socket>& sockets);

/// How a server took being started, greeted and asked for its tools.
struct Probe {
    enum class Outcome : std::uint8_t {
        answered,
        refused,  ///< the greeting got the server's own error
        failed,
    };

    Outcome outcome = Outcome::failed;
    std::string failure{};  ///< the cause on its first line, then the server's last words
    Strings stray{};        ///< the first few lines on stdout that were no JSON-RPC
    Duration took{};        ///< until the greeting was answered
};

// What a strict client would refuse a result for; empty if nothing.
std::string fault_in_welcome(std::string_view result);
std::string fault_in_tools(std::string_view result);

/// `environment` is the user's.
Findings judge_probe(const Probe& probe, const config::Entry& entry,
                     const Environment& environment);

}  // namespace mcpvisor::doctor
