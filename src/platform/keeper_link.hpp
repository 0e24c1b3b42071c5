#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "back_end.hpp"
#include "containers.hpp"
#include "lifeline.hpp"
#include "mailbox.hpp"
#include "mcpvisor/io/secret.hpp"
#include "mcpvisor/platform/process_tree.hpp"
#include "mcpvisor/platform/service_manager.hpp"
#include "reaper.hpp"
#include "system.hpp"
#include "tree_record.hpp"

namespace mcpvisor::platform {

/// The supervisor's side of one tree's keeper. It starts the keeper, gives it orders, turns its
/// reports into news, and finishes its job if it is killed. Destroying it has the keeper end the
/// tree.
class KeeperLink : Pinned {
public:
    struct Handlers {
        /// Passes on all that the tree has written, ahead of the news of an exit.
        io::Callback read_to_end;
        /// The last call: nothing is left that we need wait for.
        io::Callback gone;
    };

    KeeperLink(io::Scope scope, Reaper& reaper, io::Upstream::Observer& observer, Handlers handlers)
        : scope_(scope),
          reaper_(reaper),
          observer_(observer),
          handlers_(std::move(handlers)),
          next_kill_(scope, [this] { kill_orphans(); }),
          released_(scope, [this] { finish(); }) {}

    ~KeeperLink() { let_keeper_go(); }

    /// Throws if it can't.
    void start(TreePlan plan, const std::string& runtime_folder, std::array<int, 3> standard) {
        Command& command = plan.command;
        for (const char* name : service_variables) {
            command.environment.erase(name);
        }
        Mailbox::announce(plan.hand_over, command.environment);
        brief_.marker = new_marker();
        brief_.record = record_path(runtime_folder, brief_.marker);
        brief_.policy = std::move(plan.policy);
        // Not by its marker, which may be the same on another machine that uses the engine.
        brief_.containers = Containers::label(command, io::make_secret().substr(0, 32));
        follow(keeper::start(brief_, std::move(command), standard),
               pipe_of(getpid(), standard[STDERR_FILENO]));
    }

    void order(keeper::Order order) {
        has_successor_ &= order != keeper::Order::expect_no_successor;
        if (keeper_is_alive_ && keeper_ > 0) {  // to `kill`, any other number means many
            keeper::give(order, lifeline_);
            ::kill(keeper_, SIGCONT);  // our own unreaped child, so the pid is still its
        }
    }

    /// Takes those that have come, now.
    void read_reports() {
        keeper::Report report;
        while (reports_) {
            switch (keeper::take_report(lifeline_, report)) {
            case keeper::Heard::report: scope_.guard([&] { take(report); }); break;
            case keeper::Heard::nothing_yet: return;
            case keeper::Heard::end: reports_.reset(); break;
            }
        }
    }

    /// Parents first, without those that would be spared.
    Processes members() const {
        return keeper_is_alive_ ? lineage_->members(brief_.policy) : Processes{};
    }

    /// The launched process, while it lives.
    std::optional<ProcessInfo> server() const {
        const auto server = has_exited_ ? std::nullopt : inspect_process(brief_.policy.group);
        return server && server->parent == keeper_ ? server : std::nullopt;
    }

private:
    void follow(keeper::Started keeper, std::uint64_t errors) {
        reports_.reset();
        lifeline_ = std::move(keeper.lifeline);
        reports_.emplace(scope_, lifeline_.get(), [this](unsigned) { read_reports(); });
        reports_->watch(io::Poll::readable);
        keeper_is_alive_ = true;
        keeper_ = keeper.pid;
        lineage_ = Lineage::of({inspect_process(keeper_).value_or(ProcessInfo{.pid = keeper_}),
                                brief_.marker, brief_.record, errors});
        reaper_.expect(keeper.pid,
                       [this](ProcessExit exit) { scope_.guard([&] { keeper_exited(exit); }); });
    }

    void take(const keeper::Report& report) {
        using Kind = keeper::Report::Kind;
        const auto process = fmt::format("{} (pid {})", report.text.data(), report.value);
        switch (report.kind) {
        case Kind::started:
            brief_.policy.group = report.value;
            lineage_->note_server(report.value);
            observer_.on_started(report.value);
            break;
        case Kind::spawn_failed:
            observer_.on_spawn_failed({report.value, std::generic_category()});
            break;
        case Kind::exited:
        case Kind::exited_with_tree: {
            has_exited_ = true;
            handlers_.read_to_end();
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
                fmt::format(
                    "can't tell which container is its own, and so won't stop it; give {0} run "
                    "a --name, or make {0} itself the command",
                    report.text.data())));
            break;
        case Kind::stopping_containers: observer_.on_containers_left(); break;
        case Kind::stopped_containers:
            observer_.on_event(Containers::event(static_cast<Containers::Outcome>(report.value),
                                                 report.text.data()));
            break;
        case Kind::spared_helper:
            observer_.on_event(notice(
                Severity::info, Reason::escaped,
                fmt::format("left {} running until the others that use it have gone", process)));
            break;
        case Kind::released:
            let_keeper_go();
            released_.schedule();  // as we may be within a call from its output
            break;
        case Kind::cannot_signal:
            observer_.on_event(cleanup_failed(
                Reason::unkillable, fmt::format("can't end {}, which is another user's", process)));
            break;
        }
    }

    void keeper_exited(ProcessExit exit) {
        keeper_is_alive_ = false;
        read_reports();
        if (released_.is_scheduled()) {
            return;
        }
        if (exit.succeeded()) {
            lineage_->note_spared(brief_.policy, reaper_);
            finish();
            return;
        }
        scope_.guard([&] {
            observer_.on_event(
                cleanup_failed(Reason::crashed,
                               fmt::format("its keeper {}; ending what it left", exit.describe())));
        });
        handlers_.read_to_end();
        if (!std::exchange(has_exited_, true)) {
            // The server dies with its keeper, or at our hands.
            scope_.guard([&] { observer_.on_exit({.signal = SIGKILL, .signal_name = "SIGKILL"}); });
        }
        kill_orphans();
    }

    void let_keeper_go() {
        if (std::exchange(keeper_is_alive_, false)) {
            reaper_.expect(keeper_, [](ProcessExit) {});
        }
    }

    void kill_orphans() {
        const auto victims = lineage_->orphans(brief_.policy, reaper_);
        if (victims.empty()) {
            if (!std::exchange(owes_containers_, false) || !hand_on_containers()) {
                remove_record(brief_.record);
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
    bool hand_on_containers() {
        auto& containers = brief_.containers;
        containers = containers ? containers : recall_containers(brief_.record);
        if (!containers) {
            return false;
        }
        try {
            follow(keeper::start_for_containers(brief_), 0);
        } catch (const Error&) {
            observer_.on_event(containers->failure());
            return false;
        }
        if (!has_successor_) {
            order(keeper::Order::expect_no_successor);
        }
        return true;
    }

    void finish() {
        reports_.reset();
        handlers_.gone();
    }

    io::Scope scope_;
    Reaper& reaper_;
    io::Upstream::Observer& observer_;
    Handlers handlers_;
    keeper::Brief brief_;
    Pid keeper_ = 0;
    std::unique_ptr<Lineage> lineage_;
    io::Fd lifeline_;
    std::optional<io::Poll> reports_;
    io::Timer next_kill_;
    Duration kill_interval_ = 1ms;
    io::Task released_;
    bool keeper_is_alive_ = false;
    bool has_exited_ = false;
    bool has_successor_ = true;
    bool owes_containers_ = true;  ///< no keeper has yet been started just for them
};

}  // namespace mcpvisor::platform
