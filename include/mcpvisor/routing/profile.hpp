#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/routing/list_cache.hpp"

namespace mcpvisor::routing {

/// What a fresh process says of itself: all that a client asks before it makes a call.
struct Profile {
    Audience audience{};
    Digest content{};        ///< of the watched files
    std::string greeting{};  ///< the result of `initialize` or `server/discover`, if it gave one
    PerList<List> lists{};
    bool asks_for_roots = false;

    bool offers(const mcp::ListKind& kind) const;
    const List& list(const mcp::ListKind& kind) const { return lists[kind.index()]; }
    /// No call could wake such a server.
    bool lacks_tools() const { return list(tool_list).is_failed_or_empty(); }

    /// As JSON, on one line. A list that has failed is left unknown.
    std::string serialize() const;
    static Profile parse(std::string_view text);
};

/// Makes a `Profile` of each new process, from the lists that it has ahead of its first call.
class ProfileRecorder final : ListCache::Reader, Pinned {
public:
    ProfileRecorder(const ServerLink& server, ListCache& cache, const Handshake& handshake)
        : server_(server), cache_(cache), handshake_(handshake) {
        cache_.add(*this);
    }

    /// The latest that is known; null if there is none.
    const Profile* profile() const { return profile_ ? &*profile_ : nullptr; }
    /// Takes a stored one for that, and seeds the cache with it.
    void adopt(std::optional<Profile> profile);
    /// Whether it has changed since the last time, and is whole enough to store.
    bool take_news();

    /// `content` is that of its files, if it is to be recorded.
    void launched(std::optional<Digest> content);
    /// Asks for the lists, if the process can be asked now and hasn't been.
    void begin();
    void note_call(CallId id);
    void note_roots_request();

    /// Whether its latest list of tools failed or was empty, and no call has come since it was
    /// asked.
    bool is_uncallable() const { return recording_.toolless_list > recording_.last_call; }

private:
    /// Of one process.
    struct Recording {
        std::optional<Digest> content{};
        Lists awaited{};
        /// The lists of the profile before, until this process is found to have the same.
        PerList<std::optional<Digest>> unmatched{};
        unsigned announcements = 0;
        bool has_begun = false;
        CallId first_call{};
        CallId last_call{};
        CallId toolless_list{};
    };

    void on_fetched(const ListCache::Fetched& fetched, Instant now) override;
    void on_listed(const mcp::ListKind& kind, const Call& call,
                   const mcp::Message& answer) override;
    void on_announced(const mcp::ListKind& kind) override;

    bool is_recording() const { return recording_.has_begun && profile_; }
    bool was_called() const { return static_cast<bool>(recording_.first_call); }
    bool is_whole() const;
    bool may_still_learn(const mcp::ListKind& kind) const;
    void fetch(const mcp::ListKind& kind);
    void record(const mcp::ListKind& kind, List list);

    const ServerLink& server_;
    ListCache& cache_;
    const Handshake& handshake_;
    std::optional<Profile> profile_;
    Recording recording_;
    bool has_news_ = false;
};

}  // namespace mcpvisor::routing
