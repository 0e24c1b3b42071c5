#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "mcpvisor/routing/call_table.hpp"
#include "mcpvisor/routing/clients.hpp"
#include "mcpvisor/routing/roots_wait.hpp"
#include "mcpvisor/routing/server_link.hpp"
#include "mcpvisor/routing/shared_roots.hpp"
#include "mcpvisor/routing/tasks.hpp"

namespace mcpvisor::routing {

/// What the server asks of clients: sampling, elicitation, roots. It chooses the client, and gives
/// the request an id of ours, since each new process numbers its requests from 0 again.
class ServerRequests {
public:
    ServerRequests(Outlet& outlet, Clients& clients, ServerLink& server, const CallTable& calls,
                   const CancelledCalls& cancelled, const Tasks& tasks, RootsWait& roots,
                   SharedRoots& shared_roots, std::size_t most)
        : outlet_(outlet),
          clients_(clients),
          server_(server),
          calls_(calls),
          cancelled_(cancelled),
          tasks_(tasks),
          roots_(roots),
          shared_roots_(shared_roots),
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
    /// Whether a person has yet to answer it, as for a login.
    bool awaits_user() const {
        return std::ranges::any_of(pending_, [](const auto& entry) {
            return entry.second.request.method == mcp::Method::elicit;
        });
    }

    // From a client

    void respond(SessionId session, const mcp::Message& response, Instant now);
    void report_progress(SessionId session, const mcp::Message& progress);
    /// It will send nothing more, so it can't answer.
    void mute(SessionId session);
    /// Those that it has been asked.
    void refuse_all(SessionId session, std::string_view why);

    /// A session that moves may yet answer what another process asked it, under those ids.
    CallId last_id() const { return last_; }
    void skip_ids(CallId last) { last_ = std::max(last_, last); }

    // Roots that wait for another session's call to end

    Instant deadline() const { return earliest(withheld_, &Withheld::due); }
    void tick(Instant now);

    // Elicitations by URL, which outlive their requests

    void note_elicitation(SessionId session, std::string_view params);
    void complete_elicitation(const mcp::Message& notification);
    void forget(SessionId session);

private:
    struct Pending {
        Request request;
        std::string progress_token;
    };

    struct Withheld {
        std::string answer;
        Instant due;
    };

    SessionId guess_caller() const;
    bool may_be_for_cancelled_call(SessionId guess) const;
    std::string explain_refusal(const mcp::Message& request, SessionId session, bool can_answer);
    void give(CallId id, const mcp::Message& response, Instant now);
    void refuse(const Request& request, SessionId session, std::string_view why);

    Outlet& outlet_;
    Clients& clients_;
    ServerLink& server_;
    const CallTable& calls_;
    const CancelledCalls& cancelled_;
    const Tasks& tasks_;
    RootsWait& roots_;
    SharedRoots& shared_roots_;
    std::size_t most_;
    std::map<CallId, Pending> pending_;
    std::map<CallId, Withheld> withheld_;  ///< answers to some of those
    CallId last_;
    std::map<std::string, SessionId> elicitations_;
    bool has_orphaned_elicitation_ = false;
};

}  // namespace mcpvisor::routing
