#pragma once

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <set>
#include <utility>

#include "lifeline.hpp"
#include "mcpvisor/platform/kill_policy.hpp"
#include "system.hpp"

namespace mcpvisor::platform::keeper {

/// Which signal a keeper sends to which process of its tree, and when.
class Striker {
public:
    Striker(const KillPolicy& policy, Lifeline& lifeline) : policy_(policy), lifeline_(lifeline) {}

    /// Until it is told to terminate or kill.
    bool is_idle() const { return mode_ == Mode::idle; }

    /// With SIGTERM, and from `kill_at` on with SIGKILL.
    void terminate(Instant kill_at = never) {
        mode_ = std::max(mode_, Mode::terminating);
        kill_at_ = std::min(kill_at_, kill_at);
    }

    void kill() { mode_ = Mode::killing; }

    /// Starts over with SIGTERM, for processes that have been spared so far.
    void begin_again(Instant kill_at) {
        mode_ = Mode::terminating;
        kill_at_ = kill_at;
        has_struck_ = false;
    }

    /// One round. `victims` has parents first.
    void strike(const Processes& victims, Instant now) {
        if (now >= kill_at_) {
            mode_ = Mode::killing;
        }
        // After the first round SIGTERM is for orphans only, not for helpers of a clean shutdown.
        const bool is_first_round = !std::exchange(has_struck_, true);
        std::set<pid_t> parents;
        for (const auto& victim : victims) {
            const bool is_due = mode_ == Mode::killing || is_first_round ||
                                (!parents.contains(victim.parent) && !struck_.contains(victim.pid));
            parents.insert(victim.pid);
            if (is_due && !victim.is_dead) {
                hit(victim);
            }
        }
    }

    void forget(pid_t reaped) { struck_.erase(reaped); }

private:
    enum class Mode : std::uint8_t { idle, terminating, killing };

    void hit(const ProcessInfo& victim) {
        const int error = send_signal(victim, mode_ == Mode::killing ? SIGKILL : SIGTERM);
        if (mode_ == Mode::terminating) {
            send_signal(victim, SIGCONT);  // a stopped process can't act on SIGTERM
        }
        const bool is_worth_naming = error == EPERM || (error == 0 && policy_.has_escaped(victim));
        if (struck_.insert(victim.pid).second && is_worth_naming) {
            lifeline_.report(
                error == 0 ? Report::Kind::killed_escapee : Report::Kind::cannot_signal, victim);
        }
    }

    const KillPolicy& policy_;
    Lifeline& lifeline_;
    Mode mode_ = Mode::idle;
    Instant kill_at_ = never;
    std::set<pid_t> struck_;
    bool has_struck_ = false;
};

}  // namespace mcpvisor::platform::keeper
