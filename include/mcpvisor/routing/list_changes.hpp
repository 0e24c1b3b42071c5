#pragma once

#include <map>
#include <optional>
#include <string>

#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/routing/list_cache.hpp"
#include "mcpvisor/routing/listens.hpp"

namespace mcpvisor::routing {

/// Clients are told that a list has changed when the server says so, or when a new process may have
/// changed it and we can't show that it is the same as theirs.
///
/// A new process may have changed a list if it is a reload, or if the one before had changed that
/// list as it ran. Any other should have the same lists. But a watched one may have read an edit
/// that we have yet to see, and one that wakes may disagree with its profile, so of those we doubt
/// the lists that we can compare.
///
/// We can compare a list of one page that a client has fetched, and any list of a server whose
/// profile is kept. It is worth a request, as an announcement can cost a client its prompt cache.
class ListChanges final : ListCache::Reader, Pinned {
public:
    /// What one session holds of the lists.
    struct Held {
        Lists announceable{};
        Lists requested{};
        PerList<std::optional<Digest>> digests{};  ///< where known
    };

    ListChanges(Clients& clients, ListCache& cache, Listens& listens, const Handshake& handshake)
        : clients_(clients), cache_(cache), listens_(listens), handshake_(handshake) {
        cache_.add(*this);
    }

    // What clients hold

    /// A handshake's result, saying that each list may change. Clients ignore announcements
    /// unless the server said that it makes them.
    static std::string advertise(std::string result);
    /// A legacy session has been given this result of the handshake.
    void note_handshake(SessionId session, std::string_view result);
    /// It has asked for the list, so the next change is news again.
    void note_request(SessionId session, const mcp::ListKind& kind);
    /// It has been given a list of our own making.
    void note_made_up(SessionId session, const mcp::ListKind& kind);
    /// From now on their lists come from this profile's, which the next process need not agree
    /// with. Those who hold others are told.
    void note_stored(const PerList<List>& lists, Instant now);
    /// A client has been given this list of a profile's, while a check may be fetching the same.
    void note_replayed(const mcp::ListKind& kind, const List& list) {
        copies_[kind.index()].expected = cache_.is_fetching(kind) ? list.digest() : std::nullopt;
    }
    Held held_by(SessionId session) const;
    /// It comes from another process, so this one is new to it. If this one is yet to start, its
    /// `review` compares the lists.
    void adopt(SessionId session, const Held& held, bool is_yet_to_start);
    void forget(SessionId session) { sessions_.erase(session); }

    // Telling them

    /// Whether to pass the server's own announcement on to this session.
    bool is_news(SessionId session, const mcp::ListKind& kind, Instant now);
    /// Whether they will be told in any case, if the list that is being fetched isn't theirs.
    bool is_comparing(const mcp::ListKind& kind) const {
        return copies_[kind.index()].expected && cache_.is_fetching(kind);
    }
    void launched(bool is_successor);
    /// A successor has been greeted.
    void review(bool is_reload, bool lists_may_change, Instant now);
    /// When a restart last made us announce something.
    Instant last_announcement() const { return last_announcement_; }

private:
    struct Session {
        Lists announceable{};  ///< it was told that these may change
        Lists requested{};
        Lists told{};  ///< that these have changed, and it hasn't looked since
    };
    /// The clients' copy of one list.
    struct Copy {
        std::optional<Digest> digest{};    ///< known only for a list of one page
        std::optional<Digest> expected{};  ///< of the new process's, while that is fetched
        bool was_listed = false;
        bool is_mixed = false;    ///< they may hold different versions, or one of our making
        bool is_dynamic = false;  ///< the process has changed the list while it ran
    };

    void on_fetched(const ListCache::Fetched& fetched, Instant now) override;
    void on_listed(const mcp::ListKind& kind, const Call& call,
                   const mcp::Message& answer) override;
    void on_announced(const mcp::ListKind& kind) override {
        copies_[kind.index()].is_dynamic = true;
    }

    bool begin_comparison(const mcp::ListKind& kind, bool is_worth_a_request);
    bool matters(const mcp::ListKind& kind) const;
    void announce(const mcp::ListKind& kind, Instant now);

    Clients& clients_;
    ListCache& cache_;
    Listens& listens_;
    const Handshake& handshake_;
    std::map<SessionId, Session> sessions_;
    PerList<Copy> copies_;
    bool are_foreign_ = false;  ///< the copies are from a profile, or another instance's process
    Instant last_announcement_{};
    Instant coalesce_until_{};
};

}  // namespace mcpvisor::routing
