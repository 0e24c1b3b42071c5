#pragma once

#include <algorithm>

#include "mcpvisor/base/time.hpp"

namespace mcpvisor {

/// A clock that stands still while this process is stopped or frozen, so that nothing has timed out
/// on waking. It goes on for a process that is merely slow, or no deadline would ever pass.
class OwnClock {
public:
    /// Being later than this for a deadline suggests that we weren't running at all.
    static constexpr Duration longest_stall = 500ms;

    explicit OwnClock(Instant start) : last_reading_(start) {}

    /// Turns a reading of the system's clock into our time, in which `next_due` is given.
    /// `stop_ended` is when we were last continued. Nothing tells when that stop began, so all the
    /// time since the reading before it is taken for lost.
    Instant read(Instant reading, Instant next_due, Instant stop_ended) {
        if (stop_ended > last_reading_) {
            lose_until(std::min(stop_ended, reading));
        } else if (has_overslept(reading, next_due)) {
            lose_until(reading);
        }
        last_reading_ = reading;
        return last();
    }

    Instant last() const { return last_reading_ - time_lost_; }

private:
    void lose_until(Instant reading) {
        goes_on_until_ = last() + longest_stall;
        time_lost_ += reading - last_reading_;
    }

    bool has_overslept(Instant reading, Instant next_due) const {
        const Instant stall_began = reading - longest_stall;
        return stall_began > last_reading_ && stall_began - time_lost_ > next_due &&
               last() >= goes_on_until_;
    }

    Instant last_reading_;
    Duration time_lost_{};
    Instant goes_on_until_{};  ///< late again so soon is overload, not a freeze
};

}  // namespace mcpvisor
