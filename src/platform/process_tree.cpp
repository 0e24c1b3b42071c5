#include "mcpvisor/platform/process_tree.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <utility>

#include "back_end.hpp"
#include "containers.hpp"
#include "lifeline.hpp"
#include "mailbox.hpp"
#include "mcpvisor/command/debugger.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/secret.hpp"
#include "mcpvisor/io/signal.hpp"
#include "mcpvisor/io/stream.hpp"
#include "mcpvisor/platform/self.hpp"
#include "mcpvisor/platform/service_manager.hpp"
#include "reaper.hpp"
#include "system.hpp"
#include "tree_record.hpp"

namespace mcpvisor::platform {
namespace {

/// While a server has yet to answer, its keeper looks for its container at doubling intervals.
constexpr Duration first_look_interval = 250ms;
constexpr Duration last_look_interval = 64s;

/// A command and all that it starts, under a keeper. Destroying it has the keeper end them.
class ProcessTree final : public io::Upstream {
public:
    ProcessTree(io::Scope scope, Reaper& reaper, const std::string& runtime_folder, TreePlan plan,
                Observer& observer);
    ~ProcessTree() override;

    void write_line(Pieces pieces) override;
    std::size_t queued() const override { return input_->queued(); }
    bool has_read_input() const override { return input_->is_all_read(); }
    void pause_output(bool paused) override { output_->pause(paused); }
    void close_input() override;
    void pass_signal(io::Signal signal) override;
    void expect_no_successor() override;
    void terminate() override { order(keeper::Order::terminate); }
    void kill() override { order(keeper::Order::kill); }
    std::size_t memory(Measure measure) const override;
    bool is_debugged() const override;
    std::vector<ProcessUse> processes() const override;

private:
    std::vector<ProcessInfo> members() const;
    void follow(keeper::Started keeper, std::uint64_t errors);
    void take_output(std::string_view bytes);
    void ask_for_look();
    void order(keeper::Order order) const;
    void read_reports();
    void take(const keeper::Report& report);
    void keeper_exited(ProcessExit exit);
    void let_keeper_go();
    void kill_orphans();
    bool hand_on_containers();
    void read_to_end();
    void finish();

    io::Scope scope_;
    Reaper& reaper_;
    Observer& observer_;
    KillPolicy policy_;
    std::string marker_;
    std::string record_;
    std::optional<Containers> labelled_;
    bool owes_containers_ = true;  ///< no keeper has yet been started just for them
    bool has_successor_ = true;
    enum class Talk : std::uint8_t { none, addressed, answered } talk_ = Talk::none;
    pid_t keeper_ = 0;
    std::unique_ptr<Lineage> lineage_;
    bool keeper_is_alive_ = true;
    bool has_exited_ = false;
    io::Fd lifeline_;
    std::optional<io::Poll> reports_;
    std::optional<io::Stream> input_;
    std::optional<io::Stream> output_;
    std::optional<io::Stream> errors_;
    io::Timer next_kill_;
    Duration kill_interval_ = 1ms;
    io::Task released_;
    io::Timer next_look_;
    Duration look_interval_ = first_look_interval;
};

ProcessTree::ProcessTree(io::Scope scope, Reaper& reaper, const std::string& runtime_folder,
                         TreePlan plan, Observer& observer)
    : scope_(scope),
      reaper_(reaper),
      observer_(observer),
      policy_(std::move(plan.policy)),
      marker_(new_marker()),
      record_(record_path(runtime_folder, marker_)),
      next_kill_(scope, [this] { kill_orphans(); }),
      released_(scope, [this] { finish(); }),
      next_look_(scope, [this] { ask_for_look(); }) {
    io::Pipe input = io::make_pipe();
    io::Pipe output = io::make_pipe();
    io::Pipe errors = io::make_pipe();
    // The last descriptors are for callers, or nobody could tell a full daemon to stop a server.
    if (const int limit = getdtablesize(); errors.write.get() >= limit - std::min(32, limit / 3)) {
        errno = EMFILE;
        io::throw_errno("start a process");
    }

    input_.emplace(scope, std::move(input.write),
                   io::Stream::Handlers{.drained = [this] { observer_.on_input_drained(); }});
    output_.emplace(scope, std::move(output.read),
                    io::Stream::Handlers{.data = [this](auto bytes) { take_output(bytes); },
                                         .end =
                                             [this] {
                                                 read_reports();  // they may say why
                                                 observer_.on_output_closed();
                                             }});
    errors_.emplace(scope, std::move(errors.read), io::Stream::Handlers{.data = [this](auto bytes) {
                        observer_.on_errors(bytes);
                    }});

    Command& command = plan.command;
    for (const char* name : service_variables) {
        command.environment.erase(name);
    }
    Mailbox::announce(plan.hand_over, command.environment);
    // Not by its marker, which may be the same on another machine that uses the engine.
    labelled_ = Containers::label(command, io::make_secret().substr(0, 32));
    follow(keeper::start({marker_, record_, policy_, labelled_}, std::move(command),
                         {input.read.get(), output.write.get(), errors.write.get()}),
           pipe_of(getpid(), errors.write.get()));
}

void ProcessTree::follow(keeper::Started keeper, std::uint64_t errors) {
    reports_.reset();
    lifeline_ = std::move(keeper.lifeline);
    reports_.emplace(scope_, lifeline_.get(), [this](unsigned) { read_reports(); });
    reports_->watch(io::Poll::readable);
    keeper_is_alive_ = true;
    keeper_ = keeper.pid;
    lineage_ = Lineage::of(
        {inspect_process(keeper_).value_or(ProcessInfo{.pid = keeper_}), marker_, record_, errors});
    reaper_.expect(keeper.pid,
                   [this](ProcessExit exit) { scope_.guard([&] { keeper_exited(exit); }); });
}

ProcessTree::~ProcessTree() {
    let_keeper_go();
}

void ProcessTree::let_keeper_go() {
    if (std::exchange(keeper_is_alive_, false)) {
        reaper_.expect(keeper_, [](ProcessExit) {});
    }
}

void ProcessTree::write_line(Pieces pieces) {
    input_->write_line(pieces);
    if (talk_ == Talk::none) {
        talk_ = Talk::addressed;
        next_look_.set_after(look_interval_);
    }
}

void ProcessTree::take_output(std::string_view bytes) {
    // Not at the first byte, which may be a wrapper's banner.
    if (talk_ != Talk::answered && contains(bytes, "jsonrpc")) {
        talk_ = Talk::answered;
        next_look_.set(never);
        order(keeper::Order::note_answered);
    }
    observer_.on_output(bytes);
}

void ProcessTree::ask_for_look() {
    order(keeper::Order::note_starting);
    if (look_interval_ < last_look_interval) {
        next_look_.set_after(look_interval_ *= 2);
    }
}

void ProcessTree::close_input() {
    order(keeper::Order::note_input_closed);
    input_->finish();
}

void ProcessTree::expect_no_successor() {
    has_successor_ = false;
    order(keeper::Order::expect_no_successor);
}

std::vector<ProcessInfo> ProcessTree::members() const {
    return keeper_is_alive_ ? lineage_->members(policy_) : std::vector<ProcessInfo>{};
}

std::size_t ProcessTree::memory(Measure measure) const {
    std::size_t bytes = 0;
    for (const auto& process : members()) {
        bytes += measure == Measure::resident ? process.resident_bytes : proportional_size(process);
    }
    return bytes;
}

bool ProcessTree::is_debugged() const {
    return std::ranges::any_of(members(), [](const ProcessInfo& process) {
        return is_traced(process.pid) ||
               command::invites_debugger(arguments_of(process.pid), environment_of(process.pid));
    });
}

std::vector<ProcessUse> ProcessTree::processes() const {
    std::vector<ProcessUse> uses;
    for (const auto& process : members()) {
        uses.push_back({process.pid, process.started, age_of(process), process.cpu});
    }
    return uses;
}

void ProcessTree::pass_signal(io::Signal signal) {
    const auto server = has_exited_ ? std::nullopt : inspect_process(policy_.group);
    if (server && server->parent == keeper_) {
        send_signal(*server, number_of(signal));
    }
}

void ProcessTree::order(keeper::Order order) const {
    if (keeper_is_alive_ && keeper_ > 0) {  // to `kill`, any other number means many
        keeper::give(order, lifeline_);
        ::kill(keeper_, SIGCONT);  // our own unreaped child, so the pid is still its
    }
}

void ProcessTree::read_reports() {
    keeper::Report report;
    while (reports_) {
        const auto count = read(lifeline_.get(), &report, sizeof report);
        if (count == sizeof report) {
            scope_.guard([&] { take(report); });
        } else if (count < 0 && errno == EAGAIN) {
            return;
        } else if (count >= 0 || errno != ECONNRESET) {  // a reset comes ahead of the last reports
            reports_.reset();
        }
    }
}

void ProcessTree::take(const keeper::Report& report) {
    using Kind = keeper::Report::Kind;
    const auto process = fmt::format("{} (pid {})", report.text.data(), report.value);
    switch (report.kind) {
    case Kind::started:
        policy_.group = report.value;
        lineage_->note_server(report.value);
        observer_.on_started(report.value);
        break;
    case Kind::spawn_failed: observer_.on_spawn_failed(report.value); break;
    case Kind::exited:
    case Kind::exited_with_tree: {
        has_exited_ = true;
        read_to_end();
        auto exit = exit_from_wait_status(report.value);
        exit.was_tree_signalled = report.kind == Kind::exited_with_tree;
        observer_.on_exit(exit);
        break;
    }
    case Kind::killed_escapee:
        observer_.on_event(
            {.kind = Event::Kind::escapee_killed,
             .reason = Reason::escaped,
             .text = fmt::format("ended {}, which had left its process group", process)});
        break;
    case Kind::awaiting_container:
        observer_.on_event(notice(Severity::info, Reason::system,
                                  "waiting for the container of an earlier launch to stop"));
        break;
    case Kind::unknown_container:
        observer_.on_event(notice(
            Severity::warning, Reason::system,
            fmt::format("can't tell which container is its own, and so won't stop it; give {0} run "
                        "a --name, or make {0} itself the command",
                        report.text.data())));
        break;
    case Kind::stopping_containers: observer_.on_containers_left(); break;
    case Kind::stopped_containers:
        observer_.on_event(
            Containers::event(static_cast<Containers::Outcome>(report.value), report.text.data()));
        break;
    case Kind::spared_helper:
        observer_.on_event(
            notice(Severity::info, Reason::escaped,
                   fmt::format("left {} running until the others that use it have gone", process)));
        break;
    case Kind::released:
        let_keeper_go();
        released_.schedule();  // as we may be within a call from its output
        break;
    case Kind::cannot_signal:
        observer_.on_event({.kind = Event::Kind::cleanup_failed,
                            .reason = Reason::unkillable,
                            .severity = Severity::warning,
                            .text = fmt::format("can't end {}, which is another user's", process)});
        break;
    }
}

void ProcessTree::keeper_exited(ProcessExit exit) {
    keeper_is_alive_ = false;
    read_reports();
    if (released_.is_scheduled()) {
        return;
    }
    if (exit.succeeded()) {
        lineage_->note_spared(policy_, reaper_);
        finish();
        return;
    }
    scope_.guard([&] {
        observer_.on_event(
            {.kind = Event::Kind::cleanup_failed,
             .reason = Reason::crashed,
             .severity = Severity::warning,
             .text = fmt::format("its keeper {}; ending what it left", exit.describe())});
    });
    read_to_end();
    if (!std::exchange(has_exited_, true)) {
        // The server dies with its keeper, or at our hands.
        scope_.guard([&] { observer_.on_exit({.signal = "SIGKILL"}); });
    }
    kill_orphans();
}

void ProcessTree::kill_orphans() {
    const auto victims = lineage_->orphans(policy_, reaper_);
    if (victims.empty()) {
        if (!std::exchange(owes_containers_, false) || !hand_on_containers()) {
            remove_record(record_);
            finish();
        }
        return;
    }
    for (const auto& victim : victims) {
        send_signal(victim, SIGKILL);
    }
    next_kill_.set_after(kill_interval_);
    kill_interval_ = std::min<Duration>(kill_interval_ + 1ms, 1s);
}

/// To a new keeper. Returns whether there is one.
bool ProcessTree::hand_on_containers() {
    const auto containers = labelled_ ? labelled_ : recall_containers(record_);
    if (!containers) {
        return false;
    }
    try {
        follow(keeper::start_for_containers({marker_, record_, policy_, containers}), 0);
    } catch (const Error&) {
        constexpr auto failed = Containers::Outcome::failed;
        observer_.on_event(Containers::event(failed, containers->describe(failed)));
        return false;
    }
    if (!has_successor_) {
        order(keeper::Order::expect_no_successor);
    }
    return true;
}

void ProcessTree::read_to_end() {
    scope_.guard([&] { errors_->drain(); });
    scope_.guard([&] { output_->drain(); });
}

void ProcessTree::finish() {
    next_look_.set(never);
    read_to_end();
    for (auto* stream : {&input_, &output_, &errors_}) {
        (*stream)->close();
    }
    reports_.reset();
    observer_.on_gone();
}

}  // namespace

ProcessTrees::ProcessTrees(io::Loop& loop) : reaper_(std::make_unique<Reaper>(loop)) {}

ProcessTrees::~ProcessTrees() = default;

std::unique_ptr<io::Upstream> ProcessTrees::launch(io::Scope scope, TreePlan plan,
                                                   io::Upstream::Observer& observer) {
    return std::make_unique<ProcessTree>(scope, *reaper_, runtime_folder, std::move(plan),
                                         observer);
}

}  // namespace mcpvisor::platform
