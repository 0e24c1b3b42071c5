#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/upstream.hpp"
#include "mcpvisor/mcp/framer.hpp"
#include "mcpvisor/policy/relay.hpp"
#include "mcpvisor/supervisor/flow_control.hpp"
#include "mcpvisor/supervisor/journal.hpp"
#include "mcpvisor/supervisor/launch.hpp"
#include "mcpvisor/supervisor/lookout.hpp"
#include "mcpvisor/supervisor/release_chooser.hpp"
#include "mcpvisor/supervisor/start_record.hpp"
#include "mcpvisor/telemetry/transcript.hpp"

namespace mcpvisor::supervisor {

class RequestMeter;

/// One place for a process of a server, and the sessions that use it. It joins a `policy::Relay` to
/// the world: it tells the relay what the process does, and carries out what the relay decides.
///
/// An exception in its work costs the process, which is then replaced as after a crash.
class Instance final : policy::Host, io::Upstream::Observer, Pinned {
public:
    /// What it needs of its server, which outlives it.
    struct Services {
        io::Scope scope;
        const config::Definition& definition;
        Journal& journal;
        Watcher& watcher;
        Lookout& lookout;
        Launcher& launcher;
        policy::ProfileStore& profiles;
        platform::ProcessTrees& trees;
        const Environment& own_environment;
        std::function<bool()> may_launch;
        /// Scheduled when its status changes.
        io::Task& changed;
    };

    Instance(Services services, std::string id);
    ~Instance();

    /// Starts it, unless it is lazy and has a profile.
    void begin();
    void command(const lifecycle::Input& input);
    /// Stops it for good. Its server destroys it once the tree is gone.
    void retire(Reason reason, bool urgent = false);
    /// Its only client has sent us this signal, and its stop comes next. The server may act on it
    /// as it would without us, before its stdin ends; SIGTERM is left to that stop.
    void pass_signal(io::Signal signal);
    /// Greets the process ourselves, as `self`.
    void greet(SessionId self);
    /// The first signature that it is given stays.
    void claim(policy::Signature signature);
    void files_changed(const watch::Changes& changes);
    /// See `policy::Relay` for these two.
    void await_reload(watch::Epoch needs);
    void reconfigure();
    /// After giving it input, call `settle` or `received`.
    policy::Relay& relay() { return relay_; }
    /// Does what has become possible.
    void settle();
    /// Also for a command that is given up before any launch.
    void note_failed_start(Reason reason, const Failure& failure) override {
        start_record_.judge().note_failure(reason, failure);
    }

    // For sessions

    void join(SessionId id, Session& session, Session::Kind kind);
    /// The relay has had all of that session's lines that came together.
    void received(SessionId id);
    FlowControl& flow() { return flow_; }
    void finish(SessionId id);
    /// `reserves`: the client is stateless, and will be back.
    void leave(SessionId id, routing::Abort abort, bool reserves);

    const std::string& id() const { return id_; }
    policy::InstanceStatus status() const;
    std::string why_awake() const { return relay_.why_awake(); }
    std::optional<ReleaseChooser::Status> release() const { return releases_.status(); }
    /// See `routing::Greeter::opening`.
    std::string opening() const { return relay_.router().greeter.opening(); }
    std::string last_output() const { return transcript_.last_lines(); }
    bool is_retired() const { return usage_.is_retired; }
    /// Whether its process began in a folder or workspace that the path no longer leads to. It asks
    /// the disk.
    bool is_in_old_folder() const;
    /// For `policy::LaunchGate`, which looks at every instance for each launch.
    const lifecycle::Machine& machine() const { return relay_.machine(); }
    /// It reads the whole tree.
    std::size_t memory(io::Upstream::Measure measure) const;
    bool is_debugged() const override { return upstream_ && upstream_->is_debugged(); }

private:
    // What the relay asks for

    void to_server(Pieces pieces) override;
    void reply_to_server(std::string_view text) override;
    void to_client(SessionId session, const routing::Delivery& delivery) override;
    void log_stray(std::string_view line) override;
    std::uint64_t mark_output() override;
    std::string output_since(std::uint64_t mark) override;
    void report(Event event) override;
    routing::RequestObserver& observer() override;
    void perform(lifecycle::Effect effect, Generation generation) override;
    bool may_launch() override { return services_.may_launch(); }
    bool has_read_input() const override { return upstream_ && upstream_->has_read_input(); }
    bool is_output_paused() const override { return flow_.is_output_paused(); }
    std::vector<ProcessUse> processes() const override;
    std::vector<ProcessView> views() const override;
    std::size_t weigh(std::size_t limit) const override;
    const watch::Verdict& verdict() const override { return services_.watcher.verdict(); }
    void hurry_verdict() override;
    bool look(bool has_answered) override;
    policy::ProfileStore& profiles() override { return services_.profiles; }
    policy::Releases& releases() override { return releases_; }
    Pid pid() const override { return pid_; }
    std::string last_words() override { return transcript_.last_lines(); }
    std::string redact(std::string_view text) const override;
    void finished(SessionId session, std::string why) override;
    void misplaced(SessionId session) override { sessions_.at(session)->move_soon(); }

    // What the process does

    void on_started(Pid pid) override;
    void on_spawn_failed(std::error_code error) override;
    void on_unreachable(const Error& error) override;
    void on_output(std::string_view bytes) override;
    void on_output_closed() override;
    void on_errors(std::string_view bytes) override;
    void on_input_drained() override { flow_.regulate(); }
    void on_exit(ProcessExit exit) override;
    void on_containers_left() override { tell_relay(lifecycle::News::What::containers_left); }
    void on_event(Event event) override { report(std::move(event)); }
    void on_gone() override;

    void launch(Generation generation);
    void read_errors();
    void tell_relay(lifecycle::News::What what, ProcessExit exit = {});
    void on_fault(std::string_view what);
    void release_claim(Session& session);

    Services services_;
    std::string id_;
    io::FaultBoundary faults_;
    policy::Usage usage_;
    SessionsById sessions_;

    telemetry::Transcript transcript_;
    std::unique_ptr<io::Upstream> upstream_;  ///< null between processes
    std::optional<mcp::Framer> framer_;
    std::vector<io::HeldFolder> folders_;
    Pid pid_ = 0;
    WallTime launched_{};
    watch::Epoch seen_at_launch_;  ///< none at the first
    std::optional<Error> launch_error_;
    io::Task launch_failed_;
    io::Timer close_input_;
    io::Timer show_prompt_;
    io::Timer slow_start_;
    ReleaseChooser releases_;

    policy::Relay relay_;
    std::unique_ptr<RequestMeter> meter_;
    FlowControl flow_;
    StartRecord start_record_{faults_.scope(),
                              {id_, services_.definition, services_.own_environment,
                               services_.journal, relay_, sessions_, transcript_}};
    io::Timer timer_;
    bool is_signalled_ = false;
    bool has_dropped_replies_ = false;
    bool is_abandoned_ = false;  ///< its command can't be run, and this process is ending
};

}  // namespace mcpvisor::supervisor
