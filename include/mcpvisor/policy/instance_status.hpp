#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/lifecycle/machine.hpp"
#include "mcpvisor/mcp/method.hpp"
#include "mcpvisor/routing/outlet.hpp"
#include "mcpvisor/watch/verdict.hpp"

namespace mcpvisor::policy {

/// What a process becomes by the way that it is first addressed. Sessions that would have made
/// the same of it can share it.
struct Signature {
    mcp::Era era = mcp::Era::legacy;
    std::string version{};
    std::string capabilities{};  ///< in one spelling for each value
    /// It takes its workspace from the client's roots, which we don't know.
    bool is_private = false;
    /// It serves stateless requests, which would otherwise cost `share: session` a process each.
    bool is_stateless = false;

    bool operator==(const Signature&) const = default;
};

/// Who uses an instance, and who has.
struct Usage {
    std::optional<Signature> signature{};  ///< unset until a session has claimed it
    std::size_t sessions = 0;
    std::size_t clients = 0;  ///< among those; see `routing::Role`
    Instant unused_since{};   ///< `never` while it has a session
    /// Stateless clients have no session between requests, but may count on it until then.
    Instant reserved_until{};
    bool has_had_client = false;
    bool is_retired = false;  ///< it is stopped for good

    void join(const routing::Role& role) {
        ++sessions;
        clients += role.is_client ? 1 : 0;
        has_had_client |= role.is_client;
        unused_since = never;
    }
    void leave(const routing::Role& role, Instant now) {
        clients -= role.is_client ? 1 : 0;
        unused_since = --sessions == 0 ? now : never;
    }
};

/// What is said of a server that `is_stuck`, after its name.
inline constexpr std::string_view stuck_words =
    "has a process that outlives SIGKILL, and won't start again until it is gone; it may be "
    "another user's, or stuck on a file system";

/// All that others may know of an instance, at one moment. Its views last until the next input.
struct InstanceStatus {
    lifecycle::State state{};
    Generation generation{};
    std::uint64_t restarts = 0;
    int pid = 0;
    Usage usage{};
    std::optional<Digest> roots{};  ///< see `routing::SharedRoots`

    bool has_process = false;
    bool is_serving = false;  ///< booting or ready
    bool is_draining = false;
    bool is_stuck = false;
    bool is_held_down = false;
    bool is_asleep = false;        ///< with no process, until it is called
    bool is_put_to_sleep = false;  ///< by a person, though its process may not be gone yet
    bool is_checking = false;      ///< it runs only to be compared with its profile
    bool awaits_check = false;
    bool is_unlisted = false;  ///< it is lazy, and runs for a profile that it has yet to give
    bool is_unresponsive = false;
    /// Up, but sent nothing, because its client is silent.
    bool is_unaddressed = false;
    /// Sent its first message, and yet to answer.
    bool is_greeting = false;
    /// It has refused `server/discover`, or passed it over.
    bool lacks_discovery = false;

    Instant launched_at{};
    Instant ready_at = never;
    Instant listed_at = never;  ///< but for its templates, perhaps
    Instant next_launch = never;
    Instant last_call = never;
    Instant oldest_call = never;  ///< in flight
    std::size_t in_flight = 0;
    watch::Epoch running{};  ///< the files that the latest process took in

    lifecycle::Ending ending{};
    std::string_view last_ending{};  ///< in words: the cause, and the fix if we know one
    std::string_view last_cause{};
    std::string_view last_fix{};
    std::string_view last_output{};    ///< the line of its own that best says why it died
    std::string_view last_failure{};   ///< as a client would be told it
    std::string_view check_failure{};  ///< why its last check came to nothing, if it did

    /// Whether the latest process lacks a change that was seen by `needs`.
    bool is_behind(const watch::Verdict& files, watch::Epoch needs) const {
        return files.changed > running && running < needs;
    }
};

}  // namespace mcpvisor::policy
