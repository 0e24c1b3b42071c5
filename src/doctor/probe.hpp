#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "checks.hpp"

namespace mcpvisor::doctor {

/// How a server took being started, greeted and asked for its tools.
struct Probe {
    enum class Outcome : std::uint8_t {
        answered,
        refused,  ///< the greeting got the server's own error
        failed,
    };

    Outcome outcome = Outcome::failed;
    Failure failure{"it gave no answer"};
    Strings last_words{};  ///< of a server that failed
    Strings stray{};       ///< the first few lines on stdout that were no JSON-RPC
    Duration took{};       ///< until the greeting was answered
};

/// Starts each entry under a supervisor of our own, greets it, asks for its tools and stops it.
/// It returns, or throws if a signal comes, only when every tree is dead.
std::vector<Probe> probe(const std::vector<config::Entry>& entries, const Environment& environment);

// Whether an entry may be probed, and what its answers mean: probe_findings.cpp.

/// Empty if it may be run, given what was `found` of it and what is running.
std::string why_not_probe(const Subject& subject, const Findings& found,
                          const std::vector<Socket>& sockets);

// What a strict client would refuse a result for; empty if nothing.
std::string fault_in_welcome(std::string_view result);
std::string fault_in_tools(std::string_view result);

/// `environment` is the user's.
Findings judge_probe(const Probe& probe, const config::Entry& entry,
                     const Environment& environment);

}  // namespace mcpvisor::doctor
