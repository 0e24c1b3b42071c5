#pragma once

#include <functional>
#include <string>
#include <vector>

#include "mcpvisor/io/held_folder.hpp"
#include "mcpvisor/io/signal.hpp"
#include "mcpvisor/policy/relay.hpp"
#include "mcpvisor/supervisor/flow_control.hpp"
#include "mcpvisor/supervisor/request_meter.hpp"

namespace mcpvisor::supervisor {

/// One place for a process of a server, and the sessions that use it. It gives a `policy::Relay`
/// its clock, its process and its clients, and decides nothing.
///
/// An exception in its work costs the process, which is then replaced as after a crash.
class Instance final : policy::Host, Process::Listener, Pinned {
public:
    /// What it needs of its server, which outlives it.
    struct Services {
        io::Scope scope;
        const config::Definition& definition;
        Journal& journal;
        Sources& sources;
        Launcher& launcher;
        policy::ProfileStore& profiles;
        std::function<bool()> may_launch;
        /// Scheduled when its status changes.
        io::Task& changed;
    };

    Instance(Services services, std::string id);

    /// Starts it, unless it is lazy and has a profile.
    void begin();
    void command(const lifecycle::Input& input);
    /// Stops it for good. Its server destroys it once the tree is gone.
    void retire(Reason reason, bool urgent = false);
    /// Its only client has sent us this signal, and its stop comes next.
    void pass_signal(io::Signal signal) { process_.pass_signal(signal); }
    /// Greets the process ourselves, as `self`.
    void greet(SessionId self);
    /// The first signature that it is given stays.
    void claim(policy::Signature signature);
    void files_changed(const watch::Changes& changes);
    /// See `policy::Relay` for these two.
    void await_reload(watch::Epoch needs);
    void reconfigure();
    void end_proxy() { relay_.end_proxy(); }
    /// Does what has become possible.
    void settle();

    // For sessions

    void join(SessionId id, Endpoint& session, policy::SessionKind kind);
    /// After all the lines that have come together, call `received`.
    void receive(SessionId id, const mcp::Line& line, routing::StreamId stream, Instant now) {
        relay_.from_client(id, line, stream, now);
    }
    void received(SessionId id);
    bool has_room_for(SessionId id) const { return flow_.has_room_for(id); }
    bool is_only_client(SessionId id) const { return relay_.router().clients().only() == id; }
    void drained() { flow_.regulate(); }
    void finish(SessionId id);
    /// See `policy::Relay` for these four.
    bool is_misplaced(SessionId id) const { return relay_.is_misplaced(id); }
    policy::Relay::Move move_out(SessionId id) { return relay_.move_out(id); }
    void move_in(SessionId id, policy::Relay::Move move) { relay_.move_in(id, std::move(move)); }
    void turn_away(SessionId id, std::string_view why) { relay_.turn_away(id, why); }
    /// `reserves`: the client is stateless, and will be back.
    void leave(SessionId id, routing::Abort abort, bool reserves);

    const std::string& id() const { return id_; }
    policy::InstanceStatus status() const;
    bool is_retired() const { return usage_.is_retired; }
    /// Whether its process began in a folder or workspace that the path no longer leads to. It asks
    /// the disk.
    bool is_in_old_folder() const;
    /// For `policy::LaunchGate`, which looks at every instance for each launch.
    const lifecycle::Machine& machine() const { return relay_.machine(); }
    /// It reads the whole tree.
    std::size_t memory(io::Upstream::Measure measure) const { return process_.memory(measure); }
    bool is_debugged() const override { return process_.is_debugged(); }

private:
    void to_server(Pieces pieces) override { process_.write_line(pieces); }
    void reply_to_server(std::string_view text) override { process_.write_reply(text); }
    void to_client(SessionId session, const routing::Delivery& delivery) override;
    void log_stray(std::string_view line) override { process_.log_stray(line); }
    void report(Event event) override;
    routing::RequestObserver& observer() override { return meter_; }
    void perform(lifecycle::Effect effect, Generation generation) override;
    bool may_launch() override { return services_.may_launch(); }
    bool has_read_input() const override { return process_.has_read_input(); }
    bool is_output_paused() const override { return process_.is_paused(); }
    std::vector<ProcessUse> processes() const override { return process_.processes(); }
    std::size_t weigh(std::size_t limit) const override;
    const watch::Verdict& verdict() const override { return services_.sources.verdict(); }
    void hurry_verdict() override { services_.sources.hurry(); }
    policy::ProfileStore& profiles() override { return services_.profiles; }
    std::string last_words() override { return process_.last_words(); }
    std::string redact(std::string_view text) const override;
    void finished(SessionId session, std::string why) override;
    void misplaced(SessionId session) override { sessions_.at(session)->move_soon(); }

    void on_started(int pid) override;
    void on_launch_failed(const Error& error) override;
    void on_output(std::string_view bytes) override;
    void on_input_drained() override { flow_.regulate(); }
    void on_news(lifecycle::News::What what, ProcessExit exit) override;
    void on_fault(std::string_view what);
    void release_claim(Endpoint& session);

    Services services_;
    std::string id_;
    io::FaultBoundary faults_;
    policy::Usage usage_;
    Endpoints sessions_;
    Process process_;
    std::vector<io::HeldFolder> folders_;  ///< of its process
    policy::Relay relay_;
    RequestMeter meter_;
    FlowControl flow_;
    io::Timer timer_;
    bool is_abandoned_ = false;  ///< its command can't be run, and this process is ending
};

}  // namespace mcpvisor::supervisor
