#include "striker.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <utility>

#include "system.hpp"

namespace mcpvisor::platform::keeper {

void Striker::terminate(Instant kill_at) {
    mode_ = std::max(mode_, Mode::terminating);
    kill_at_ = std::min(kill_at_, kill_at);
}

void Striker::begin_again(Instant kill_at) {
    mode_ = Mode::terminating;
    kill_at_ = kill_at;
    has_struck_ = false;
}

void Striker::strike(const std::vector<ProcessInfo>& victims, Instant now) {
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

void Striker::hit(const ProcessInfo& victim) {
    const int error = send_signal(victim, mode_ == Mode::killing ? SIGKILL : SIGTERM);
    if (mode_ == Mode::terminating) {
        send_signal(victim, SIGCONT);  // a stopped process can't act on SIGTERM
    }
    const bool is_worth_naming = error == EPERM || (error == 0 && policy_.has_escaped(victim));
    if (struck_.insert(victim.pid).second && is_worth_naming) {
        lifeline_.report(error == 0 ? Report::Kind::killed_escapee : Report::Kind::cannot_signal,
                         victim);
    }
}

}  // namespace mcpvisor::platform::keeper
