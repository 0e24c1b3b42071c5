#pragma once

#include <set>
#include <utility>

#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/routing/profile.hpp"
#include "mcpvisor/routing/server_requests.hpp"

namespace mcpvisor::routing {

/// Gives a process that wakes a few seconds to come to its profile's lists: it may ask for roots
/// first, or register tools after its handshake. Until then its lists are withheld, and asked for
/// again, so that no client loses a tool only to get it back.
class WarmUp final : ListCache::Reader, Pinned {
public:
    WarmUp(const ServerLink& server, ListCache& cache, const RootsWait& roots)
        : server_(server), cache_(cache), roots_(roots) {
        cache_.add(*this);
    }

    // For a process that is launched.
    void expect(const Profile& profile);
    /// Clients may know of tools that came too late for a profile.
    void expect_latest_tools() { state_.expects_latest = true; }
    /// It has been greeted.
    void begin(Instant now);
    void end() { state_ = {}; }

    bool awaits_tools() const { return !state_.missing.empty(); }
    /// Whether the tool that this calls is expected, and the process has yet to list it.
    bool awaits_tool_of(const mcp::Message& call) const;
    /// Whether its latest list of tools is withheld for lacking some of the profile's.
    bool lacks_tools() const { return state_.is_partial; }

    /// While it is set, a list that fails says nothing of the profile, and is withheld for good.
    void set_checking(bool is_checking) { state_.is_checking = is_checking; }
    bool is_checking() const { return state_.is_checking; }
    /// Such a list, once the process has had its time; else null.
    const mcp::ListKind* failed_list() const { return state_.failed; }
    /// A check's questions for the user or the model are put only if the process stays.
    bool holds_back(const mcp::Message& request);
    bool holds_questions() const { return !state_.questions.empty(); }
    Strings take_questions() { return std::exchange(state_.questions, {}); }

    Instant deadline() const;
    void tick(Instant now);

private:
    struct State {
        Lists known{};               ///< to the profile
        std::set<Digest> tools{};    ///< of the profile, by name, until all have been listed
        std::set<Digest> missing{};  ///< of those and the latest
        Strings questions{};
        Instant until = never;
        Instant next_try = never;
        const mcp::ListKind* failed = nullptr;
        bool expects_latest = false;
        bool is_partial = false;
        bool is_checking = false;
        bool awaits_roots = false;
    };

    bool withholds(const ListCache::Fetched& fetched, Instant now) override;
    bool is_part_of_profile(const List& tools);

    const ServerLink& server_;
    ListCache& cache_;
    const RootsWait& roots_;
    State state_;
};

}  // namespace mcpvisor::routing
