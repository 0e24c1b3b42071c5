#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "mcpvisor/base/digest.hpp"
#include "mcpvisor/routing/listens.hpp"
#include "mcpvisor/routing/profile_recorder.hpp"

namespace mcpvisor::routing {

/// What clients hold of the server's lists, and when they are told to look again. A needless
/// announcement can cost a client its prompt cache, so a list is compared before it is announced.
class ListChanges {
public:
    /// What one session may hold of the lists.
    struct Held {
        Lists requested{};
        std::array<std::optional<Digest>, mcp::list_kinds.size()> digests{};  ///< where known
    };

    ListChanges(Clients& clients, ProfileRecorder& recorder, Listens& listens,
                const Handshake& handshake)
        : clients_(clients), recorder_(recorder), listens_(listens), handshake_(handshake) {}

    /// A handshake's result, saying that each list may change. Clients ignore announcements
    /// unless the server said that it makes them.
    static std::string advertise(std::string result);
    /// A legacy session has been given this result of the handshake.
    void note_handshake(SessionId session, std::string_view result);
    /// It has asked for the list, so the next change is news again.
    void note_request(SessionId session, const mcp::ListKind& kind);
    void note_answer(const Call& call, const mcp::Message& answer, Instant now);
    void note_lost(const Call& call, Instant now);
    /// It has been given a list that isn't the server's, so the next process is announced.
    void note_stand_in(SessionId session, const mcp::ListKind& kind) {
        note_request(session, kind);
        mixed_.set(kind.index());
    }
    Held held_by(SessionId session) const;
    /// It comes from another process, and is told of each list that isn't known to be the same
    /// here. If this one is yet to start, the `review` compares them.
    void adopt(SessionId session, const Held& held, bool is_yet_to_start);
    void forget(SessionId session) { sessions_.erase(session); }

    /// The server itself has announced a change.
    void note_announcement(const mcp::ListKind& kind);
    /// Whether to pass that on to this session.
    bool is_news(SessionId session, const mcp::ListKind& kind, Instant now);

    void launched(bool is_successor);
    /// A successor has been greeted. `may_differ`: it may have read an edit, as even after a crash.
    void review(bool is_reload, bool may_differ, Instant now);
    /// When a restart last made us announce something.
    Instant last_announcement() const { return last_announcement_; }

private:
    struct Session {
        Lists announceable{};  ///< it was told that these may change
        Lists requested{};
        Lists told{};  ///< that these have changed, and it hasn't looked since
    };

    bool matters(const mcp::ListKind& kind) const;
    void announce(const mcp::ListKind& kind, Instant now);

    Clients& clients_;
    ProfileRecorder& recorder_;
    Listens& listens_;
    const Handshake& handshake_;
    std::map<SessionId, Session> sessions_;
    std::array<std::optional<Digest>, mcp::list_kinds.size()> listed_;
    std::map<CallId, Digest> expected_;  ///< of the lists that we fetch to compare
    Lists ever_listed_;
    Lists mixed_;    ///< clients may hold different versions of these
    Lists dynamic_;  ///< the process itself has changed these
    Instant last_announcement_{};
    Instant coalesce_until_{};
};

}  // namespace mcpvisor::routing
