#include "watchdog.hpp"

#include <fmt/core.h>

#include "mcpvisor/base/units.hpp"

namespace mcpvisor::policy {

void Watchdog::note_launch() {
    health_.note_launch();
    memory_.note_launch();
}

void Watchdog::note_output(Instant now) {
    if (health_.note_output(now)) {
        host_.report(notice(Severity::info, Reason::responsive, "answers again"));
    }
}

std::optional<lifecycle::Input> Watchdog::check(bool is_idle, Instant now) {
    const auto restart = check_health(is_idle, now);
    return restart || !settings_.max_memory ? restart : check_memory(now);
}

std::optional<lifecycle::Input> Watchdog::check_health(bool is_idle, Instant now) {
    using enum HealthPolicy::Action;
    for (;;) {
        const auto action = health_.take_action(is_idle, now);
        if (action >= mark && host_.is_debugged()) {
            health_.forgive(now);
            if (action == mark) {
                host_.report(notice(Severity::info, Reason::unresponsive,
                                    "is silent under a debugger, so no timeout will end it"));
            }
            continue;
        }
        switch (action) {
        case none: return std::nullopt;
        case probe: router_.server.probe(); break;
        case list: router_.server.request(mcp::Method::list_tools); break;
        case excuse:
            if (settings_.hang_timeout || settings_.health_interval) {
                warn(Reason::protocol,
                     "answers requests but not probes, so a hang can't be told from a slow "
                     "call, and it is restarted for neither; have it answer ping");
            }
            break;
        case mark:
            warn(Reason::unresponsive, settings_.hang_timeout
                                           ? "doesn't answer, though probed"
                                           : "doesn't answer, though probed; restart it, or have "
                                             "hangTimeout (--hang-timeout) do so");
            break;
        case restart_unhealthy:
            warn(Reason::unhealthy, "missed three probes in a row; restarting");
            return lifecycle::Restart{.reason = Reason::unhealthy, .forgive = false};
        case restart_hung:
            warn(Reason::hung, fmt::format("has been silent for {}, its hangTimeout; restarting",
                                           format_duration(*settings_.hang_timeout)));
            return lifecycle::Restart{.reason = Reason::hung, .forgive = false, .urgent = true};
        }
    }
}

std::optional<lifecycle::Input> Watchdog::check_memory(Instant now) {
    using enum MemoryPolicy::Action;
    const auto action = memory_.take_action(now);
    if (action == none || host_.is_debugged()) {
        return std::nullopt;
    }
    switch (action) {
    case none: break;
    case raise: warn_of_low_limit(); break;
    case await:
        warn(Reason::bloated, describe_excess() + "; it is replaced once its work allows");
        break;
    case replace:
        warn(Reason::bloated, describe_excess() + "; restarting");
        return lifecycle::Restart{.reason = Reason::bloated, .forgive = false};
    case stop:
        warn(Reason::bloated,
             describe_excess() + ", again before any call; the next request starts it anew");
        return lifecycle::Sleep{Reason::bloated};
    }
    return std::nullopt;
}

void Watchdog::note_call(Instant now) {
    if (memory_.note_call(now)) {
        warn_of_low_limit();
    }
}

std::string Watchdog::describe_excess() const {
    return fmt::format("takes {}, more than its maxMemory of {}", format_size(memory_.size()),
                       format_size(settings_.max_memory.value_or(0)));
}

void Watchdog::warn_of_low_limit() {
    warn(Reason::config,
         fmt::format("{}, before any call, so it is replaced only at twice that size; raise the "
                     "limit",
                     describe_excess()));
}

}  // namespace mcpvisor::policy
