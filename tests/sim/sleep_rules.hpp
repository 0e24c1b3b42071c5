#pragma once

#include <optional>
#include <string_view>

#include "mcpvisor/lifecycle/machine.hpp"
#include "server.hpp"

namespace mcpvisor::sim {

class Instance;

/// What a lazy server is held to: when it may start, when it must sleep, and what its checks owe.
class SleepRules : Pinned {
public:
    SleepRules(World& world, Files& files, Instance& instance)
        : world_(world), files_(files), instance_(instance) {}

    void note_twin() { has_twin_ = true; }
    void note_beginning(bool has_profile);
    /// A request has come that only a process can answer.
    void note_call() {
        sleeps_on_.reset();
        is_unneeded_ = false;
    }
    /// It gets `sleepAfter` from now on.
    void note_use() { was_used_ = true; }
    /// Or a new config.
    void note_command() {
        note_call();
        is_edited_ = true;
    }
    void note_changes(const watch::Changes& changes);
    void note_asleep() { was_used_ = false; }
    void note_client_lost_to_roots() { has_lost_client_to_roots_ = true; }
    void note_tree_gone();

    /// Whether a call now wakes a sleeper, which has all of its profile to live up to.
    bool is_sound_asleep() const;
    /// Whether the launch that came after this many was a plain waking, and is the latest.
    bool is_woken_after(std::size_t before) const;

    /// `last` is the server of the launch before, if any.
    void check_launch(const Server* last);
    /// Between any two steps.
    void check() const;
    /// Of a request that has just come in the middle of a check.
    void check_unhindered(const Errand& errand) const;
    void check_falling_asleep() const;
    /// Once it has long had no faults and no requests.
    void check_at_rest() const;

private:
    void check_lists_are(const Edition& edition, std::string_view what) const;
    bool has_subscription() const;
    /// Whether the process has listed tools that may not be those of the profile.
    bool has_found_other_tools() const;

    World& world_;
    Files& files_;
    Instance& instance_;
    std::optional<Digest> sleeps_on_;  ///< the files, while nothing else has given cause to launch
    Instant launched_at_{};
    Instant turn_taken_{};  ///< for the latest check, which may have waited long for its launch
    Instant check_failed_at_ = never;  ///< if the latest launch was a check that listed nothing
    bool has_twin_ = false;
    bool has_lost_list_ = false;  ///< the last process to end never told us its latest tools
    bool has_lost_client_to_roots_ = false;
    /// No call, edit or command has come since the beginning, or the launch of a check.
    bool is_unneeded_ = true;
    bool is_check_ = false;   ///< the latest launch
    bool is_woken_ = false;   ///< the latest launch, with no edit or command since it slept
    bool is_edited_ = false;  ///< or given a command, since the latest launch
    bool was_used_ = false;   ///< by a call or a command, since it last slept
};

}  // namespace mcpvisor::sim
