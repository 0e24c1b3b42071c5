#pragma once

#include <algorithm>
#include <optional>

#include "jobs.hpp"
#include "mcpvisor/config/settings.hpp"

namespace mcpvisor::policy {

/// Since when a ready process has had nothing to do, and when `idleStop` ends it for that.
class IdlePolicy {
public:
    IdlePolicy(const config::Settings& settings, Jobs& jobs, const Host& host)
        : settings_(settings), jobs_(jobs), host_(host) {}

    void note_work(Instant now) { last_work_ = now; }
    Instant last_work() const { return last_work_; }

    /// For a process with no request. Returns when to ask again; or nothing, if it should sleep.
    std::optional<Instant> stays_until(Instant now) {
        if (!settings_.idle_stop) {
            return never;
        }
        const Duration quiet = *settings_.idle_stop;
        if (now < last_work_ + quiet) {
            return last_work_ + quiet;
        }
        // The jobs that calls have started must then be quiet for a while too.
        if (const auto until =
                jobs_.busy_until(std::clamp<Duration>(quiet, Jobs::shortest_watch, 1min), now)) {
            return until;
        }
        if (host_.is_debugged()) {
            note_work(now);
            return now + quiet;
        }
        return std::nullopt;
    }

private:
    const config::Settings& settings_;
    Jobs& jobs_;
    const Host& host_;
    Instant last_work_{};
};

}  // namespace mcpvisor::policy
