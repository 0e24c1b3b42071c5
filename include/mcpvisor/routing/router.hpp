#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/routing/bounds.hpp"
#include "mcpvisor/routing/continuations.hpp"
#include "mcpvisor/routing/dev_tools.hpp"
#include "mcpvisor/routing/holdings.hpp"
#include "mcpvisor/routing/loss_notes.hpp"
#include "mcpvisor/routing/notifications.hpp"
#include "mcpvisor/routing/stand_in.hpp"
#include "mcpvisor/routing/stray_output.hpp"

namespace mcpvisor::routing {

/// Carries messages between any number of sessions and one process after another, so that each
/// session seems to have a server of its own that never restarts. It hands each message to the part
/// that knows where it goes; whether a request may go yet is `policy`'s concern.
///
/// Ids are rewritten even for a single session, as our own requests need ids that no client can
/// choose.
class Router : Pinned {
public:
    /// `is_watched`: its lists may change whatever the server says, and clients must be told so.
    Router(Outlet& outlet, bool is_watched, const Bounds& bounds);

    /// What a session takes with it to another process: all that a restart would replay.
    struct Move {
        Clients::Session client;
        Handshake handshake;
        std::optional<Digest> roots;
        std::string log_level;
        std::set<std::string> subscriptions;
        ListChanges::Held lists;
        CallId last_question;
        std::string loss_note;
    };

    void set_watched(bool is_watched) { is_watched_ = is_watched; }
    void set_dev(bool is_dev) { is_dev_ = is_dev; }

    Clients& clients() { return clients_; }
    const Clients& clients() const { return clients_; }
    ServerLink& server() { return server_; }
    const ServerLink& server() const { return server_; }
    const CallTable& calls() const { return calls_; }
    const Handshake& handshake() const { return handshake_; }
    const ListChanges& lists() const { return lists_; }
    ProfileRecorder& recorder() { return recorder_; }
    const Continuations& continuations() const { return continuations_; }
    const ServerRequests& server_requests() const { return server_requests_; }
    SharedRoots& shared_roots() { return shared_roots_; }
    const SharedRoots& shared_roots() const { return shared_roots_; }
    Holdings& holdings() { return holdings_; }
    LossNotes& losses() { return losses_; }
    bool has_calls() const { return calls_.load().awaited > 0; }
    /// Whether it has work that goes on between requests.
    bool has_open_work() const { return tasks_.any_running() || !continuations_.empty(); }
    bool is_busy() const { return has_calls() || has_open_work(); }
    /// Busy with more than pings, which some clients send for as long as they are open.
    bool is_working() const {
        return calls_.load().awaited > calls_.load().pings || tasks_.any_running();
    }

    // From clients

    /// Whether the process can take this request yet. The first one shows the era to greet it in.
    bool prepare_for(const Request& request, const mcp::Message& message, Instant now);
    void forward(Request&& request, const mcp::Message& message, Instant now);
    /// The same, but with no process: the recorder's profile has `answer`, or acknowledges a
    /// listen.
    void answer_asleep(Request&& request, const mcp::Message& message,
                       const Profile::Answer& answer, Instant now);
    /// For a request that no process can serve. Returns false if it must fail.
    bool stand_in(const Request& request) {
        return is_for_model(request) && stand_in_.answer(request, reader_of(request));
    }
    /// A notification or a response.
    void pass_on(SessionId session, const mcp::Message& message, Instant now);
    /// It will send nothing more, so it can't answer the server.
    void mute(SessionId session);
    /// Ends its requests, and cancels them at the server.
    void leave(SessionId session, Abort abort);
    /// Before it leaves. `loss` is for its model, should this process hold something of its.
    Move move_out(SessionId session, const std::string& loss) const;
    /// Once it has been added to the clients.
    void move_in(SessionId session, Move move);
    /// Fails a call, and cancels it at the server.
    void give_up(CallId id, std::string_view why);

    // From the server

    void from_server(const mcp::Message& message, Instant now);
    /// Fails the request that an unusable message answers or makes.
    void drop_from_server(const mcp::Message& message, std::string_view why, Instant now);

    // The process

    /// `is_reload`: it may offer other things than the one before.
    void launched(bool is_reload);
    /// The process won't answer the discovery that greeted it.
    void give_up_discovery();
    /// The next process is left for a client to greet.
    void forget_handshake();
    /// Returns the requests that it will never answer.
    std::vector<Request> write_off(Instant now);

    Instant deadline() const;
    void tick(Instant now);

private:
    bool is_for_model(const Request& request) const {
        return is_dev_ && !request.is_notification() && request.session &&
               !clients_.is_guest(request.session);
    }
    /// Sessions of one request each count as one.
    SessionId reader_of(const Request& request) const {
        return clients_.at(request.session).is_stateless ? SessionId{} : request.session;
    }
    std::string advertise(std::string result) const;
    std::optional<std::string> amend(const Request& request, const mcp::Message& answer);
    std::optional<std::string> amend_for_model(const Request& request, const mcp::Message& answer);
    void send(Request&& request, const mcp::Message& message, Instant now);
    Call* open(Request&& request, const mcp::Message& message);
    void record_profile();
    std::optional<std::string> answer_locally(const Request& request, const mcp::Message& message);
    std::string share_handshake(const Request& request);
    void refuse_discoveries(SessionId session);
    void cancel(SessionId session, const mcp::Message& message);
    bool withdraw(const Call& call, Abort abort, std::set<std::string>& uris);

    void take_answer(const Call& call, const mcp::Message& answer, Instant now);
    void take_greeting(const Request& request, const mcp::Message& answer);
    void learn_from(const Call& call, const mcp::Message& answer, Instant now);
    void pass_answer(const Request& request, const mcp::Message& answer);
    void replay(Instant now);

    Outlet& outlet_;
    bool is_watched_;
    Bounds bounds_;
    bool is_reload_ = false;
    bool is_dev_ = false;
    bool owes_replay_ = false;
    bool is_era_fixed_ = false;       ///< by more than a probe
    bool has_foreign_lists_ = false;  ///< clients have them from a profile, or another process

    Clients clients_{outlet_};
    CallTable calls_;
    Handshake handshake_;
    ServerLink server_{outlet_, calls_, handshake_};
    Tasks tasks_{clients_, handshake_, bounds_.tasks};
    Continuations continuations_{bounds_.continuations};
    RootsWait roots_;
    SharedRoots shared_roots_{clients_, calls_};
    CancelledCalls cancelled_;
    StrayOutput strays_{outlet_, calls_};
    ServerRequests server_requests_{outlet_, clients_,      server_,
                                    calls_,  cancelled_,    tasks_,
                                    roots_,  shared_roots_, bounds_.server_requests};
    Subscriptions subscriptions_{clients_, server_, calls_};
    Logging logging_{clients_, server_, calls_, cancelled_, handshake_, shared_roots_};
    Listens listens_{clients_, server_, calls_, handshake_};
    ProfileRecorder recorder_{server_, handshake_};
    ListChanges lists_{clients_, recorder_, listens_, handshake_};
    Holdings holdings_{calls_, tasks_, subscriptions_};
    LossNotes losses_;
    DevTools dev_tools_{outlet_, server_};
    StandIn stand_in_{clients_, handshake_, lists_, dev_tools_};
    Notifications notifications_{
        {clients_, calls_, tasks_, server_requests_, subscriptions_, logging_, listens_, lists_}};
};

}  // namespace mcpvisor::routing
