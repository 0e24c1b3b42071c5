#pragma once

#include <algorithm>

#include "mcpvisor/base/time.hpp"
#include "mcpvisor/config/settings.hpp"
#include "mcpvisor/policy/jobs.hpp"

namespace mcpvisor::policy {

/// Since when a ready process has had nothing to do, and when `idleStop` ends it for that.
class IdlePolicy {
public:
    explicit IdlePolicy(const config::Settings& settings) : settings_(settings) {}

    void note_work(Instant now) { last_work_ = now; }
    Instant last_work() const { return last_work_; }
    Instant sleep_due() const {
        return settings_.idle_stop ? last_work_ + *settings_.idle_stop : never;
    }
    /// For how long the jobs that calls have started must then be quiet.
    Duration watch_of_jobs() const {
        return std::clamp<Duration>(settings_.idle_stop.value_or(0s), Jobs::shortest_watch, 1min);
    }

private:
    const config::Settings& settings_;
    Instant last_work_{};
};

}  // namespace mcpvisor::policy
