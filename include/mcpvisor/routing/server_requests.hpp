#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "mcpvisor/routing/clients.hpp"
#include "mcpvisor/routing/roots_wait.hpp"
#include "mcpvisor/routing/server_link.hpp"
#include "mcpvisor/routing/tasks.hpp"

namespace mcpvisor::routing {

/// What the server asks of clients: sampling, elicitation, roots. It chooses the client, and gives
/// the request an id of ours, since each new process numbers its requests from 0 again.
class ServerRequests {
public:
    ServerRequests(Outlet& outlet, Clients& clients, ServerLink& server, const CallTable& calls,
                   const Tasks& tasks, RootsWait& roots, std::size_t most)
        : outlet_(outlet),
          clients_(clients),
          server_(server),
          calls_(calls),
          tasks_(tasks),
          roots_(roots),
          most_(most) {}

    // From the server

    void forward(const mcp::Message& request, Instant now);
    /// Returns false if the cancellation is of something else.
    bool cancel(const mcp::Message& cancellation);
    /// The process is gone.
    void cancel_all();
    /// Whose call an unprompted message belongs to, where there is no doubt.
    SessionId choose_session(const mcp::Message& message) const;

    /// For each session whose answer the server awaits, when it was last asked.
    std::map<SessionId, Instant> latest_questions() const;

    // From a client

    void respond(SessionId session, const mcp::Message& response, Instant now);
    void report_progress(SessionId session, const mcp::Message& progress);
    /// It can no longer answer.
    void refuse_all(SessionId session, std::string_view why);

    // Elicitations by URL, which outlive their requests

    void note_elicitation(SessionId session, std::string_view params);
    void complete_elicitation(const mcp::Message& notification);
    void forget(SessionId session);

private:
    struct Pending {
        Request request;
        std::string progress_token;
    };

    std::string explain_refusal(const mcp::Message& request, SessionId session, bool can_answer);

    Outlet& outlet_;
    Clients& clients_;
    ServerLink& server_;
    const CallTable& calls_;
    const Tasks& tasks_;
    RootsWait& roots_;
    std::size_t most_;
    std::map<CallId, Pending> pending_;
    CallId last_;
    std::map<std::string, SessionId> elicitations_;
};

}  // namespace mcpvisor::routing
