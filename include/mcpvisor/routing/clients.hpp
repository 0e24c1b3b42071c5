#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/routing/outlet.hpp"

namespace mcpvisor::routing {

/// The sessions on one process, and the one way by which anything is said to them.
///
/// A guest tries the process by hand. For the other sessions, the clients, it is as if it weren't
/// there: one that was alone still is.
class Clients {
public:
    struct Session {
        bool is_mute = false;  ///< it can't answer the server
        bool is_stateless = false;
        bool has_handshake = false;
        bool is_initialized = false;
        bool has_roots = false;  ///< as a capability
    };

    explicit Clients(Outlet& outlet) : outlet_(outlet) {}

    void add(SessionId session);
    void add_guest(SessionId session);
    /// Those of its `initialize`. A guest is asked the server's questions only if it declares any.
    void note_capabilities(SessionId session, std::string_view capabilities) {
        at(session).has_roots = json::member(capabilities, "roots").starts_with('{');
        if (is_guest(session)) {
            at(session).is_mute = capabilities.find(':') == std::string_view::npos;
        }
    }
    void remove(SessionId session);

    Session& at(SessionId session) { return sessions_.at(session); }
    const Session& at(SessionId session) const { return sessions_.at(session); }
    const std::map<SessionId, Session>& all() const { return sessions_; }
    const std::set<SessionId>& guests() const { return guests_; }
    bool contains(SessionId session) const { return sessions_.contains(session); }
    bool is_guest(SessionId session) const { return guests_.contains(session); }
    /// Not counting guests.
    std::size_t count() const { return sessions_.size() - guests_.size(); }
    /// None unless there is exactly one.
    SessionId only() const;

    /// Strict clients take nothing ahead of the answer to their greeting. So notifications wait
    /// until that has gone, or the session has shown that it needs none.
    void welcome(SessionId session);
    /// A notification. Nothing is sent to a session that has left.
    void send(SessionId session, Pieces pieces, StreamId stream = {});
    void send(SessionId session, std::string_view text, StreamId stream = {}) {
        send(session, Pieces{&text, 1}, stream);
    }

    /// A request of the server's.
    void ask(SessionId session, Pieces pieces, StreamId stream);
    /// Every request ends here, once.
    void conclude(const Request& request, Pieces pieces, Outcome outcome);
    void answer(const Request& request, std::string_view text);
    /// Answers in the server's stead. A held notification gets nothing.
    void fail(const Request& request, std::string_view why);
    void abort(const Request& request, Abort abort);

private:
    Outlet& outlet_;
    std::map<SessionId, Session> sessions_;
    std::set<SessionId> guests_;          ///< among the sessions
    std::map<SessionId, Strings> early_;  ///< for each that is yet to be welcomed
};

}  // namespace mcpvisor::routing
