#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/routing/list_cache.hpp"

namespace mcpvisor::routing {

/// Tells whether two starts gave the same answers, in whatever order they listed things.
struct Fingerprint {
    Digest greeting{};
    PerList<std::optional<Digest>> lists{};  ///< those that it offers, where known

    bool has_lists_of(const Fingerprint& other) const;
    bool agrees_with(const Fingerprint& other) const {
        return greeting == other.greeting && has_lists_of(other);
    }
};

/// What a fresh process says of itself: all that a client asks before it makes a call.
struct Profile {
    Audience audience{};
    Digest content{};        ///< of the watched files
    std::string greeting{};  ///< the result of `initialize` or `server/discover`, if it gave one
    PerList<List> lists{};
    bool asks_for_roots = false;
    bool heeds_roots = false;    ///< it asks before any call, so its lists may depend on them
    bool asks_at_start = false;  ///< so a waking call waits until it has them

    /// A list beyond this is left unknown.
    static constexpr ListCache::Limit largest_list{.pages = 256, .bytes = 2 * mib};

    bool offers(const mcp::ListKind& kind) const;
    const List& list(const mcp::ListKind& kind) const { return lists[kind.index()]; }
    /// No call could wake such a server.
    bool lacks_tools() const { return list(tool_list).is_failed_or_empty(); }
    /// Whether it must be up to send what no client has asked for.
    bool pushes_unasked() const;
    Fingerprint fingerprint() const;

    /// As JSON, on one line. A list that has failed is left unknown.
    std::string serialize() const;
    static Profile parse(std::string_view text);
};

}  // namespace mcpvisor::routing
