#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "jobs.hpp"
#include "learner.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::policy {

/// When a lazy server that holds nothing goes back to sleep: soon after it has been listed or, if
/// it has been used, `sleepAfter` after that.
class SleepAfter {
public:
    /// A server may go on changing its lists for a while.
    static constexpr Duration quiet_after_listing = 10s;

    SleepAfter(const config::Settings& settings, const routing::Router& router,
               const Learner& learner, const Jobs& jobs, const Host& host)
        : settings_(settings), router_(router), learner_(learner), jobs_(jobs), host_(host) {}

    /// A call has gone to it, or a person has started it.
    void note_use() { is_used_ = awaits_end_of_use_ = true; }
    void note_sleep() { is_used_ = awaits_end_of_use_ = false; }
    bool is_used() const { return is_used_; }

    /// For a process with no request. Returns when to ask again; or nothing, if it should sleep.
    std::optional<Instant> stays_until(Instant ready_at, Instant now) {
        if (!settings_.lazy || (is_used_ && !settings_.sleep_after)) {
            return never;
        }
        if (std::exchange(awaits_end_of_use_, false)) {
            last_use_ = now;
        }
        // Until a client is past its greeting, there is nothing to list it for.
        const Instant since = router_.handshake.is_settled() ? learner_.listed_at() : ready_at;
        if (since == never || !learner_.why_irreplaceable().empty()) {
            return never;
        }
        const Instant due =
            is_used_ ? last_use_ + *settings_.sleep_after : since + quiet_after_listing;
        if (now < std::max(due, next_look_)) {
            return std::max(due, next_look_);
        }
        if (router_.holdings.any() || router_.server_requests.awaits_user() ||
            router_.lists.is_fetching(routing::tool_list)) {
            return never;  // we hear of their end
        }
        if (jobs_.any() || host_.is_debugged()) {
            next_look_ = now + std::clamp<Duration>(settings_.sleep_after.value_or(1min), 1s, 1min);
            return next_look_;
        }
        return std::nullopt;
    }

    /// Why it is up, for a person. `why_started` may be empty. It reads the whole tree.
    std::string explain(const std::string& why_started) const {
        if (const auto why = learner_.why_irreplaceable(); !why.empty()) {
            return std::string(why);
        }
        if (const auto why = jobs_.any() ? "it has started a process" : router_.holdings.describe();
            !why.empty()) {
            return fmt::format("it may hold something, as {}", why);
        }
        if (router_.server_requests.awaits_user() || !router_.continuations.empty()) {
            return "it is waiting for the user's answer";
        }
        if (is_used_ && learner_.listed_at() != never) {
            return settings_.sleep_after
                       ? fmt::format("it is in use, and sleeps after {} without a call",
                                     format_duration(*settings_.sleep_after))
                       : "it has been used, and sleepAfter is off";
        }
        return fmt::format("{}{}{}", why_started, why_started.empty() ? "" : ", so ",
                           learner_.listed_at() == never
                               ? "it is being listed"
                               : "it was started to be listed, and sleeps in a few seconds");
    }

private:
    const config::Settings& settings_;
    const routing::Router& router_;
    const Learner& learner_;
    const Jobs& jobs_;
    const Host& host_;
    Instant last_use_{};
    Instant next_look_{};   ///< at its tree
    bool is_used_ = false;  ///< since it last slept
    bool awaits_end_of_use_ = false;
};

}  // namespace mcpvisor::policy
