#include "health.hpp"

#include <algorithm>
#include <utility>

namespace mcpvisor::policy {
namespace {

constexpr Duration long_silence = 30s;
constexpr Duration time_to_answer = 5s;
constexpr unsigned most_missed_probes = 3;

Instant later_by(Instant start, Duration delay) {
    return start == never ? never : start + delay;
}

}  // namespace

bool HealthPolicy::note_output(Instant now) {
    process_.awaited_since = process_.awaited_since == never ? never : now;
    process_.doubted_at = process_.probed_at = never;
    return std::exchange(process_.is_unresponsive, false);
}

Instant HealthPolicy::routine_due(bool is_idle) const {
    const auto& interval = settings_.health_interval;
    if ((interval || settings_.hang_timeout) && !server_.has_probed() && is_greeted()) {
        return {};  // while it is surely sound, to learn whether it answers probes at all
    }
    return interval && is_idle
               ? std::max(idle_.last_work(), process_.last_routine_probe) + *interval
               : never;
}

Instant HealthPolicy::probe_due() const {
    const Duration silence =
        std::min(long_silence, settings_.hang_timeout.value_or(2 * long_silence) / 2);
    return process_.probed_at != never
               ? never
               : std::min(process_.doubted_at, later_by(process_.awaited_since, silence));
}

Instant HealthPolicy::mark_due() const {
    return process_.is_unresponsive ? never : later_by(process_.probed_at, time_to_answer);
}

Instant HealthPolicy::hang_due() const {
    return settings_.hang_timeout && process_.probed_at != never
               ? later_by(process_.awaited_since, *settings_.hang_timeout)
               : never;
}

Instant HealthPolicy::deadline(bool is_idle) const {
    return process_.is_excused
               ? never
               : std::min({routine_due(is_idle), probe_due(), mark_due(), hang_due()});
}

HealthPolicy::Action HealthPolicy::take_action(bool is_idle, Instant now) {
    // A client that gives up doesn't end the silence.
    const bool is_awaited =
        router_.has_calls() || process_.doubted_at != never || process_.probed_at != never;
    process_.awaited_since = is_awaited ? std::min(process_.awaited_since, now) : never;
    if (now < deadline(is_idle)) {
        return Action::none;
    }
    if (server_.ignores_probes()) {
        process_.is_excused = true;
        return Action::excuse;
    }
    if (now >= hang_due()) {
        return Action::restart_hung;
    }
    if (now >= mark_due()) {
        process_.is_unresponsive = true;
        return Action::mark;
    }
    if (now < probe_due()) {
        return probe_routinely(now);
    }
    process_.probed_at = now;
    return server_.has_probed() && !server_.answers_probes() && may_list() ? Action::list
                                                                           : Action::probe;
}

HealthPolicy::Action HealthPolicy::probe_routinely(Instant now) {
    const bool is_missed =
        server_.is_probe_unanswered() && idle_.last_work() <= process_.last_routine_probe;
    process_.missed_probes = is_missed ? process_.missed_probes + 1 : 0;
    process_.last_routine_probe = now;
    if (process_.missed_probes >= most_missed_probes) {
        return Action::restart_unhealthy;
    }
    return process_.missed_probes == 1 && !server_.answers_probes() && may_list() ? Action::list
                                                                                  : Action::probe;
}

}  // namespace mcpvisor::policy
