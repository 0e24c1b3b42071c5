#pragma once

#include <map>
#include <string>
#include <string_view>

#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/policy/call_timeout.hpp"
#include "mcpvisor/policy/discovery_wait.hpp"
#include "mcpvisor/policy/dispatcher.hpp"
#include "mcpvisor/policy/instance_status.hpp"
#include "mcpvisor/policy/watchdog.hpp"

namespace mcpvisor::policy {

/// Every decision about one server process and its sessions, with no I/O and no clock. It passes
/// input to the parts below, and what they decide to the lifecycle.
///
/// Feed it input, then call `settle`; call `settle` again at the deadline that it returns.
class Relay : Pinned {
public:
    struct Options {
        std::string name;
        bool is_watched = false;
        /// What stands behind it is another supervisor, so any new connection may bring new code.
        bool is_proxy = false;
        routing::Bounds bounds{};
    };

    Relay(const Options& options, const config::Settings& settings, Host& host);

    // Sessions

    void join(SessionId session, SessionKind kind = SessionKind::conversation);
    void from_client(SessionId session, const mcp::Line& line, routing::StreamId stream,
                     Instant now);
    /// It has sent its last message, but may still read answers, for up to `drainTimeout`.
    void finish(SessionId session, Instant now);
    void leave(SessionId session, routing::Abort abort = {});

    struct Move {
        routing::Router::Move session;
        std::vector<routing::Request> held;
        Instant finish_due = never;
    };
    /// Whether what `Host::misplaced` said of it still holds.
    bool is_misplaced(SessionId session) const { return wants_.own_roots == session; }
    /// The session leaves next, joins another relay, and is given to `move_in` there.
    Move move_out(SessionId session);
    void move_in(SessionId session, Move move);
    /// Fails what it has waiting, as there is nowhere for it to go.
    void turn_away(SessionId session, std::string_view why);

    /// Whether to stop reading from this session for now.
    bool is_crowded_by(SessionId session) const {
        return dispatcher_.held().is_crowded_by(session);
    }

    // The process

    void step(const lifecycle::Input& input, Instant now);
    /// Starts it, unless it is lazy and has a profile.
    void begin(Instant now);
    /// Greets the process ourselves. A handshake is seen through though its session has left.
    void greet(SessionId self, Instant now);
    void spawned(int pid) { reporter_.spawned(pid); }
    void spawn_failed(Generation generation, std::string why, Instant now);
    /// The process is about to be killed, because of this trouble of our own.
    void note_fault(std::string what) { reporter_.note_fault(std::move(what)); }
    void from_server(const mcp::Line& line, Instant now);

    // Its files and settings

    void files_changed(const watch::Changes& changes, Instant now) {
        reload_.note_changes(changes, now);
    }
    /// A command waits for a process that has the changes seen by `needs`.
    void await_reload(watch::Epoch needs) { reload_.await(needs); }
    /// The settings have been edited in place, so a process that is wanted is replaced.
    void reconfigure(bool is_watched, Instant now);
    /// Its next process is a real one, and no connection to the daemon.
    void end_proxy() {
        is_proxy_ = false;
        reporter_.end_proxy();
    }

    /// Does all that has become possible, and returns when that will next be so.
    Instant settle(Instant now);

    /// Less what only the edge knows: its pid and usage.
    InstanceStatus status() const;
    const lifecycle::Machine& machine() const { return machine_; }
    const routing::Router& router() const { return router_; }

private:
    bool may_launch(Instant now) const;
    void perform(lifecycle::Effect effect, Instant now);
    void launch(Instant now);
    void write_off(Instant now);
    void follow_stage(Instant now);
    void release_held(Instant now);
    Instant finish_sessions(Instant now);
    Instant consider_reload(Instant now);
    bool can_client_judge_silence() const;
    Instant consider_discovery(Instant now);
    Instant consider_calls(Instant now);
    Instant consider_idleness(Instant now);
    Instant consider_health(Instant now);
    bool is_idle() const { return !router_.is_busy() && dispatcher_.held().empty(); }

    const config::Settings& settings_;
    Host& host_;
    bool is_proxy_;
    lifecycle::Machine machine_{settings_};
    routing::Router router_;
    ReloadPolicy reload_{settings_, machine_, router_};
    IdlePolicy idle_{settings_};
    Jobs jobs_{host_};
    Watchdog watchdog_{settings_, router_, idle_, jobs_, host_};
    CallTimeout call_timeout_{settings_, router_};
    DiscoveryWait discovery_;
    GuestAccess guests_;
    Sleeper sleeper_{settings_, machine_, router_, host_};
    StateReporter reporter_;
    Dispatcher dispatcher_;

    Wants wants_;                             ///< as of the last look at the held requests
    routing::ServerLink::Stage stage_{};      ///< that the lifecycle has been told of
    std::map<SessionId, Instant> finishing_;  ///< and until when each may wait for its answers
};

}  // namespace mcpvisor::policy
