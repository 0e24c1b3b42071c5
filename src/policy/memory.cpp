#include "memory.hpp"

#include <algorithm>
#include <utility>

namespace mcpvisor::policy {
namespace {

/// A server may go on loading for this long after its first answer.
constexpr Duration loading_time = 3s;

}  // namespace

void MemoryPolicy::note_launch() {
    was_last_uncalled_ = process_.first_excess > 0 && !process_.was_called;
    process_ = {};
}

bool MemoryPolicy::note_call(Instant now) {
    const bool is_raised = settings_.max_memory && !process_.was_called &&
                           now - loading_time < process_.ready_at && weigh(now);
    process_.was_called = true;
    return is_raised;
}

Instant MemoryPolicy::weighing_due() const {
    if (process_.ready_at == never) {
        return {};
    }
    const Instant loaded_at = process_.ready_at + loading_time;
    const bool is_loading = !process_.was_called && process_.weighed_at < loaded_at;
    return is_loading ? loaded_at : process_.weighed_at + (process_.is_worked ? 1s : 10s);
}

/// Returns true if that has raised its limit for the first time.
bool MemoryPolicy::weigh(Instant now) {
    const bool is_first = process_.ready_at == never;
    process_.ready_at = std::min(process_.ready_at, now);
    const Instant before = std::exchange(process_.weighed_at, now);
    const bool is_fresh =
        is_first || (!process_.was_called && before < process_.ready_at + loading_time);
    process_.size = host_.weigh(limit());
    return is_fresh && process_.size > limit() &&
           !std::exchange(process_.raised_limit, 2 * process_.size);
}

Instant MemoryPolicy::deadline() const {
    return settings_.max_memory ? std::min(weighing_due(), process_.next_look) : never;
}

bool MemoryPolicy::must_wait(Instant now) {
    // A job that leaks would never be done.
    const bool spares_jobs = process_.size < 2 * process_.first_excess;
    if (router_.has_open_work()) {
        process_.pause_ends = {};
        return true;
    }
    if (!router_.has_calls()) {
        const auto until = spares_jobs ? jobs_.busy_until(Jobs::shortest_watch, now) : std::nullopt;
        process_.next_look = until.value_or(never);
        process_.pause_ends = {};
        return until.has_value();
    }
    // A pause is of no use during a job, nor until the calls that outlasted the last have ended.
    if (now >= process_.pause_ends && process_.next_look == never &&
        router_.calls.oldest() > process_.pause_began) {
        process_.pause_began = now;
        process_.pause_ends = now + std::min(settings_.drain_timeout, settings_.hold_timeout / 2);
    }
    return true;
}

MemoryPolicy::Action MemoryPolicy::take_action(Instant now) {
    process_.next_look = now < process_.next_look ? process_.next_look : never;
    process_.is_worked |= router_.is_busy();
    if (now >= weighing_due()) {
        process_.is_worked = router_.is_busy();
        if (weigh(now)) {
            return Action::raise;
        }
    }
    if (process_.size <= process_.raised_limit.value_or(limit())) {
        process_.first_excess = 0;
        process_.pause_ends = {};
        return Action::none;
    }
    const bool is_news = process_.first_excess == 0;
    process_.first_excess = is_news ? process_.size : process_.first_excess;
    if (must_wait(now)) {
        return is_news ? Action::await : Action::none;
    }
    return was_last_uncalled_ && !process_.was_called ? Action::stop : Action::replace;
}

}  // namespace mcpvisor::policy
