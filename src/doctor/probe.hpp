#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "checks.hpp"
#include "mcpvisor/mcp/method.hpp"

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
    mcp::Era era{};
    Strings tools{};
    Findings flaws{};    ///< in its answers, which the probe could read nonetheless
    Strings breaches{};  ///< of JSON-RPC, that our supervisor has warned of
    std::optional<Duration> outlived_input{};  ///< by this long, until it was signalled
};

/// Starts each entry under a supervisor of our own, greets it, asks for its tools and stops it.
/// It returns, or dies of a signal that comes, only when every tree is dead. `era` may be unknown.
std::vector<Probe> probe(const std::vector<config::Entry>& entries, mcp::Era era,
                         const Environment& environment);

// Whether an entry may be probed, and what its answers mean: probe_findings.cpp.

/// Empty if it may be run, given what was `found` of it and what is running.
std::string why_not_probe(const Subject& subject, const Findings& found,
                          const std::vector<Socket>& sockets);

// What a strict client would refuse a result for; empty if nothing.
std::string fault_in_welcome(std::string_view result, mcp::Era era);
std::string fault_in_tools(std::string_view result);

// What the protocol forbids in them, or a real client refuses: tool_findings.cpp.

/// A whole message, with the result of a greeting or a page of tools.
Findings judge_answer(std::string_view answer, mcp::Method method);
Findings judge_tools(const Strings& tools, mcp::Era era);

/// `environment` is the user's.
Findings judge_probe(const Probe& probe, const config::Entry& entry,
                     const Environment& environment);

}  // namespace mcpvisor::doctor
