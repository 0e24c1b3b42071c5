#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "learner.hpp"
#include "sleeper.hpp"

namespace mcpvisor::policy {

/// Starts a sleeper whose answers were a guess or old, when it is its turn among the user's
/// windows, and ends that start as soon as the server has borne them out.
class Check {
public:
    Check(const config::Settings& settings, const lifecycle::Machine& machine,
          routing::Router& router, Belief& belief, Learner& learner, Sleeper& sleeper, Host& host)
        : settings_(settings),
          machine_(machine),
          router_(router),
          belief_(belief),
          learner_(learner),
          sleeper_(sleeper),
          host_(host) {}

    /// Returns what the process should do, if anything. `is_wanted`: a client has need of it.
    std::optional<lifecycle::Input> advance(bool is_wanted, Instant now);
    Instant deadline() const;
    /// The process of a check has ended so, before it was listed.
    void note_failure(std::string_view failure, Instant now);

    /// The server is about to be stopped for good.
    void note_stop();

    /// Whether the last one was cut short, so that this one should be seen through.
    bool is_overdue() const { return is_overdue_; }
    bool is_pending() const { return doubted_at_ != never; }
    /// Why there is one, as in "it is 2 d old".
    const std::string& doubt() const { return doubt_; }
    /// What the last one came to, as in "exited with status 1"; empty unless it failed.
    const std::string& failure() const { return failure_; }

private:
    std::optional<lifecycle::Input> follow(bool is_wanted, Instant now);
    std::optional<lifecycle::Input> wait_for_turn(Instant now);
    bool is_done_elsewhere(Instant now);
    bool can_begin() const;
    void keep_turn(bool is_wanted, Instant now);

    const config::Settings& settings_;
    const lifecycle::Machine& machine_;
    routing::Router& router_;
    Belief& belief_;
    Learner& learner_;
    Sleeper& sleeper_;
    Host& host_;
    std::string doubt_;
    std::string failure_;
    Instant doubted_at_ = never;  ///< while it waits for its turn
    Instant next_try_ = never;    ///< for the turn, or to renew it
    Instant looked_at_{};
    Instant began_at_{};
    Instant failed_at_ = never;
    Generation before_{};  ///< the last process ahead of the check's
    std::unique_ptr<ProfileStore::Turn> turn_;
    bool is_overdue_ = false;
};

}  // namespace mcpvisor::policy
