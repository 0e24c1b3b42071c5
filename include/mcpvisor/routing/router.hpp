#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/routing/continuations.hpp"
#include "mcpvisor/routing/greeter.hpp"
#include "mcpvisor/routing/holdings.hpp"
#include "mcpvisor/routing/list_changes.hpp"
#include "mcpvisor/routing/logging.hpp"
#include "mcpvisor/routing/loss_notes.hpp"
#include "mcpvisor/routing/profile_recorder.hpp"
#include "mcpvisor/routing/server_requests.hpp"
#include "mcpvisor/routing/stray_output.hpp"
#include "mcpvisor/routing/warm_up.hpp"

namespace mcpvisor::routing {

/// How large routing's tables may grow. Only tests choose other values, so as to reach them.
struct Bounds {
    // For each session.
    std::size_t held_bytes = 8 * mib;
    std::size_t in_flight = 65'536;
    std::size_t streams = 4096;
    std::size_t subscriptions = 16'384;
    // For each process.
    std::size_t server_requests = 4096;
    std::size_t tasks = 4096;
    std::size_t continuations = 1024;
};

/// Hands each message to the parts that it concerns, so that each session seems to have a server of
/// its own that never restarts. Whether a request may go yet is `policy::Admission`'s concern.
///
/// Ids are rewritten even for a single session, as our own requests need ids that no client can
/// choose.
class Router : Pinned {
public:
    Router(Outlet& output, const Bounds& limits) : outlet(output), bounds(limits) {}

    // From clients

    void forward(Request&& request, const mcp::Message& message, Instant now);
    /// The same, but in the process's stead: `profile` has `answer`, or that acknowledges a listen.
    void answer_asleep(Request&& request, const mcp::Message& message, const Profile& profile,
                       const Answer& answer, Instant now);
    /// A notification or a response.
    void pass_on(SessionId session, const mcp::Message& message, Instant now);

    // From the server

    void from_server(const mcp::Message& message, Instant now);
    /// Fails the request that an unusable message answers or makes.
    void drop_from_server(const mcp::Message& message, std::string_view why, Instant now);
    /// The process is gone. Returns the requests that it will never answer.
    std::vector<Request> write_off(Instant now);

    Instant deadline() const;
    void tick(Instant now);

    bool has_calls() const { return calls.load().awaited > 0; }
    /// Whether it has work that goes on between requests.
    bool has_open_work() const { return tasks.any_running() || !continuations.empty(); }
    bool is_busy() const { return has_calls() || has_open_work(); }
    /// Busy with more than pings, which some clients send for as long as they are open.
    bool is_working() const {
        return calls.load().awaited > calls.load().pings || tasks.any_running();
    }

    Outlet& outlet;
    const Bounds bounds;
    /// Whatever the server says, as when it is watched or lazy. Clients must be told so.
    bool lists_may_change = false;
    /// If set, it sees each answer on its way to a session, and may give a result in its place.
    std::function<std::optional<std::string>(const Request&, const mcp::Message&)> filter;

    // Each part keeps one side of the talk, and uses only those above it.

    Clients clients{outlet};
    CallTable calls;
    Handshake handshake;
    ServerLink server{outlet, calls, handshake};
    Tasks tasks{clients, handshake, bounds.tasks};
    Continuations continuations{bounds.continuations};
    RootsWait roots_wait;
    SharedRoots shared_roots{clients, calls};
    CancelledCalls cancelled;
    ServerRequests server_requests{outlet,     clients,      server,
                                   calls,      cancelled,    tasks,
                                   roots_wait, shared_roots, bounds.server_requests};
    StrayOutput strays{outlet, calls};
    Subscriptions subscriptions{clients, server, calls};
    Logging logging{clients, server, calls, cancelled, handshake, shared_roots};
    Listens listens{clients, server, calls, handshake};
    ListCache lists{server};
    WarmUp warm_up{server, lists, roots_wait};
    ProfileRecorder recorder{server, calls, lists, handshake};
    ListChanges list_changes{clients, lists, listens, handshake};
    Holdings holdings{calls, tasks, subscriptions};
    LossNotes losses;
    Greeter greeter{*this};

private:
    Call* open(Request&& request, const mcp::Message& message);
    std::optional<std::string> answer_locally(const Request& request, const mcp::Message& message);
    bool shares_handshake(const Request& request) const;
};

}  // namespace mcpvisor::routing
