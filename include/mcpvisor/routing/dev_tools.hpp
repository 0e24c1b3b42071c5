#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "mcpvisor/base/digest.hpp"
#include "mcpvisor/routing/server_link.hpp"

namespace mcpvisor::routing {

/// `dev`: brings a server's latest tools to a model whose client never lists them again. It adds
/// two tools that never change, and names what has changed in the next result. No host can filter
/// those, so it keeps from the model the tools that MCP Apps reserves for an app.
class DevTools {
public:
    DevTools(Outlet& outlet, ServerLink& server) : outlet_(outlet), server_(server) {}

    /// A handshake's result, with tools on offer.
    static std::string advertise(std::string result);

    /// The tools may have changed.
    void outdate() { is_outdated_ = true; }
    void launched();
    void forget(SessionId session) { told_.erase(session); }

    /// Whether a call can go. If not, the tools are being fetched, for a short while at most.
    bool prepare_for(const Request& request, const mcp::Message& call, Instant now);
    void note_page(const Call& call, const mcp::Message& answer);
    Instant deadline() const { return fetch_.deadline; }
    void tick(Instant now);

    bool is_app_only(std::string_view quoted_name) const {
        return app_only_.contains(json::unquote(quoted_name));
    }
    /// The result of `mcpvisor_tools`, or of a `mcpvisor_call` that can't go.
    std::optional<std::string> answer(SessionId reader, const mcp::Message& call);
    /// The call that a `mcpvisor_call` stands for; nothing for any other.
    std::optional<std::string> unwrap(const mcp::Message& call) const;

    /// A page of the server's list as clients get it. An empty one stands for the latest known.
    std::string list(SessionId reader, std::string_view page);
    /// A tool's result as clients get it; nothing if that is as it came.
    std::optional<std::string> amend(SessionId reader, const Request& request,
                                     std::string_view result);

private:
    using Digests = std::map<std::string, Digest>;

    /// What a session's model knows of the tools.
    struct Knowledge {
        Digests tools{};
        bool is_whole = false;
    };
    struct Fetch {
        CallId awaited{};
        Instant deadline = never;
        Strings tools{};
        std::size_t size = 0;
    };

    bool is_ours(std::string_view quoted_name, std::string_view tool) const;
    std::string explain_unlisted() const;
    std::string explain_refusal(const mcp::Message& call) const;
    void note_names(std::string_view page);
    std::string take_news(SessionId reader);

    Outlet& outlet_;
    ServerLink& server_;
    Strings tools_;                   ///< as of the latest fetch
    Digests digests_;                 ///< of those that are for the model
    std::set<std::string> app_only_;  ///< the names of the rest
    Strings shadowed_;                ///< our tools that the server has itself
    std::map<SessionId, Knowledge> told_;
    Fetch fetch_;
    Instant fetched_at_{};  ///< when the latest was begun
    bool is_outdated_ = true;
    bool is_known_ = false;
    bool was_late_ = false;  ///< the latest fetch, which nobody has been given yet
    std::string error_;      ///< with which it ended
};

}  // namespace mcpvisor::routing
