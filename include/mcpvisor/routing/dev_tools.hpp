#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "mcpvisor/routing/list_cache.hpp"

namespace mcpvisor::routing {

/// `dev`: brings a server's latest tools to a model whose client never lists them again. It adds
/// two tools that never change, and names what has changed in the next result. No host can filter
/// those, so it keeps from the model the tools that MCP Apps reserves for an app.
class DevTools final : ListCache::Reader, Pinned {
public:
    DevTools(Outlet& outlet, ListCache& cache) : outlet_(outlet), cache_(cache) {
        cache_.add(*this);
    }
    ~DevTools() { cache_.remove(*this); }

    void forget(SessionId session) { told_.erase(session); }

    /// Fetches the tools, if they may have changed.
    void refresh_for(const Request& request, const mcp::Message& call, Instant now);
    /// Until then, a call had better wait for them.
    Instant expected_by() const { return is_awaited_ ? expected_by_ : Instant{}; }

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
    /// A digest of each tool, by its name.
    using Catalog = std::map<std::string, Digest>;
    /// What a session's model knows of the tools.
    struct Knowledge {
        Catalog tools{};
        bool is_whole = false;
    };

    void on_launch() override;
    void on_fetched(const ListCache::Fetched& fetched, Instant now) override;
    void on_listed(const mcp::ListKind& kind, const Call& call,
                   const mcp::Message& answer) override;
    void on_announced(const mcp::ListKind& kind) override { is_outdated_ |= &kind == &tool_list; }

    bool is_ours(std::string_view quoted_name, std::string_view tool) const;
    std::string explain_unlisted() const;
    std::string explain_refusal(const mcp::Message& call) const;
    void note_name(std::string name);
    std::string take_news(SessionId reader);

    Outlet& outlet_;
    ListCache& cache_;
    List tools_;                      ///< the latest that didn't fail
    Catalog for_model_;               ///< among those
    std::set<std::string> app_only_;  ///< the names of the rest
    Strings shadowed_;                ///< our tools that the server has itself
    std::map<SessionId, Knowledge> told_;
    bool is_outdated_ = true;

    // Of our latest fetch:
    Instant asked_at_{};
    Instant expected_by_{};
    bool is_awaited_ = false;
    bool was_late_ = false;  ///< and nobody has been given it yet
    std::string error_;
};

}  // namespace mcpvisor::routing
