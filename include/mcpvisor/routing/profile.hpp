#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/digest.hpp"
#include "mcpvisor/mcp/message.hpp"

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
    struct Answer {
        std::string body{};  ///< its result or error
        bool is_error = false;

        std::string to(std::string_view id) const;
        bool operator==(const Answer&) const = default;
    };
    using Pages = std::vector<Answer>;

    /// In an error that may pass, which the refusal of the whole method is not.
    static bool ends_in_failure(const Pages& pages);
    /// Whether a list of tools has failed, or is empty.
    static bool gives_no_tools(const Pages& pages);

    Audience audience{};
    Digest content{};        ///< of the watched files
    std::string greeting{};  ///< the result of `initialize` or `server/discover`, if it gave one
    std::array<Pages, mcp::list_kinds.size()> lists{};  ///< empty where unknown
    bool asks_for_roots = false;

    bool offers(const mcp::ListKind& kind) const;
    bool has_failed(const mcp::ListKind& kind) const {
        return ends_in_failure(lists[kind.index()]);
    }
    /// No call could wake such a server.
    bool lacks_tools() const {
        return gives_no_tools(lists[mcp::list_kind_of(mcp::Method::list_tools)->index()]);
    }
    /// Null if it isn't known. `cursor` is JSON, or empty for the first.
    const Answer* page(const mcp::ListKind& kind, std::string_view cursor) const;

    /// As JSON, on one line. A list that has failed is left unknown.
    std::string serialize() const;
    static Profile parse(std::string_view text);
    bool operator==(const Profile&) const = default;
};

/// Whether a page of a list has any.
bool has_items(const mcp::ListKind& kind, std::string_view result);

/// Where a list's answer says that it goes on; empty on its last page.
std::string_view next_cursor(std::string_view result);

}  // namespace mcpvisor::routing
