#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "mcpvisor/config/settings.hpp"
#include "mcpvisor/watch/verdict.hpp"

namespace mcpvisor::policy {

/// Slows a server that keeps restarting itself by writing to its own watched files, without
/// slowing a person who edits them. A server writes as it starts, in a call, or at the same age in
/// each of its lives. A person does so only by chance, and a short delay upsets that.
class Streak {
public:
    /// What the server was doing when a file changed.
    struct Moment {
        bool was_active = false;        ///< starting, or in a call
        std::optional<Duration> age{};  ///< since it became ready, if it was running
    };

    explicit Streak(const config::Settings& settings) : settings_(settings) {}

    void note_change(const watch::Change& change, Moment moment, Instant now);

    /// When the pending changes may cause a restart that no request is waiting for.
    Instant restart_due() const;
    /// Whether some pending change is not the server's own doing.
    bool is_outside_change() const { return has_outside_change_; }
    /// "a.js, b.js and 3 more".
    std::string describe_pending() const;

    /// A new process takes in the pending changes. Returns the paths that now deserve a warning.
    Strings note_launch(bool caused_by_change, Instant now);

private:
    /// Of a path's first change in one life.
    struct Timing {
        std::optional<Duration> age{};
        unsigned run = 0;  ///< lives in a row in which it looked like the server's doing
        bool is_entry = false;
    };

    const config::Settings& settings_;
    unsigned length_ = 0;
    Instant last_restart_{};
    Instant pending_since_ = never;
    Strings pending_;  ///< the first few, entries first
    std::size_t pending_more_ = 0;
    bool has_outside_change_ = false;
    bool was_delayed_ = false;  ///< the last restart, with no request to end the delay
    std::map<std::string, Timing> this_life_;
    std::map<std::string, Timing> last_life_;
    std::set<std::string> edited_;  ///< have changed while the server was idle
    std::set<std::string> warned_;
};

}  // namespace mcpvisor::policy
