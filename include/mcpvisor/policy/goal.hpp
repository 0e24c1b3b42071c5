#pragma once

#include <cstdint>

#include "mcpvisor/policy/instance_status.hpp"

namespace mcpvisor::policy {

enum class Verb : std::uint8_t { start, stop, sleep, restart, await_ready, await_stopped };

constexpr bool is_launch(Verb verb) {
    return verb == Verb::start || verb == Verb::restart;
}
constexpr bool ends_stopped(Verb verb) {
    return verb == Verb::stop || verb == Verb::sleep || verb == Verb::await_stopped;
}
constexpr bool is_command(Verb verb) {
    return verb != Verb::await_ready && verb != Verb::await_stopped;
}

/// What a command to one instance waits for.
struct Goal {
    enum class Progress : std::uint8_t {
        pending,
        met,
        overtaken,  ///< by the opposite command
        stuck,
        build_failed,
        start_failed,
    };

    Verb verb{};
    Generation before{};  ///< the newest process that doesn't count
    watch::Epoch needs{};

    /// From the status just before the command is given.
    static Goal of(Verb verb, const InstanceStatus& status, const watch::Verdict& files);
    Progress judge(const InstanceStatus& status, const watch::Verdict& files, bool is_kept) const;
};

}  // namespace mcpvisor::policy
