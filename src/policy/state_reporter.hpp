#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/last_words.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/config/settings.hpp"
#include "mcpvisor/lifecycle/machine.hpp"
#include "mcpvisor/policy/host.hpp"
#include "mcpvisor/policy/instance_status.hpp"

namespace mcpvisor::policy {

/// Why a request is failed without reaching the server.
enum class Refusal : std::uint8_t {
    stopped,
    stuck,
    obstacle,      ///< its files can't be run
    last_failure,  ///< no launch is near
    other_roots,   ///< the single process has another client's
    timed_out,     ///< `holdTimeout`
};

/// Puts a lifecycle into words: one event for each change of state, with its cause and its time,
/// and for each request that fails, the cause and the fix. An event reads on from the server's
/// name.
class StateReporter {
public:
    StateReporter(std::string name, const lifecycle::Machine& machine,
                  const config::Settings& settings, Host& host, bool is_proxy)
        : name_(std::move(name)),
          machine_(machine),
          settings_(settings),
          host_(host),
          is_proxy_(is_proxy) {}

    void restarting(Instant now) { restart_began_ = now; }

    /// `changes` are the files that it takes in.
    void launched(std::string changes, const Strings& own_writes) {
        changes_ = std::move(changes);
        fault_.clear();
        for (const auto& path : own_writes) {
            host_.warn(Reason::watch,
                       fmt::format("{0} has changed before five restarts in a row; if the server "
                                   "writes it itself, add --ignore '{0}'",
                                   path));
        }
    }

    void killing() {
        host_.report(notice(Severity::info, Reason::sigkill,
                            fmt::format("still running {} after SIGTERM; sent SIGKILL",
                                        format_duration(settings_.stop_timeout))));
    }

    bool is_proxy() const { return is_proxy_; }
    void end_proxy() { is_proxy_ = false; }

    /// The system's or the server's own words for the failure that comes next.
    void set_detail(Failure detail) { detail_ = std::move(detail); }
    void note_fault(std::string what) { fault_ = std::move(what); }

    void ended(Instant now) {
        const auto& ending = machine_.ending();
        const Failure words = describe_ending();
        last_ending_ = words.text();
        cause_size_ = words.cause.size();
        fix_size_ = words.fix.size();
        const bool has_died =
            ending.is_failure || ending.reason == Reason::crashed || ending.reason == Reason::hung;
        const auto output = has_died ? host_.last_words() : "";
        last_failure_ = explain(last_ending_, output);
        last_output_ = LastWords(output).why();
        if (ending.reason == Reason::exited) {
            host_.report(notice(Severity::info, ending.reason,
                                last_ending_ + "; the next request starts it again"));
        }
        if (!ending.is_failure) {
            return;
        }
        if (ending.falls_back) {
            return;  // whoever chose that way tells of the next
        }
        restart_began_ = never;
        std::string plan;
        if (const Instant next = machine_.next_launch(); next != never) {
            plan = next > now ? "; next try in " + format_duration(next - now) : "; restarting";
        }
        host_.warn(ending.reason, last_ending_ + plan);
    }

    /// Reports the state, if it is new.
    void follow(Instant now) {
        const State state = machine_.state();
        if (std::exchange(state_, state) == state) {
            return;
        }
        if (state == State::ready && is_proxy_) {
            // The daemon tells of the server itself.
            const bool is_back = std::exchange(was_ready_, true);
            report_state(state, is_back ? Severity::info : Severity::detail,
                         "connected to the daemon");
        } else if (state == State::ready) {
            report_state(state, Severity::info, describe_ready(now));
        } else if (machine_.is_stuck()) {
            report_state(state, Severity::error, std::string(stuck_words));
        } else if (state == State::failed) {
            report_state(state, Severity::error,
                         (machine_.failures() == 1
                              ? "failed"
                              : fmt::format("failed {} times in a row", machine_.failures())) +
                             "; waiting for a change or a request");
        } else {
            report_state(state, Severity::detail, std::string(to_string(state)));
        }
    }

    /// "exited with status 3"
    std::string_view last_ending() const { return last_ending_; }
    /// How that begins and ends. The fix is empty if we know none.
    std::string_view last_cause() const { return last_ending().substr(0, cause_size_); }
    std::string_view last_fix() const {
        return last_ending().substr(last_ending_.size() - fix_size_);
    }
    /// Of what a process that died had printed, the line that best says why.
    std::string_view last_output() const { return last_output_; }
    /// The ending for a client: with the server's name and last output, and without secrets.
    const std::string& last_failure() const { return last_failure_; }

    /// For the model, after `ended`. Empty for an end that somebody asked for.
    std::string explain_loss() const {
        std::string why;
        switch (machine_.ending().reason) {
        case Reason::crashed:
        case Reason::exited: why = last_ending_; break;
        case Reason::idle:
            why = settings_.lazy && !settings_.idle_stop ? "had been quiet"
                                                         : "had been quiet for its idleStop";
            break;
        case Reason::put_to_sleep: why = "had been put to sleep"; break;
        case Reason::hung: why = "had been silent for its hangTimeout"; break;
        case Reason::unhealthy: why = "had missed three health probes"; break;
        case Reason::bloated: why = "had passed its maxMemory"; break;
        case Reason::demanded: why = "was needed under other roots"; break;
        case Reason::takeover: why = "was moved to another daemon"; break;
        default: return {};
        }
        return explain(fmt::format(
            "was restarted before this call, as it {}. What it had in memory from earlier "
            "calls is gone; set up again whatever you rely on.",
            why));
    }

    std::string explain(std::string_view what, std::string_view last_words = {}) const {
        return host_.redact(fmt::format("{} {}{}{}", name_, what,
                                        last_words.empty() ? "" : "\nIts last output:\n",
                                        last_words));
    }

    std::string explain_wait(std::string_view why) const {
        return explain(fmt::format(
            "has not run this call: {}; try again, or cut that short with: mcpvisor restart {}",
            why, name_));
    }

    std::string explain(Refusal refusal, Duration waited) const {
        const watch::Verdict& files = host_.verdict();
        switch (refusal) {
        case Refusal::stopped: return explain("is stopped; start it with: mcpvisor start " + name_);
        case Refusal::stuck: return explain(stuck_words);
        case Refusal::obstacle: return explain("can't run its latest code: " + files.obstacle.text);
        case Refusal::last_failure: return last_failure_;
        case Refusal::other_roots:
            return explain(
                "has a single process, and another client has given it other roots; close that "
                "client, or use another share mode");
        case Refusal::timed_out: break;
        }
        if (!files.building && host_.is_debugged()) {
            return explain(
                fmt::format("is under a debugger, and is being waited for; let it continue, "
                            "or run: mcpvisor restart {}",
                            name_));
        }
        return explain(
            fmt::format("is still {} after {}; try again, or raise holdTimeout (--hold-timeout)",
                        files.building ? "being built" : "not ready", format_duration(waited)),
            files.building ? "" : host_.last_words());
    }

private:
    using State = lifecycle::State;

    Failure describe_ending() const {
        const auto& ending = machine_.ending();
        if (!fault_.empty()) {
            return {"was killed, as mcpvisor failed in serving it: " + fault_};
        }
        if (is_proxy_ && ending.reason == Reason::crashed) {
            return {"lost its connection to the daemon"};
        }
        switch (ending.reason) {
        case Reason::spawn_failed: return {"can't start: " + detail_.cause, detail_.fix};
        case Reason::handshake_failed:
            return {(is_proxy_ ? "failed in the daemon: " : "refused the handshake: ") +
                    detail_.text()};
        case Reason::start_timeout:
            return {
                "did not answer within " + format_duration(machine_.start_patience()),
                "check that it is an MCP server on stdio, or raise startTimeout (--start-timeout)"};
        case Reason::hung:
            return {
                "was replaced, having been silent for its hangTimeout (--hang-timeout), though "
                "probed"};
        case Reason::crashed:
        case Reason::exited:
            return {(ending.exit ? ending.exit->describe() : "closed its output") +
                    (ending.was_ready ? "" : " before it answered")};
        default: break;
        }
        const bool is_reload = !machine_.is_held_down() && !machine_.is_asleep();
        const auto* replaced =
            machine_.cause() == Reason::requested ? "restarted" : "stopped for a reload";
        return {fmt::format("was {} before it answered", is_reload ? replaced : "stopped"),
                fmt::format(
                    "calls in flight get {} to finish, which drainTimeout (--drain-timeout) sets",
                    format_duration(settings_.drain_timeout))};
    }

    std::string describe_ready(Instant now) {
        const Instant began =
            std::min(std::exchange(restart_began_, never), machine_.launched_at());
        return fmt::format("{}ready{} in {}{}", changes_.empty() ? "" : changes_ + " changed, ",
                           std::exchange(was_ready_, true) ? " again" : "",
                           format_duration(now - began),
                           host_.pid() == 0 ? "" : fmt::format(", pid {}", host_.pid()));
    }

    void report_state(State state, Severity severity, std::string text) {
        Reason reason = machine_.cause();
        if (machine_.is_stuck()) {
            reason = Reason::unkillable;
        } else if (state == State::stopping) {
            reason = machine_.doom();
        }
        if (severity == Severity::detail) {
            text += fmt::format(" ({})", to_string(reason));
        }
        host_.report({.kind = Event::Kind::state,
                      .reason = reason,
                      .severity = severity,
                      .text = std::move(text),
                      .state = to_string(state)});
    }

    std::string name_;
    const lifecycle::Machine& machine_;
    const config::Settings& settings_;
    Host& host_;
    bool is_proxy_;  ///< the process is a connection to the daemon
    State state_ = State::stopped;
    Instant restart_began_ = never;
    std::string changes_;
    Failure detail_;
    std::string fault_;  ///< of our own, for which this process is killed
    std::string last_ending_;
    std::size_t cause_size_ = 0;
    std::size_t fix_size_ = 0;
    std::string last_failure_;
    std::string last_output_;
    bool was_ready_ = false;
};

}  // namespace mcpvisor::policy
