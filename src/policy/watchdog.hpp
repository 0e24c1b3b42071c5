#pragma once

#include <optional>

#include "health.hpp"
#include "mcpvisor/lifecycle/machine.hpp"
#include "mcpvisor/policy/host.hpp"
#include "memory.hpp"

namespace mcpvisor::policy {

/// Carries out `HealthPolicy` and `MemoryPolicy`, up to the restart that they may call for.
class Watchdog {
public:
    Watchdog(const config::Settings& settings, routing::Router& router, const IdlePolicy& idle,
             Jobs& jobs, Host& host)
        : settings_(settings),
          router_(router),
          host_(host),
          health_(settings, router, idle),
          memory_(settings, router, jobs, host) {}

    void note_launch();
    void note_output(Instant now);
    void note_call(Instant now);
    void note_cancellation(Instant now) { health_.note_cancellation(now); }

    /// For a process that is ready.
    std::optional<lifecycle::Input> check(bool is_idle, Instant now);
    Instant deadline(bool is_idle) const {
        return std::min(health_.deadline(is_idle), memory_.deadline());
    }
    bool is_unresponsive() const { return health_.is_unresponsive(); }
    Instant calls_wait_until() const { return memory_.calls_wait_until(); }

private:
    std::optional<lifecycle::Input> check_health(bool is_idle, Instant now);
    std::optional<lifecycle::Input> check_memory(Instant now);
    std::string describe_excess() const;
    void warn_of_low_limit();
    void warn(Reason reason, std::string text) {
        host_.report(notice(Severity::warning, reason, std::move(text)));
    }

    const config::Settings& settings_;
    routing::Router& router_;
    Host& host_;
    HealthPolicy health_;
    MemoryPolicy memory_;
};

}  // namespace mcpvisor::policy
