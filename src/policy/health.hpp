#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "idle.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::policy {

/// When a ready process is asked for a sign of life, and what comes of its silence. A slow call is
/// told from a hang only by the answer to a probe.
class HealthPolicy {
public:
    HealthPolicy(const config::Settings& settings, routing::Router& router, const IdlePolicy& idle,
                 Host& host)
        : settings_(settings), router_(router), server_(router.server), idle_(idle), host_(host) {}

    void note_launch() { process_ = {}; }

    void note_output(Instant now) {
        process_.awaited_since = process_.awaited_since == never ? never : now;
        process_.doubted_at = process_.probed_at = never;
        if (std::exchange(process_.is_unresponsive, false)) {
            host_.report(notice(Severity::info, Reason::responsive, "answers again"));
        }
    }

    /// A client has given up on a request, which may be a sign of a hang.
    void note_cancellation(Instant now) {
        process_.doubted_at = std::min(process_.doubted_at, now);
    }

    /// Does what is due, up to the restart that it may call for.
    std::optional<lifecycle::Restart> check(bool is_idle, Instant now) {
        for (;;) {
            // A client that gives up doesn't end the silence.
            const bool is_awaited =
                router_.has_calls() || process_.doubted_at != never || process_.probed_at != never;
            process_.awaited_since = is_awaited ? std::min(process_.awaited_since, now) : never;
            if (now < deadline(is_idle)) {
                return std::nullopt;
            }
            if (const auto restart = act(now)) {
                return restart;
            }
        }
    }

    Instant deadline(bool is_idle) const {
        return process_.is_excused
                   ? never
                   : std::min({routine_due(is_idle), probe_due(), mark_due(), hang_due()});
    }

    bool is_unresponsive() const { return process_.is_unresponsive; }

private:
    static constexpr Duration long_silence = 30s;
    static constexpr Duration time_to_answer = 5s;
    static constexpr unsigned most_missed_probes = 3;

    static Instant later_by(Instant start, Duration delay) {
        return start == never ? never : start + delay;
    }

    struct Signs {
        // Of the present silence:
        Instant awaited_since = never;  ///< while a request is in flight, or was given up
        Instant doubted_at = never;
        Instant probed_at = never;
        bool is_unresponsive = false;

        Instant last_routine_probe{};
        unsigned missed_probes = 0;
        bool is_excused = false;
    };

    /// Until then, anything but a discovery would fix its era.
    bool is_greeted() const { return router_.handshake.era() != mcp::Era::unknown; }

    Instant routine_due(bool is_idle) const {
        const auto& interval = settings_.health_interval;
        if ((interval || settings_.hang_timeout) && !server_.has_probed() && is_greeted()) {
            return {};  // while it is surely sound, to learn whether it answers probes at all
        }
        return interval && is_idle
                   ? std::max(idle_.last_work(), process_.last_routine_probe) + *interval
                   : never;
    }

    Instant probe_due() const {
        const Duration silence =
            std::min(long_silence, settings_.hang_timeout.value_or(2 * long_silence) / 2);
        return process_.probed_at != never
                   ? never
                   : std::min(process_.doubted_at, later_by(process_.awaited_since, silence));
    }

    Instant mark_due() const {
        return process_.is_unresponsive ? never : later_by(process_.probed_at, time_to_answer);
    }

    Instant hang_due() const {
        return settings_.hang_timeout && process_.probed_at != never
                   ? later_by(process_.awaited_since, *settings_.hang_timeout)
                   : never;
    }

    std::optional<lifecycle::Restart> act(Instant now) {
        if (server_.ignores_probes()) {
            excuse();
        } else if (now >= hang_due()) {
            if (!forgives(now)) {
                host_.warn(Reason::hung,
                           fmt::format("has been silent for {}, its hangTimeout; restarting",
                                       format_duration(*settings_.hang_timeout)));
                return lifecycle::Restart{.reason = Reason::hung, .forgive = false, .urgent = true};
            }
        } else if (now >= mark_due()) {
            mark_unresponsive(now);
        } else if (now >= probe_due()) {
            process_.probed_at = now;
            probe(server_.has_probed());
        } else {
            return probe_routinely(now);
        }
        return std::nullopt;
    }

    std::optional<lifecycle::Restart> probe_routinely(Instant now) {
        const bool is_missed =
            server_.is_probe_unanswered() && idle_.last_work() <= process_.last_routine_probe;
        process_.missed_probes = is_missed ? process_.missed_probes + 1 : 0;
        process_.last_routine_probe = now;
        if (process_.missed_probes < most_missed_probes) {
            probe(process_.missed_probes == 1);
        } else if (!forgives(now)) {
            host_.warn(Reason::unhealthy, "missed three probes in a row; restarting");
            return lifecycle::Restart{.reason = Reason::unhealthy, .forgive = false};
        }
        return std::nullopt;
    }

    /// One that may just ignore probes is asked for a list, which no server ignores.
    void probe(bool may_be_ignored) {
        const bool may_list = is_greeted() && !server_.awaits_confirmation();
        if (may_be_ignored && !server_.answers_probes() && may_list) {
            server_.request(mcp::Method::list_tools);
        } else {
            server_.probe();
        }
    }

    /// It is sound, and just ignores probes.
    void excuse() {
        process_.is_excused = true;
        if (settings_.hang_timeout || settings_.health_interval) {
            host_.warn(Reason::protocol,
                       "answers requests but not probes, so a hang can't be told from a slow "
                       "call, and it is restarted for neither; have it answer ping");
        }
    }

    void mark_unresponsive(Instant now) {
        process_.is_unresponsive = true;
        if (forgives(now)) {
            host_.report(notice(Severity::info, Reason::unresponsive,
                                "is silent under a debugger, so no timeout will end it"));
        } else {
            host_.warn(Reason::unresponsive,
                       settings_.hang_timeout
                           ? "doesn't answer, though probed"
                           : "doesn't answer, though probed; restart it, or have "
                             "hangTimeout (--hang-timeout) do so");
        }
    }

    /// Under a debugger, its silence so far doesn't count towards a restart.
    bool forgives(Instant now) {
        if (!host_.is_debugged()) {
            return false;
        }
        process_.awaited_since = process_.awaited_since == never ? never : now;
        process_.missed_probes = 0;
        return true;
    }

    const config::Settings& settings_;
    const routing::Router& router_;
    routing::ServerLink& server_;
    const IdlePolicy& idle_;
    Host& host_;
    Signs process_;
};

}  // namespace mcpvisor::policy
