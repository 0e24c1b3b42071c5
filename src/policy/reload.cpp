#include "mcpvisor/policy/reload.hpp"

#include <algorithm>
#include <utility>

namespace mcpvisor::policy {
namespace {

/// A file that changes this soon after a start may be the server's own doing.
constexpr Duration start_up_time = 5s;
/// A hint may be read just after the answer or the exit that followed its write.
constexpr Duration hint_lag = 5ms;
/// A start that has taken this long may be hung, and a newer edit may be its fix.
constexpr Duration patience_with_start = 10s;

}  // namespace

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
        const Instant written = change.when - hint_lag;
        const bool was_alive = change.when >= machine_.launched_at() && written <= ended_at_;
        const bool was_starting = written - start_up_time < std::min(ready_at_, now);
        const bool was_called = router_.has_calls() || written <= last_work_;
        streak_.note_change(change, was_alive && (was_starting || was_called), now);
    }
}

ReloadPolicy::Launch ReloadPolicy::note_launch(const watch::Verdict& files, Instant now) {
    Launch launch{std::exchange(may_differ_, false) || is_stale(files), streak_.describe_pending(),
                  streak_.note_launch(machine_.cause() == Reason::file_changed, now)};
    is_restarting_ = false;
    running_ = files.judged;
    ready_at_ = ended_at_ = never;
    return launch;
}

Instant ReloadPolicy::due(const watch::Verdict& files, Demand demand, Instant now) const {
    using lifecycle::State;
    const bool has_newer_code = is_stale(files) && !files.obstacle && !files.building;
    const bool is_in_service =
        machine_.generation() && machine_.state() != State::stopped && !machine_.is_held_down();
    if (!has_newer_code || !is_in_service || is_restarting_) {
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
