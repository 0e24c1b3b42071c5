#include "mcpvisor/policy/reload.hpp"

#include <algorithm>
#include <utility>

#include "mcpvisor/base/time.hpp"

namespace mcpvisor::policy {
namespace {

/// A file that changes this soon after a start may be the server's own doing.
constexpr Duration start_up_time = 1s;
/// A start that has taken this long may be hung, and a newer edit may be its fix.
constexpr Duration patience_with_start = 10s;

}  // namespace

bool ReloadPolicy::waits_for_calls(const watch::Verdict& files) const {
    return machine_.state() == lifecycle::State::ready && is_stale(files) &&
           files.ordered <= running_ && (router_.calls.load().calls > 0 || router_.has_open_work());
}

std::string ReloadPolicy::describe_wait() const {
    return streak_.describe_pending() + " changed, and the reload waits for a call in flight";
}

watch::Activity ReloadPolicy::activity_at(Instant when) const {
    using enum watch::Activity;
    if (!machine_.generation()) {
        return idle;
    }
    if (when < machine_.launched_at()) {
        return when >= last_closed_at_ ? working : idle;
    }
    const Instant gone_at = machine_.has_process() ? never : ended_at_;
    if (when <= std::min(ready_at_, gone_at)) {
        return starting;
    }
    const bool was_closing = when >= closed_at_ && when <= gone_at;
    return was_closing || when <= last_work_ || router_.is_working() ? working : idle;
}

void ReloadPolicy::note_input(const lifecycle::Input& input) {
    const bool restarts = std::holds_alternative<lifecycle::Restart>(input);
    is_restarting_ |= restarts;
    may_differ_ |= restarts || std::holds_alternative<lifecycle::Stop>(input);
}

void ReloadPolicy::note_changes(const watch::Changes& changes, Instant now) {
    if (!machine_.generation()) {
        return;
    }
    for (const auto& change : changes) {
        const bool was_alive = change.when >= machine_.launched_at() && change.when <= ended_at_;
        const bool was_starting = change.when - start_up_time < std::min(ready_at_, now) &&
                                  (change.when < ready_at_ || last_call_ < machine_.launched_at());
        const bool was_called = router_.is_working() || change.when <= last_work_;
        const auto age =
            change.when - (change.when < ready_at_ ? machine_.launched_at() : ready_at_);
        streak_.note_change(
            change, was_alive ? Streak::Moment{was_starting || was_called, age} : Streak::Moment{},
            now);
    }
}

ReloadPolicy::Launch ReloadPolicy::note_launch(const watch::Verdict& files, Instant now) {
    Launch launch{std::exchange(may_differ_, false) || is_stale(files), streak_.describe_pending(),
                  streak_.note_launch(machine_.cause() == Reason::file_changed, now)};
    is_restarting_ = false;
    running_ = files.judged;
    last_closed_at_ = std::exchange(closed_at_, never);
    ready_at_ = ended_at_ = never;
    return launch;
}

Instant ReloadPolicy::due(const watch::Verdict& files, Demand demand, Instant now) const {
    using lifecycle::State;
    const bool has_newer_code = is_stale(files) && !files.obstacle && !files.building;
    const bool is_in_service =
        machine_.generation() && machine_.state() != State::stopped && !machine_.is_held_down();
    if (!has_newer_code || !is_in_service || is_restarting_ || waits_for_calls(files)) {
        return never;
    }
    const bool lacks_awaited = !has_seen(awaited_) && files.judged >= awaited_;
    if (machine_.is_serving() && lacks_awaited) {
        return now;
    }
    const bool is_outside = streak_.is_outside_change();
    if (machine_.is_booting() && (demand.this_process || router_.has_calls())) {
        return is_outside ? machine_.launched_at() + patience_with_start : never;
    }
    if (demand.new_process) {
        return now;
    }
    if (!files.is_settled() || (machine_.state() == State::ready && router_.is_busy())) {
        return never;
    }
    if (machine_.is_serving()) {
        return streak_.restart_due();
    }
    // A server that writes as it fails must not cut its own backoff short.
    return is_outside && !machine_.is_asleep() ? now : never;
}

}  // namespace mcpvisor::policy
