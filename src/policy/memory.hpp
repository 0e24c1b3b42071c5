#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "jobs.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::policy {

/// `maxMemory`: when a ready process is weighed, and when it is replaced. No call is cut short.
class MemoryPolicy {
public:
    MemoryPolicy(const config::Settings& settings, const routing::Router& router, Jobs& jobs,
                 Host& host)
        : settings_(settings), router_(router), jobs_(jobs), host_(host) {}

    void note_launch() {
        was_last_uncalled_ = process_.first_excess > 0 && !process_.was_called;
        process_ = {};
    }

    /// Before it goes.
    void note_call(Instant now) {
        if (settings_.max_memory && !process_.was_called &&
            now - loading_time < process_.ready_at && weigh(now)) {
            warn_of_low_limit();
        }
        process_.was_called = true;
    }

    /// Does what is due, up to the restart or the stop that it may call for.
    std::optional<lifecycle::Input> check(Instant now) {
        if (!settings_.max_memory) {
            return std::nullopt;
        }
        process_.next_look = now < process_.next_look ? process_.next_look : never;
        process_.is_worked |= router_.is_busy();
        if (now >= weighing_due()) {
            process_.is_worked = router_.is_busy();
            if (weigh(now)) {
                if (!host_.is_debugged()) {
                    warn_of_low_limit();
                }
                return std::nullopt;
            }
        }
        if (process_.size <= process_.raised_limit.value_or(limit())) {
            process_.first_excess = 0;
            process_.pause_ends = {};
            return std::nullopt;
        }
        return judge_excess(now);
    }

    Instant deadline() const {
        return settings_.max_memory ? std::min(weighing_due(), process_.next_look) : never;
    }

    /// Until then new calls wait, since calls that overlap would leave no gap to replace it in.
    Instant calls_wait_until() const { return process_.pause_ends; }

private:
    /// A server may go on loading for this long after its first answer.
    static constexpr Duration loading_time = 3s;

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

    Instant weighing_due() const {
        if (process_.ready_at == never) {
            return {};
        }
        const Instant loaded_at = process_.ready_at + loading_time;
        const bool is_loading = !process_.was_called && process_.weighed_at < loaded_at;
        return is_loading ? loaded_at : process_.weighed_at + (process_.is_worked ? 1s : 10s);
    }

    /// One that passes the limit as it starts gets more, as its successor would pass it too.
    /// Returns true the first time that happens.
    bool weigh(Instant now) {
        const bool is_first = process_.ready_at == never;
        process_.ready_at = std::min(process_.ready_at, now);
        const Instant before = std::exchange(process_.weighed_at, now);
        const bool is_fresh =
            is_first || (!process_.was_called && before < process_.ready_at + loading_time);
        process_.size = host_.weigh(limit());
        return is_fresh && process_.size > limit() &&
               !std::exchange(process_.raised_limit, 2 * process_.size);
    }

    std::optional<lifecycle::Input> judge_excess(Instant now) {
        const bool is_news = process_.first_excess == 0;
        process_.first_excess = is_news ? process_.size : process_.first_excess;
        const bool waits = must_wait(now);
        if ((waits && !is_news) || host_.is_debugged()) {
            return std::nullopt;
        }
        if (waits) {
            warn_of_size(Reason::bloated, "; it is replaced once its work allows");
            return std::nullopt;
        }
        // Like the one before, it has passed the limit uncalled, so a successor would only loop.
        if (was_last_uncalled_ && !process_.was_called) {
            warn_of_size(Reason::bloated,
                         ", again before any call; the next request starts it anew");
            return lifecycle::Sleep{Reason::bloated};
        }
        warn_of_size(Reason::bloated, "; restarting");
        return lifecycle::Restart{.reason = Reason::bloated, .forgive = false};
    }

    bool must_wait(Instant now) {
        // A job that leaks would never be done.
        const bool spares_jobs = process_.size < 2 * process_.first_excess;
        if (router_.has_open_work()) {
            process_.pause_ends = {};
            return true;
        }
        if (!router_.has_calls()) {
            const auto until =
                spares_jobs ? jobs_.busy_until(Jobs::shortest_watch, now) : std::nullopt;
            process_.next_look = until.value_or(never);
            process_.pause_ends = {};
            return until.has_value();
        }
        // A pause is of no use during a job, nor while calls that outlasted the last one go on.
        if (now >= process_.pause_ends && process_.next_look == never &&
            router_.calls.oldest() > process_.pause_began) {
            process_.pause_began = now;
            process_.pause_ends =
                now + std::min(settings_.drain_timeout, settings_.hold_timeout / 2);
        }
        return true;
    }

    void warn_of_size(Reason reason, std::string_view what_follows) {
        host_.warn(reason,
                   fmt::format("takes {}, more than its maxMemory of {}{}",
                               format_size(process_.size), format_size(limit()), what_follows));
    }

    void warn_of_low_limit() {
        warn_of_size(
            Reason::config,
            ", before any call, so it is replaced only at twice that size; raise the limit");
    }

    const config::Settings& settings_;
    const routing::Router& router_;
    Jobs& jobs_;
    Host& host_;
    Weight process_;
    bool was_last_uncalled_ = false;  ///< the process before, and over the limit
};

}  // namespace mcpvisor::policy
