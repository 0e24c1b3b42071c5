#pragma once

#include <cstdint>

#include "jobs.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/config/settings.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::policy {

/// `maxMemory`: when a ready process is weighed, and when it is replaced. No call is cut short.
class MemoryPolicy {
public:
    enum class Action : std::uint8_t {
        none,
        raise,  ///< it passes the limit as it starts, so its successor would too: it gets more
        await,  ///< it is over the limit, but at work
        replace,
        stop,  ///< like the one before, it passed the limit uncalled: a successor would only loop
    };

    MemoryPolicy(const config::Settings& settings, const routing::Router& router, Jobs& jobs,
                 const Host& host)
        : settings_(settings), router_(router), jobs_(jobs), host_(host) {}

    void note_launch();
    /// Before it goes. Returns true for a `raise`.
    bool note_call(Instant now);

    /// What to do now, which is taken to be done.
    Action take_action(Instant now);
    Instant deadline() const;
    /// Until then new calls wait, since calls that overlap would leave no gap to replace it in.
    Instant calls_wait_until() const { return process_.pause_ends; }

    std::size_t size() const { return process_.size; }

private:
    struct Weight {
        Instant ready_at = never;
        Instant weighed_at{};
        std::size_t size = 0;
        std::optional<std::size_t> raised_limit{};
        bool is_worked = false;  ///< since it was weighed
        bool was_called = false;

        // While it is over the limit:
        std::size_t first_excess = 0;  ///< its size when that was first seen
        Instant pause_began{};
        Instant pause_ends{};
        Instant next_look = never;  ///< at its jobs
    };

    std::size_t limit() const { return settings_.max_memory.value_or(SIZE_MAX); }
    Instant weighing_due() const;
    bool weigh(Instant now);
    bool must_wait(Instant now);

    const config::Settings& settings_;
    const routing::Router& router_;
    Jobs& jobs_;
    const Host& host_;
    Weight process_;
    bool was_last_uncalled_ = false;  ///< the process before, and over the limit
};

}  // namespace mcpvisor::policy
