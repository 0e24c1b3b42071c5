#pragma once

#include <optional>
#include <string>

#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/routing/bounds.hpp"
#include "mcpvisor/routing/continuations.hpp"
#include "mcpvisor/routing/holdings.hpp"
#include "mcpvisor/routing/list_changes.hpp"
#include "mcpvisor/routing/logging.hpp"
#include "mcpvisor/routing/loss_notes.hpp"
#include "mcpvisor/routing/profile_recorder.hpp"
#include "mcpvisor/routing/server_requests.hpp"
#include "mcpvisor/routing/stray_output.hpp"

namespace mcpvisor::routing {

/// Sees each of the server's answers on its way to a session.
class AnswerFilter {
public:
    /// The result to give in its place; nothing if it goes as it came.
    virtual std::optional<std::string> amend(const Request& request,
                                             const mcp::Message& answer) = 0;

protected:
    ~AnswerFilter() = default;
};

/// All that is known of the talk between some sessions and one process after another. Each part
/// keeps one side of it, and uses only those above it.
struct Parts : Pinned {
    Parts(Outlet& output, const Bounds& limits) : outlet(output), bounds(limits) {}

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
    /// Its lists may change whatever the server says, and clients must be told so.
    bool is_watched = false;
    AnswerFilter* filter = nullptr;

    Clients clients{outlet};
    CallTable calls;
    Handshake handshake;
    ServerLink server{outlet, calls, handshake};
    Tasks tasks{clients, handshake, bounds.tasks};
    Continuations continuations{bounds.continuations};
    RootsWait roots_wait;
    SharedRoots shared_roots{clients, calls};
    CancelledCalls cancelled;
    StrayOutput strays{outlet, calls};
    ServerRequests server_requests{outlet,     clients,      server,
                                   calls,      cancelled,    tasks,
                                   roots_wait, shared_roots, bounds.server_requests};
    Subscriptions subscriptions{clients, server, calls};
    Logging logging{clients, server, calls, cancelled, handshake, shared_roots};
    Listens listens{clients, server, calls, handshake};
    ListCache lists{server};
    ProfileRecorder recorder{server, lists, handshake};
    ListChanges list_changes{clients, lists, listens, handshake};
    Holdings holdings{calls, tasks, subscriptions};
    LossNotes losses;
};

}  // namespace mcpvisor::routing
