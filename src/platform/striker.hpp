#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "lifeline.hpp"
#include "mcpvisor/platform/kill_policy.hpp"

namespace mcpvisor::platform::keeper {

/// Which signal a keeper sends to which process of its tree, and when.
class Striker {
public:
    Striker(const KillPolicy& policy, Lifeline& lifeline) : policy_(policy), lifeline_(lifeline) {}

    /// Until it is told to terminate or kill.
    bool is_idle() const { return mode_ == Mode::idle; }

    /// With SIGTERM, and from `kill_at` on with SIGKILL.
    void terminate(Instant kill_at = never);
    void kill() { mode_ = Mode::killing; }
    /// Starts over with SIGTERM, for processes that have been spared so far.
    void begin_again(Instant kill_at);

    /// One round. `victims` has parents first.
    void strike(const std::vector<ProcessInfo>& victims, Instant now);
    void forget(pid_t reaped) { struck_.erase(reaped); }

private:
    enum class Mode : std::uint8_t { idle, terminating, killing };

    void hit(const ProcessInfo& victim);

    const KillPolicy& policy_;
    Lifeline& lifeline_;
    Mode mode_ = Mode::idle;
    Instant kill_at_ = never;
    std::set<pid_t> struck_;
    bool has_struck_ = false;
};

}  // namespace mcpvisor::platform::keeper
