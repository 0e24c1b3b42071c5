#include "mcpvisor/policy/streak.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace mcpvisor::policy {
namespace {

constexpr Duration same_age = 150ms;
/// Enough to move a person's next save out of that, and too little for them to notice.
constexpr Duration shortest_delay = 400ms;
constexpr Duration streak_gap = 60s;
constexpr unsigned run_to_warn_of = 5;
constexpr std::size_t most_named = 2;
constexpr std::size_t most_followed = 64;

}  // namespace

void Streak::note_change(const watch::Change& change, Moment moment, Instant now) {
    if (pending_since_ == never) {
        pending_since_ = now;
        length_ = now - last_restart_ > streak_gap ? 0 : length_;
    }
    if (!includes(pending_, change.path)) {
        pending_.insert(change.is_entry ? pending_.begin() : pending_.end(), change.path);
        pending_more_ += pending_.size() > most_named ? 1 : 0;
        pending_.resize(std::min(pending_.size(), most_named));
    }
    has_outside_change_ |= change.is_entry;
    if (this_life_.contains(change.path)) {
        return;
    }
    static constexpr Timing none;
    const Timing& last = last_life_.contains(change.path) ? last_life_.at(change.path) : none;
    const bool is_busy_server = moment.was_active && !edited_.contains(change.path);
    const bool is_suspect =
        is_busy_server ||
        (moment.age && last.age && std::chrono::abs(*moment.age - *last.age) < same_age);
    if (!is_suspect) {
        has_outside_change_ = true;
        length_ = 0;
    }
    if (!is_suspect && !moment.was_active) {
        if (edited_.size() >= most_followed) {
            edited_.clear();
        }
        edited_.insert(change.path);
    }
    if (this_life_.size() < most_followed || last.run > 0) {
        const unsigned run = last.run + (is_busy_server || was_delayed_ ? 1 : 0);
        this_life_[change.path] = {moment.age, is_suspect ? run : 0, change.is_entry};
    }
}

Instant Streak::restart_due() const {
    if (length_ == 0 || pending_since_ == never) {
        return pending_since_;
    }
    return pending_since_ +
           (length_ == 1 ? std::min(shortest_delay, settings_.backoff)
                         : backoff_delay(settings_.backoff, settings_.backoff_max, length_ - 2));
}

std::string Streak::describe_pending() const {
    const auto names = join(pending_, ", ");
    return pending_more_ == 0 ? names : fmt::format("{} and {} more", names, pending_more_);
}

Strings Streak::note_launch(bool caused_by_change, Instant now) {
    Strings culprits;
    if (pending_since_ == never) {
        return culprits;
    }
    was_delayed_ = length_ > 0 && now >= restart_due();
    if (caused_by_change) {
        ++length_;
        last_restart_ = now;
    }
    last_life_ = std::exchange(this_life_, {});
    for (const auto& [path, timing] : last_life_) {
        if (timing.run >= run_to_warn_of && !timing.is_entry && warned_.size() < most_followed &&
            warned_.insert(path).second) {
            culprits.push_back(path);
        }
    }
    has_outside_change_ = false;
    pending_since_ = never;
    pending_.clear();
    pending_more_ = 0;
    return culprits;
}

}  // namespace mcpvisor::policy
