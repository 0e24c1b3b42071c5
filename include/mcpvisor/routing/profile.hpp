#pragma once

#include <string>
#include <string_view>

#include "mcpvisor/mcp/message.hpp"
#include "mcpvisor/routing/list.hpp"

namespace mcpvisor::routing {

/// The kind of client that a server's answers were meant for.
struct Audience {
    mcp::Era era = mcp::Era::unknown;
    std::string version{};
    std::string client{};
    std::string capabilities{};  ///< in one spelling for each value

    /// From the params of `initialize`, or a modern request's `_meta`.
    static Audience of(mcp::Era era, std::string_view introduction);
    bool operator==(const Audience&) const = default;
};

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

}  // namespace mcpvisor::routing
