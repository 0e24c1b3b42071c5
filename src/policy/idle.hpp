#pragma once

#include <optional>

#include "jobs.hpp"
#include "mcpvisor/base/time.hpp"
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
    std::optional<Instant> stays_until(Instant now);

private:
    const config::Settings& settings_;
    Jobs& jobs_;
    const Host& host_;
    Instant last_work_{};
};

}  // namespace mcpvisor::policy
