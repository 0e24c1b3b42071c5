#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/time.hpp"

namespace mcpvisor::watch {

/// The paths that may have changed, and when it is time to scan them. At first that is everything.
class Hints {
public:
    struct Times {
        Instant first;
        Instant last;
    };

    /// A writer that never pauses doesn't put the scan off for longer than this.
    static constexpr Duration longest_burst = 5s;

    /// With more than `most` paths to scan, everything is.
    Hints(Duration debounce, std::size_t most) : debounce_(debounce), most_(most) {}

    void note_event(const std::string& path, Instant now) {
        last_event_ = now;
        const auto began = waiting_.empty() ? now : burst_began_;
        add(path, std::min(now, began + longest_burst) + debounce_, now);
    }

    void add(const std::string& path, Instant due, Instant now) {
        if (waiting_.empty()) {
            burst_began_ = now;
        }
        if (waiting_.empty() || !is_hurried_ || expects_more_) {
            due_ = due;
        }
        waiting_.try_emplace(waiting_.size() < most_ ? path : path::top, Times{now, now})
            .first->second.last = now;
    }

    /// While a request waits, later events don't put the scan off, unless more are expected.
    void hurry(bool is_hurried) { is_hurried_ = is_hurried; }
    void expect_more() { expects_more_ = true; }

    /// They count as being scanned until `forget_scanned`, or the next call.
    Strings take() {
        expects_more_ = false;
        scanned_ = std::exchange(waiting_, {});
        Strings paths;
        for (const auto& [path, times] : scanned_) {
            paths.push_back(path);
        }
        return paths;
    }
    void forget_scanned() { scanned_.clear(); }

    bool empty() const { return waiting_.empty(); }
    bool is_hurried() const { return is_hurried_; }
    Instant due_or(Instant otherwise) const { return empty() ? otherwise : due_; }
    Instant last_event() const { return last_event_; }
    /// Null unless this very path is being scanned.
    const Times* of_scanned(const std::string& path) const {
        return scanned_.contains(path) ? &scanned_.at(path) : nullptr;
    }
    std::optional<Instant> last_of(const std::string& path) const {
        const Times* times = waiting_.contains(path) ? &waiting_.at(path) : of_scanned(path);
        return times != nullptr ? std::optional(times->last) : std::nullopt;
    }

private:
    Duration debounce_;
    std::size_t most_;
    std::map<std::string, Times> waiting_{{path::top, {}}};
    std::map<std::string, Times> scanned_;
    Instant due_{};
    Instant burst_began_{};
    Instant last_event_{};
    bool is_hurried_ = false;
    bool expects_more_ = false;
};

}  // namespace mcpvisor::watch
