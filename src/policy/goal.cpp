#include "mcpvisor/policy/goal.hpp"

namespace mcpvisor::policy {

using lifecycle::State;

Goal Goal::of(Verb verb, const InstanceStatus& status, const watch::Verdict& files) {
    const bool will_do = status.is_serving && verb != Verb::restart && verb != Verb::sleep;
    return {verb, Generation{status.generation.value - (will_do ? 1 : 0)}, files.seen};
}

Goal::Progress Goal::judge(const InstanceStatus& status, const watch::Verdict& files,
                           bool is_kept) const {
    using enum Progress;
    const bool is_launched = is_launch(verb);
    if (is_launched ? status.is_held_down || status.is_put_to_sleep
                    : verb == Verb::stop && !status.is_held_down) {
        return overtaken;
    }
    if (status.is_stuck) {
        return stuck;
    }
    const bool is_new = status.generation > before;
    if (ends_stopped(verb)) {
        // A call may wake it as soon as its tree is gone.
        const bool has_slept = verb == Verb::sleep && (is_new || !status.has_process);
        return status.state == State::stopped || has_slept ? met : pending;
    }
    if (files.judged < needs) {
        return pending;
    }
    if (files.obstacle.kind == watch::Obstacle::Kind::build_failed) {
        return build_failed;
    }
    if (verb == Verb::await_ready && (status.is_asleep || status.is_checking)) {
        return met;
    }
    if (status.is_behind(files, needs)) {
        return pending;
    }
    if (status.state == State::failed ||
        (is_launched && is_new && status.state == State::backoff)) {
        return start_failed;
    }
    // We don't speak for a client that has yet to, so a launch is all that a command can wait for.
    const bool is_as_far_as_it_goes = is_launched && status.is_unaddressed && status.pid != 0 &&
                                      (status.usage.sessions > 0 || !is_kept);
    return is_new && (status.state == State::ready || is_as_far_as_it_goes) ? met : pending;
}

}  // namespace mcpvisor::policy
