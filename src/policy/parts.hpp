#pragma once

#include <memory>

#include "check.hpp"
#include "guest_access.hpp"
#include "health.hpp"
#include "mcpvisor/policy/reload.hpp"
#include "mcpvisor/routing/dev_filter.hpp"
#include "memory.hpp"
#include "sleep_after.hpp"
#include "state_reporter.hpp"

namespace mcpvisor::policy {

/// What a `Relay` knows, for those who need most of it. Each part uses only those above it.
struct Parts {
    const config::Settings& settings;
    Host& host;
    const lifecycle::Machine& machine;
    routing::Router& router;
    ReloadPolicy& reload;
    StateReporter reporter;
    HoldQueue held;

    Jobs jobs{host};
    IdlePolicy idle{settings, jobs, host};
    HealthPolicy health{settings, router, idle, host};
    MemoryPolicy memory{settings, router, jobs, host};
    GuestAccess guests{router, held, host};
    Belief belief{settings, router.list_changes, host};
    Learner learner{settings, router, belief, host};
    Sleeper sleeper{settings, machine, router, belief, host};
    Check check{settings, machine, router, belief, learner, sleeper, host};
    SleepAfter sleep_after{settings, router, learner, jobs, host};
    std::unique_ptr<routing::DevFilter> dev{};  ///< null without `dev`
};

}  // namespace mcpvisor::policy
