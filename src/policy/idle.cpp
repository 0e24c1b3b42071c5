#include "idle.hpp"

#include <algorithm>

namespace mcpvisor::policy {

std::optional<Instant> IdlePolicy::stays_until(Instant now) {
    if (!settings_.idle_stop) {
        return never;
    }
    const Duration quiet = *settings_.idle_stop;
    if (now < last_work_ + quiet) {
        return last_work_ + quiet;
    }
    // The jobs that calls have started must then be quiet for a while too.
    if (const auto until =
            jobs_.busy_until(std::clamp<Duration>(quiet, Jobs::shortest_watch, 1min), now)) {
        return until;
    }
    if (host_.is_debugged()) {
        note_work(now);
        return now + quiet;
    }
    return std::nullopt;
}

}  // namespace mcpvisor::policy
