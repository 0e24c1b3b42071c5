#pragma once

#include "mcpvisor/policy/admission.hpp"
#include "mcpvisor/policy/idle.hpp"
#include "mcpvisor/policy/sleeper.hpp"
#include "mcpvisor/policy/state_reporter.hpp"
#include "mcpvisor/policy/watchdog.hpp"

namespace mcpvisor::policy {

/// Takes clients' messages to the router, as `Admission` lets it, and holds those that must wait.
class Dispatcher {
public:
    struct Parts {
        const config::Settings& settings;
        Host& host;
        const lifecycle::Machine& machine;
        routing::Router& router;
        ReloadPolicy& reload;
        IdlePolicy& idle;
        Jobs& jobs;
        Watchdog& watchdog;
        GuestAccess& guests;
        Sleeper& sleeper;
        StateReporter& reporter;
    };

    Dispatcher(Parts parts, std::size_t most_held_bytes) : parts_(parts), held_(most_held_bytes) {}

    void take(SessionId session, const mcp::Message& message, routing::StreamId stream,
              Instant now);
    /// Tries each held message again, and returns what the rest are waiting for.
    Wants release(Instant now);
    /// The process will answer nothing more. What it was sent goes again where that is safe.
    void write_off(Instant now);
    void leave(SessionId session, routing::Abort abort);

    /// Takes out what a session has waiting, for another's `move_in`.
    std::vector<routing::Request> move_out(SessionId session);
    void move_in(std::vector<routing::Request> requests);

    const HoldQueue& held() const { return held_; }
    /// When one last went to a process.
    Instant last_call() const { return last_call_; }

private:
    void reject(routing::Request& request, const mcp::Message& message);
    bool cancel_held(SessionId session, const mcp::Message& message);
    void admit(routing::Request&& request, const mcp::Message& message, Instant now);
    std::optional<Decision> decide(routing::Request& request, const mcp::Message& message,
                                   Instant now);
    bool forward(routing::Request& request, const mcp::Message& message, Instant now);
    void note_call(const mcp::Message& call, Instant now);
    bool answer_instead(const routing::Request& request, const Decision& decision, Instant now);
    void fail(const routing::Request& request, std::string_view why);
    Instant hold_deadline(const routing::Request& request) const;

    Parts parts_;
    HoldQueue held_;
    Instant last_call_ = never;
    bool has_stood_in_ = false;
    Admission admission_{parts_.settings, parts_.machine,  parts_.router, parts_.reload,
                         parts_.guests,   parts_.watchdog, held_};
};

}  // namespace mcpvisor::policy
