#pragma once

#include <cstddef>
#include <map>
#include <ranges>
#include <string>
#include <string_view>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/routing/outlet.hpp"

namespace mcpvisor::routing {

/// The sessions on one process, and the one way by which anything is said to them.
class Clients {
public:
    struct Session {
        Role role{};
        bool is_mute = false;  ///< it can't answer the server
        bool has_handshake = false;
        bool is_initialized = false;
        bool has_roots = false;  ///< as a capability

        /// A modern client sends its roots with each call instead.
        bool gives_process_roots() const { return role.is_client && has_handshake; }
    };

    explicit Clients(Outlet& outlet) : outlet_(outlet) {}

    void add(SessionId session, const Role& role);
    /// Those of its `initialize`.
    void note_capabilities(SessionId session, std::string_view capabilities);
    void remove(SessionId session);

    Session& at(SessionId session) { return sessions_.at(session); }
    const Session& at(SessionId session) const { return sessions_.at(session); }
    const std::map<SessionId, Session>& all() const { return sessions_; }
    bool contains(SessionId session) const { return sessions_.contains(session); }
    const Role& role_of(SessionId session) const { return at(session).role; }
    /// Whose model reads its result. Sessions of one request each count as one.
    SessionId reader_of(const Request& request) const {
        return role_of(request.session).is_stateless ? SessionId{} : request.session;
    }

    // Only the sessions that are clients: one that was alone still is beside any other.

    auto each() const {
        return std::views::filter(sessions_,
                                  [](const auto& entry) { return entry.second.role.is_client; });
    }
    std::size_t count() const { return count_; }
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
    std::size_t count_ = 0;
    std::map<SessionId, Strings> early_;  ///< for each that is yet to be welcomed
};

}  // namespace mcpvisor::routing
