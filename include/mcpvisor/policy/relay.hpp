#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/policy/host.hpp"
#include "mcpvisor/policy/instance_status.hpp"
#include "mcpvisor/policy/reload.hpp"
#include "mcpvisor/routing/departures.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::policy {

enum class SessionKind : std::uint8_t {
    conversation,
    one_request,  ///< stateless, so with no client to be kept apart from others, or to be logged
    /// It tries the process by hand, as `mcpvisor call` does. For the clients it is as if it
    /// weren't there; `GuestAccess` sees to that when it comes first.
    guest,
};

/// All that a kind means once a session is in.
constexpr routing::Role role_of(SessionKind kind) {
    if (kind != SessionKind::guest) {
        return {.is_stateless = kind == SessionKind::one_request};
    }
    return {.is_client = false,
            .keeps_lists = false,
            .has_model = false,
            .prints_logs = true,
            .why_mute =
                "the caller is mcpvisor call, which answers no questions without --answer "
                "or --root"};
}

/// A `Relay`, as its sessions use it.
class Sessions {
public:
    struct Move {
        routing::Belongings belongings;
        std::vector<routing::Request> held;
        Instant finish_due = never;
    };

    virtual void join(SessionId session, SessionKind kind) = 0;
    virtual void receive(SessionId session, const mcp::Line& line, routing::StreamId stream,
                         Instant now) = 0;
    /// Whether to stop reading from this session for now.
    virtual bool is_crowded_by(SessionId session) const = 0;
    /// It has sent its last message, but may still read answers, for up to `drainTimeout`.
    virtual void finish(SessionId session, Instant now) = 0;
    virtual void leave(SessionId session, routing::Abort abort) = 0;
    /// Greets the process as a session of our own, whose handshake goes on though it leaves at
    /// once.
    virtual void greet(SessionId self, Instant now) = 0;

    /// Whether what `Host::misplaced` said of it still holds.
    virtual bool is_misplaced(SessionId session) const = 0;
    /// The session leaves next, joins another relay, and is given to `move_in` there.
    virtual Move move_out(SessionId session) = 0;
    virtual void move_in(SessionId session, Move move) = 0;
    /// Fails what it has waiting, as there is nowhere for it to go.
    virtual void turn_away(SessionId session, std::string_view why) = 0;

protected:
    ~Sessions() = default;
};

/// Drives the lifecycle of one server process after another, with no I/O and no clock: it tells the
/// `Machine` what has happened and what each policy wants, and carries out the effects.
///
/// Feed input to it, its `sessions` or its `reload`, then call `settle`; call `settle` again at the
/// deadline that it returns.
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
    ~Relay();

    Sessions& sessions() { return sessions_; }
    const Sessions& sessions() const { return sessions_; }
    ReloadPolicy& reload() { return reload_; }

    // The process

    void step(const lifecycle::Input& input, Instant now);
    /// Starts it, unless it is lazy and has a profile.
    void begin(Instant now);
    void spawn_failed(Generation generation, Failure why, Instant now);
    /// The process is about to be killed, because of this trouble of our own.
    void note_fault(std::string what);
    void from_server(const mcp::Line& line, Instant now);

    // Its settings

    /// They have been edited in place, so a process that is wanted is replaced.
    void reconfigure(bool is_watched, Instant now);
    /// Its next process is a real one, and no connection to the daemon.
    void end_proxy();

    /// Does all that has become possible, and returns when that will next be so.
    Instant settle(Instant now);

    /// Less what only the edge knows: its pid and usage.
    InstanceStatus status() const;
    /// Why a lazy server has a process, for a person; else empty. It reads the whole tree.
    std::string why_awake() const;
    /// No request is held or in flight.
    bool is_idle() const;
    const lifecycle::Machine& machine() const { return machine_; }
    const routing::Router& router() const { return router_; }

private:
    struct Policies;

    void apply_settings(bool is_watched);
    bool may_launch(Instant now) const;
    lifecycle::Fallback fallback() const;
    Releases::Occasion occasion() const;
    void perform(lifecycle::Effect effect, Instant now);
    void launch(Instant now);
    void look(bool has_answered);
    void write_off(Instant now);
    void follow_stage(Instant now);
    void serve_held(Instant now);
    Instant consider_reload(Instant now);
    Instant consider_check(Instant now);
    Instant consider_idleness(Instant now);
    Instant consider_health(Instant now);

    const config::Settings& settings_;
    Host& host_;
    routing::ServerLink::Stage stage_{};  ///< that the lifecycle has been told of
    bool has_looked_ = false;             ///< at the latest tree
    bool has_told_of_wait_ = false;
    lifecycle::Machine machine_{settings_};
    routing::Router router_;
    ReloadPolicy reload_{settings_, machine_, router_};
    std::unique_ptr<Policies> policies_;
    Sessions& sessions_;
};

}  // namespace mcpvisor::policy
