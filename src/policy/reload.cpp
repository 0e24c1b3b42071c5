#include "mcpvisor/policy/reload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/base/time.hpp"

namespace mcpvisor::policy {
namespace {

/// A file that changes this soon after a start may be the server's own doing.
constexpr Duration start_up_time = 5s;
/// A hint may be read just after the answer or the exit that followed its write.
constexpr Duration hint_lag = 5ms;
/// A start that has taken this long may be hung, and a newer edit may be its fix.
constexpr Duration patience_with_start = 10s;

constexpr Duration streak_gap = 60s;
constexpr unsigned run_to_warn_of = 5;
constexpr std::size_t most_named = 2;
constexpr std::size_t most_suspects = 16;

}  // namespace

void Streak::note_change(const watch::Change& change, bool server_was_active, Instant now) {
    if (pending_since_ == never) {
        pending_since_ = now;
        length_ = now - last_restart_ > streak_gap ? 0 : length_;
    }
    if (std::ranges::find(pending_, change.path) == pending_.end()) {
        pending_.insert(change.is_entry ? pending_.begin() : pending_.end(), change.path);
        pending_more_ += pending_.size() > most_named ? 1 : 0;
        pending_.resize(std::min(pending_.size(), most_named));
    }
    if (change.is_entry || !server_was_active) {
        has_outside_change_ = true;
    } else if (suspects_.size() < most_suspects || runs_.contains(change.path)) {
        suspects_.insert(change.path);
    }
}

void Streak::note_call() {
    if (has_outside_change_ || last_had_outside_change_) {
        length_ = 0;
    }
}

Instant Streak::restart_due() const {
    if (length_ == 0 || pending_since_ == never) {
        return pending_since_;
    }
    return pending_since_ + backoff_delay(settings_.backoff, settings_.backoff_max, length_ - 1);
}

std::string Streak::describe_pending() const {
    const auto names = join(pending_, ", ");
    return pending_more_ == 0 ? names : fmt::format("{} and {} more", names, pending_more_);
}

Strings Streak::note_launch(bool caused_by_change, Instant now) {
    Strings culprits;
    if (pending_since_ == never) {
        return culprits;
    }
    if (caused_by_change) {
        ++length_;
        last_restart_ = now;
    }
    std::map<std::string, unsigned> runs;
    for (const auto& path : std::exchange(suspects_, {})) {
        const unsigned run = runs[path] = runs_[path] + 1;
        if (run >= run_to_warn_of && warned_.size() < most_suspects &&
            warned_.insert(path).second) {
            culprits.push_back(path);
        }
    }
    runs_ = std::move(runs);
    last_had_outside_change_ = std::exchange(has_outside_change_, false);
    pending_since_ = never;
    pending_.clear();
    pending_more_ = 0;
    return culprits;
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
