#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/config/settings.hpp"
#include "mcpvisor/mcp/message.hpp"
#include "mcpvisor/routing/router.hpp"
#include "mcpvisor/watch/tracker.hpp"

// The real relay, lifecycle, router and tracker in a made-up world. One seed decides all that
// happens there, and every check rests on that world's own records.
//
//   world        the clock, the dice and the record of requests
//   files        the disk, inotify and the build
//   server       what an MCP server says, and what it may be told
//   process      its pipes, signals and ways to die
//   tasks        which of the servers' tasks must be remembered
//   losses       whether a client must be told of a lost process
//   heap         what an object holds on to
//   store        the profiles, and the windows that we see only there
//   sleep_rules  when a lazy server may start, and must sleep
//   package      the releases of a server that comes from a registry
//   instance     the supervisor's part: joins a relay to its processes
//   known_tools  which lists of tools a client may be given
//   load         what a client's requests take up
//   client       what a client says, and what else it may be told
//   scenario     a storm of faults, then a calm in which all must settle
//   desk         another scenario, of many servers: sharing, launch order and config edits
namespace mcpvisor::sim {

/// The versions of the entry script and of its library. Each edit takes a higher one.
using Code = std::array<unsigned, 2>;

/// A client's request. Its index travels with it as `"n"`, in the params and in the result.
struct Errand {
    SessionId session;
    mcp::Method method;
    std::string id;
    Instant arrived;
    Code needs;
    std::size_t size = 0;  ///< of its line, without the LF
    std::string uri{};     ///< that it subscribes to
    std::string tool{};    ///< that it calls
    Instant ended = never;
    Instant heard_at{};  ///< when it went to a process, or last made progress
    bool is_open = true;
    bool is_cancelled = false;
    bool has_failed = false;
    bool is_acknowledged = false;
    bool is_with_process = false;
    bool is_guests = false;
    bool is_echo = false;         ///< it closely followed an announcement
    bool is_behind_call = false;  ///< that an inferred reload lets finish
    unsigned runs = 0;
    unsigned questions = 0;  ///< about it, that its client has yet to answer
    unsigned progress_heard = 0;

    bool is_stateful() const { return tool == "write" || tool == "late"; }
    /// Whether no profile could answer it.
    bool needs_process() const {
        return is_guests || mcp::is_call(method) || method == mcp::Method::subscribe ||
               method == mcp::Method::unsubscribe;
    }
};

/// What every launch of the server has in common.
struct Habits {
    bool ignores_discovery = false;
    bool heeds_roots = false;     ///< in the legacy era, its tools depend on them
    bool has_late_tool = false;   ///< which it registers a moment after its handshake
    bool unlocks_a_tool = false;  ///< at the first call that leaves something
    bool is_package = false;
};

class Violation : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Ends the run unless `holds`.
inline void require(bool holds, std::string_view check, std::string_view what) {
    if (!holds) {
        throw Violation(std::string(check).append(": ").append(what));
    }
}

class World : Pinned {
public:
    World(std::uint64_t seed, bool traces) : dice_(seed), traces_(traces) {}

    unsigned below(std::size_t bound);
    bool one_in(unsigned odds) { return below(odds) == 0; }
    bool fault(unsigned odds) { return is_stormy && one_in(odds); }
    /// Often large enough to pass one of the low bounds.
    unsigned flood_size() { return 1 + below(24); }
    /// As likely to be of one order of magnitude as of another, since races happen at all of them.
    Duration up_to(Duration longest);

    /// Things due at one instant happen in the order in which they were planned.
    void at(Instant due, std::function<void()> action);
    void within(Duration longest, std::function<void()> action);
    Instant next_due() const { return agenda_.empty() ? never : agenda_.begin()->first; }
    void do_next();

    void trace(std::string_view who, std::string_view what, std::string_view detail = {}) const;
    /// The errand that a message's body names, if any.
    Errand* errand_of(const mcp::Message& message);

    static constexpr Instant dawn{1h};

    Instant now = dawn;
    bool is_stormy = true;
    config::Settings settings;
    /// Clients, servers and the disk may flood, and the bounds are low enough for them to reach.
    bool has_floods = false;
    Habits habits;
    /// One call in this many is to a tool that isn't read-only.
    unsigned stateful_odds = 1;
    unsigned roots = 1;  ///< of every client
    routing::Bounds bounds;
    std::size_t most_dirty = watch::Tracker::Options{}.most_dirty;
    std::deque<Errand> errands;
    Instant last_announcement{};

private:
    std::uint64_t dice_;
    bool traces_;
    std::multimap<Instant, std::function<void()>> agenda_;
};

}  // namespace mcpvisor::sim
