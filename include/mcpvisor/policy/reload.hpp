#pragma once

#include <map>
#include <set>
#include <string>

#include "mcpvisor/lifecycle/machine.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::policy {

/// Slows a server that keeps restarting itself by writing to its own watched files, without
/// slowing a person who edits them.
class Streak {
public:
    explicit Streak(const config::Settings& settings) : settings_(settings) {}

    /// `server_was_active`: it changed during a call or just after a start.
    void note_change(const watch::Change& change, bool server_was_active, Instant now);
    /// A call shows that a person is at work, unless only the server can have made the changes.
    void note_call();

    /// When the pending changes may cause a restart that no request is waiting for.
    Instant restart_due() const;
    /// Whether some pending change can't be the server's own doing.
    bool is_outside_change() const { return has_outside_change_; }
    /// "a.js, b.js and 3 more".
    std::string describe_pending() const;

    /// A new process takes in the pending changes. Returns the paths that now deserve a warning.
    Strings note_launch(bool caused_by_change, Instant now);

private:
    const config::Settings& settings_;
    unsigned length_ = 0;
    Instant last_restart_{};
    Instant pending_since_ = never;
    Strings pending_;  ///< the first few, entries first
    std::size_t pending_more_ = 0;
    bool has_outside_change_ = false;
    bool last_had_outside_change_ = false;
    std::set<std::string> suspects_;
    std::map<std::string, unsigned> runs_;  ///< restarts in a row at which a path was a suspect
    std::set<std::string> warned_;
};

/// Whether the process runs the latest code, and when a change of files replaces it.
class ReloadPolicy {
public:
    /// What the held requests are waiting for.
    struct Demand {
        bool new_process = false;
        bool this_process = false;
    };

    ReloadPolicy(const config::Settings& settings, const lifecycle::Machine& machine,
                 const routing::Router& router)
        : machine_(machine), router_(router), streak_(settings) {}

    /// Whether the latest process has every change that was seen by `needs`, for sure.
    bool has_seen(watch::Epoch needs) const { return running_ >= needs; }
    watch::Epoch running() const { return running_; }
    bool is_stale(const watch::Verdict& files) const { return files.changed > running_; }
    bool is_behind(const watch::Verdict& files, watch::Epoch needs) const {
        return is_stale(files) && !has_seen(needs);
    }

    void note_input(const lifecycle::Input& input);
    void note_reconfigured() { may_differ_ = true; }
    void note_changes(const watch::Changes& changes, Instant now);
    void note_call() { streak_.note_call(); }
    /// A command waits for a process that has these changes. Like a request, it skips the delay
    /// between reloads.
    void await(watch::Epoch needs) { awaited_ = std::max(awaited_, needs); }
    watch::Epoch awaited() const { return awaited_; }

    struct Launch {
        bool is_reload;       ///< it may offer other things than the one before
        std::string changes;  ///< the files that it takes in
        Strings own_writes;   ///< those that the server seems to write itself
    };
    Launch note_launch(const watch::Verdict& files, Instant now);
    void note_ready(Instant now) { ready_at_ = now; }
    /// The server has spoken while a call was in flight.
    void note_work(Instant now) { last_work_ = now; }
    void note_end(Instant now) { ended_at_ = now; }
    /// `never` if the latest process has not become ready.
    Instant ready_at() const { return ready_at_; }

    /// When to `restart`.
    Instant due(const watch::Verdict& files, Demand demand, Instant now) const;
    /// A server that may have made the change itself is not forgiven its failures.
    lifecycle::Restart restart() const {
        return {Reason::file_changed, streak_.is_outside_change()};
    }

private:
    const lifecycle::Machine& machine_;
    const routing::Router& router_;
    Streak streak_;
    watch::Epoch running_;  ///< of the latest launch
    watch::Epoch awaited_;
    bool is_restarting_ = false;
    bool may_differ_ = false;  ///< the next process, whatever the watcher says
    Instant ready_at_{};
    Instant ended_at_{};
    Instant last_work_{};
};

}  // namespace mcpvisor::policy
