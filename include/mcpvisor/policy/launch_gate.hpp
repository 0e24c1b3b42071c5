#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "mcpvisor/lifecycle/machine.hpp"

namespace mcpvisor::policy {

/// Whether the other instances of a supervisor leave room for one to launch now. Show it each.
class LaunchGate {
public:
    static constexpr std::size_t most_starting = 8;
    /// A start that has taken longer is waiting for something, not using the machine.
    static constexpr Duration busy_start = 2s;

    struct Applicant {
        std::string_view name;
        std::string_view workspace;
        bool is_single = false;
    };
    struct Neighbour {
        std::string_view name;
        std::string_view workspace;
        const lifecycle::Machine& machine;
        bool is_retired = false;
        bool is_edited_away = false;  ///< it may be the applicant under its old name
    };

    LaunchGate(Applicant applicant, Instant now) : applicant_(applicant), now_(now) {}

    void consider(const Neighbour& other) {
        const Instant busy_until = other.machine.launched_at() + busy_start;
        if (other.machine.is_booting() && busy_until > now_) {
            ++starting_;
            next_turn_ = std::min(next_turn_, busy_until);
        }
        // One that is on its way out may still hold a port or a lock that the applicant will want.
        awaits_predecessor_ |=
            other.is_retired && other.machine.has_process() &&
            (other.workspace == applicant_.workspace || applicant_.is_single) &&
            (other.name == applicant_.name || (other.is_edited_away && !other.machine.is_stuck()));
    }

    bool is_open() const { return !awaits_predecessor_ && !is_crowded(); }
    /// Then nobody else may launch either.
    bool is_crowded() const { return starting_ >= most_starting; }
    /// When to ask again, if no instance has changed its state by then.
    Instant retry_at() const { return is_crowded() ? next_turn_ : never; }

private:
    Applicant applicant_;
    Instant now_;
    std::size_t starting_ = 0;
    Instant next_turn_ = never;
    bool awaits_predecessor_ = false;
};

}  // namespace mcpvisor::policy
