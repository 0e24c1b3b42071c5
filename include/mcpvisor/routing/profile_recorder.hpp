#pragma once

#include <optional>
#include <set>
#include <vector>

#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/routing/profile.hpp"

namespace mcpvisor::routing {

/// Makes a `Profile` of each new process, from the lists that it has ahead of its first call, and
/// notices if they change after that.
class ProfileRecorder final : ListCache::Reader, Pinned {
public:
    ProfileRecorder(const ServerLink& server, const CallTable& calls, ListCache& cache,
                    const Handshake& handshake)
        : server_(server), calls_(calls), cache_(cache), handshake_(handshake) {
        cache_.add(*this);
    }

    /// `content` is that of its files, if it is to be recorded. `before` may be null.
    void launched(std::optional<Digest> content, const Profile* before);
    /// The same code goes by this digest now.
    void rename_content(Digest content) { recording_.profile.content = content; }
    /// Asks for the lists, if the process can be asked now and hasn't been.
    void begin();
    void note_call(CallId id, const mcp::Message& call);
    void note_roots_request();
    void note_habit(bool asks_at_start);
    /// `roots` are those that the process has been given, if any.
    void tick(std::optional<Digest> roots);
    /// From now on the tools alone make a whole profile.
    void give_up_other_lists() { recording_.excused.set().reset(tool_list.index()); }

    bool has_given_up() const { return recording_.excused.count() == mcp::list_kinds.size() - 1; }
    bool has_begun() const { return recording_.has_begun; }
    /// Whether there is more to store than the last time: a whole profile, or a change by a call.
    bool take_news();
    /// Whether there will be, once the lists that it awaits have come.
    bool has_news_to_come() const { return recording_.has_news; }
    const Profile& profile() const { return recording_.profile; }
    /// Those that it was listed under.
    std::optional<Digest> roots() const { return recording_.roots; }
    bool is_changed_by_call() const { return recording_.is_changed_by_call; }
    bool awaits_lists() const { return !recording_.has_begun || recording_.awaited.any(); }
    /// Whether the process has given us this list.
    bool has_listed(const mcp::ListKind& kind) const { return recording_.listed[kind.index()]; }
    /// Whether its latest list of tools failed or was empty, and no call has come since it was
    /// asked.
    bool is_uncallable() const { return recording_.toolless_list > recording_.last_call; }

private:
    /// Of one process.
    struct Recording {
        bool is_wanted = false;
        bool has_begun = false;
        bool has_news = false;
        bool is_changed_by_call = false;
        Profile profile{};
        std::optional<Digest> roots{};
        Lists awaited{};
        Lists excused{};  ///< a profile is whole without them
        Lists listed{};
        Lists suspected{};  ///< after a call, and not shown to be the same since
        Lists again{};      ///< to be fetched once more, when the fetch under way has ended
        std::set<Digest> tools_called{};
        std::vector<CallId> first_calls{};  ///< of a tool each, in flight
        /// The lists of the profile before, until this process is found to have the same.
        PerList<std::optional<Digest>> unmatched{};
        PerList<unsigned> suspicions{};
        CallId first_call{};
        CallId last_call{};
        CallId toolless_list{};
    };

    void on_fetched(const ListCache::Fetched& fetched, Instant now) override;
    void on_listed(const mcp::ListKind& kind, const Call& call,
                   const mcp::Message& answer) override;
    void on_announced(const mcp::ListKind& kind) override;

    bool is_recording() const { return recording_.has_begun && !is_changed_by_call(); }
    bool was_called() const { return static_cast<bool>(recording_.first_call); }
    bool follows_call(CallId id) const { return was_called() && recording_.first_call < id; }
    bool is_whole() const { return (recording_.awaited & ~recording_.excused).none(); }
    void note_roots(Digest roots);
    void fetch(const mcp::ListKind& kind);
    void fetch_again(const mcp::ListKind& kind);
    void suspect(const mcp::ListKind& kind);
    void take(const ListCache::Fetched& fetched);
    void record(const mcp::ListKind& kind, List list);
    void note_change_by_call();

    const ServerLink& server_;
    const CallTable& calls_;
    ListCache& cache_;
    const Handshake& handshake_;
    Recording recording_;
};

}  // namespace mcpvisor::routing
