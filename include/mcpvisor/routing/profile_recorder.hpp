#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "mcpvisor/routing/profile.hpp"
#include "mcpvisor/routing/server_link.hpp"

namespace mcpvisor::routing {

/// Asks each new process for its lists, ahead of its first call, and makes a `Profile` of them.
class ProfileRecorder {
public:
    ProfileRecorder(ServerLink& server, const Handshake& handshake)
        : server_(server), handshake_(handshake) {}

    /// The latest that is known; null if there is none.
    const Profile* profile() const { return profile_ ? &*profile_ : nullptr; }
    /// Takes a stored one for that.
    void adopt(std::optional<Profile> profile) { profile_ = std::move(profile); }
    /// Whether it has changed since the last time, and is whole enough to store.
    bool take_news();

    /// `content` is that of its files, if it is to be recorded.
    void launched(std::optional<Digest> content);
    /// The process can be asked now. It does nothing a second time.
    void begin();
    void note_call(CallId id) { process_.last_call = id; }
    void note_roots_request();
    /// The request for the first page of a list, which is made now unless it is under way.
    CallId first_page(const mcp::ListKind& kind);

    /// Whether its latest list of tools failed or was empty, and no call has come since it was
    /// asked.
    bool is_uncallable() const { return process_.toolless_list > process_.last_call; }
    /// Whether `note_answer` will tell if this list has changed.
    bool is_comparing(const mcp::ListKind& kind) const;
    /// Returns true if that ends a list which differs from the profile before.
    bool note_answer(const Call& call, const mcp::Message& answer);
    void note_announcement(const mcp::ListKind& kind);

private:
    struct Fetch {
        CallId awaited{};
        Profile::Pages pages{};
        std::size_t size = 0;
        bool follows_call = false;
    };
    struct Process {
        std::optional<Digest> content{};
        std::array<Fetch, mcp::list_kinds.size()> fetches{};
        /// The lists of the profile before, until this process is found to have the same.
        std::array<Profile::Pages, mcp::list_kinds.size()> before{};
        unsigned announcements = 0;
        bool has_begun = false;
        CallId last_call{};
        CallId toolless_list{};
    };

    bool was_called() const { return static_cast<bool>(process_.last_call); }
    void fetch(const mcp::ListKind& kind);
    void note_clients_answer(const Call& call, const mcp::Message& answer);
    bool finish(const mcp::ListKind& kind, Fetch fetch);

    ServerLink& server_;
    const Handshake& handshake_;
    std::optional<Profile> profile_;
    Process process_;
    bool has_news_ = false;
};

}  // namespace mcpvisor::routing
