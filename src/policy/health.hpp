#pragma once

#include <cstdint>

#include "idle.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/config/settings.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::policy {

/// When a ready process is asked for a sign of life, and what comes of its silence. A slow call is
/// told from a hang only by the answer to a probe.
class HealthPolicy {
public:
    enum class Action : std::uint8_t {
        none,
        probe,
        list,    ///< ask it something that no server ignores
        excuse,  ///< it is sound, and just ignores probes
        mark,    ///< as unresponsive
        restart_unhealthy,
        restart_hung,
    };

    HealthPolicy(const config::Settings& settings, const routing::Router& router,
                 const IdlePolicy& idle)
        : settings_(settings), router_(router), server_(router.server), idle_(idle) {}

    void note_launch() { process_ = {}; }
    /// Returns true if it had been unresponsive.
    bool note_output(Instant now);
    /// A client has given up on a request, which may be a sign of a hang.
    void note_cancellation(Instant now) {
        process_.doubted_at = std::min(process_.doubted_at, now);
    }

    /// Its silence so far doesn't count towards a restart.
    void forgive(Instant now) {
        process_.awaited_since = process_.awaited_since == never ? never : now;
        process_.missed_probes = 0;
    }
    /// What to do now, which is taken to be done.
    Action take_action(bool is_idle, Instant now);
    Instant deadline(bool is_idle) const;
    bool is_unresponsive() const { return process_.is_unresponsive; }

private:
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
    bool may_list() const { return is_greeted() && !server_.awaits_confirmation(); }
    Instant routine_due(bool is_idle) const;
    Instant probe_due() const;
    Instant mark_due() const;
    Instant hang_due() const;
    Action probe_routinely(Instant now);

    const config::Settings& settings_;
    const routing::Router& router_;
    const routing::ServerLink& server_;
    const IdlePolicy& idle_;
    Signs process_;
};

}  // namespace mcpvisor::policy
