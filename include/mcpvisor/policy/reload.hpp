#pragma once

#include <string>

#include "mcpvisor/lifecycle/machine.hpp"
#include "mcpvisor/policy/streak.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::policy {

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

    /// Whether a reload that only inference asks for is letting calls finish, however long they
    /// take.
    bool waits_for_calls(const watch::Verdict& files) const;
    std::string describe_wait() const;
    watch::Activity activity_at(Instant when) const;

    void note_input(const lifecycle::Input& input);
    void note_reconfigured() { may_differ_ = true; }
    void note_changes(const watch::Changes& changes, Instant now);
    void note_call(Instant now) { last_call_ = now; }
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
    /// The server has spoken while more than a ping was in flight.
    void note_work(Instant now) { last_work_ = now; }
    void note_closing(Instant now) { closed_at_ = now; }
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
    Instant closed_at_ = never;
    Instant last_closed_at_ = never;  ///< of the process before
    Instant ended_at_{};
    Instant last_call_{};
    Instant last_work_{};
};

}  // namespace mcpvisor::policy
