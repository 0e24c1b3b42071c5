#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/config/settings.hpp"
#include "mcpvisor/lifecycle/machine.hpp"
#include "mcpvisor/policy/host.hpp"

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
    void launched(std::string changes, const Strings& own_writes);
    void killing();
    void end_proxy() { is_proxy_ = false; }

    void spawned(int pid) { pid_ = pid; }
    /// The system's or the server's own words for the failure that comes next.
    void set_detail(Failure detail) { detail_ = std::move(detail); }
    void note_fault(std::string what) { fault_ = std::move(what); }
    void ended(Instant now);
    /// Reports the state, if it is new.
    void follow(Instant now);

    /// "exited with status 3"
    const std::string& last_ending() const { return last_ending_; }
    /// How that begins and ends. The fix is empty if we know none.
    std::string_view last_cause() const {
        return std::string_view(last_ending_).substr(0, cause_size_);
    }
    std::string_view last_fix() const {
        return std::string_view(last_ending_).substr(last_ending_.size() - fix_size_);
    }
    /// The ending for a client: with the server's name and last output, and without secrets.
    const std::string& last_failure() const { return last_failure_; }
    /// For the model, after `ended`. Empty for an end that somebody asked for.
    std::string explain_loss() const;
    std::string explain(std::string_view what, std::string_view last_words = {}) const;
    std::string explain(Refusal refusal, Duration waited) const;

private:
    Failure describe_ending() const;
    std::string describe_ready(Instant now);
    void report_state(lifecycle::State state, Severity severity, std::string text);

    std::string name_;
    const lifecycle::Machine& machine_;
    const config::Settings& settings_;
    Host& host_;
    bool is_proxy_;  ///< the process is a connection to the daemon
    lifecycle::State state_ = lifecycle::State::stopped;
    Instant restart_began_ = never;
    std::string changes_;
    Failure detail_;
    std::string fault_;  ///< of our own, for which this process is killed
    std::string last_ending_;
    std::size_t cause_size_ = 0;
    std::size_t fix_size_ = 0;
    std::string last_failure_;
    int pid_ = 0;
    bool was_ready_ = false;
};

}  // namespace mcpvisor::policy
