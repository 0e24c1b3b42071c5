#pragma once

#include <map>
#include <optional>

#include "admission.hpp"
#include "mcpvisor/policy/relay.hpp"

namespace mcpvisor::policy {

/// Takes the sessions' messages to the router as `Admission` lets it, and has charge of those that
/// wait until they go, fail or leave with their session.
class Dispatcher final : public Sessions, Pinned {
public:
    explicit Dispatcher(Parts& parts) : parts_(parts) {}

    void join(SessionId session, SessionKind kind) override;
    void receive(SessionId session, const mcp::Line& line, routing::StreamId stream,
                 Instant now) override;
    bool is_crowded_by(SessionId session) const override { return held_.is_crowded_by(session); }
    void finish(SessionId session, Instant now) override;
    void leave(SessionId session, routing::Abort abort) override;
    void greet(SessionId self, Instant now) override;
    bool is_misplaced(SessionId session) const override { return wants_.own_roots == session; }
    Move move_out(SessionId session) override;
    void move_in(SessionId session, Move move) override;
    void turn_away(SessionId session, std::string_view why) override;

    /// Tries each held message again.
    void release(Instant now);
    /// What the rest were waiting for, as of the last `release`.
    const Wants& wants() const { return wants_; }
    /// Ends the sessions that have finished, and have had their answers or their time. Returns when
    /// the next one's time is up.
    Instant end_finished(Instant now);
    /// The process will answer nothing more. What it was sent goes again where that is safe.
    void write_off(Instant now);

    /// When one last went to a process.
    Instant last_call() const { return last_call_; }

private:
    void take(SessionId session, const mcp::Message& message, routing::StreamId stream,
              Instant now);
    void reject(routing::Request& request, const mcp::Message& message);
    bool cancel_held(SessionId session, const mcp::Message& message);
    void admit(routing::Request&& request, const mcp::Message& message, Instant now);
    template <typename GetMessage>
    std::optional<Decision> follow_admission(routing::Request& request, GetMessage message,
                                             Instant now);
    void forward(routing::Request&& request, const mcp::Message& message, Instant now);
    void note_call(const mcp::Message& call, Instant now);
    bool answer_instead(routing::Request& request, const Decision& decision, Instant now);
    std::string note_of(std::string_view what) const;
    void fail(const routing::Request& request, std::string_view why);
    void abort_held(SessionId session, routing::Abort abort);

    Parts& parts_;
    HoldQueue& held_ = parts_.held;
    Admission admission_{parts_};
    Wants wants_;
    std::map<SessionId, Instant> finishing_;  ///< and until when each may wait for its answers
    Instant last_call_ = never;
    bool has_stood_in_ = false;
};

}  // namespace mcpvisor::policy
