#pragma once

#include <memory>

#include "guest_access.hpp"
#include "idle.hpp"
#include "mcpvisor/policy/reload.hpp"
#include "mcpvisor/routing/dev_filter.hpp"
#include "sleeper.hpp"
#include "state_reporter.hpp"
#include "watchdog.hpp"

namespace mcpvisor::policy {

/// What a `Relay` knows, for those who need most of it. Each part uses only those above it.
struct Parts {
    const config::Settings& settings;
    Host& host;
    const lifecycle::Machine& machine;
    routing::Router& router;
    ReloadPolicy& reload;
    StateReporter reporter;

    Jobs jobs{host};
    IdlePolicy idle{settings, jobs, host};
    Watchdog watchdog{settings, router, idle, jobs, host};
    GuestAccess guests{router, host};
    Sleeper sleeper{settings, machine, router, host};
    std::unique_ptr<routing::DevFilter> dev{};  ///< null without `dev`
};

}  // namespace mcpvisor::policy
