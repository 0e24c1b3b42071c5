#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "mcpvisor/routing/router.hpp"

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

/// `dev`, as a filter around a `Router`: a model's calls come in through it, and while it lives,
/// answers go out through it. It applies `DevTools`, and stands in for a server that is broken, so
/// that the client doesn't drop that for the session.
class DevFilter : Pinned {
public:
    explicit DevFilter(Router& router) : router_(router), tools_(router.outlet, router.lists) {
        router_.filter = [this](const Request& request, const mcp::Message& answer) {
            return amend(request, answer);
        };
    }
    ~DevFilter() { router_.filter = nullptr; }

    DevTools& tools() { return tools_; }

    bool is_models_call(const Request& request) const {
        return request.method == mcp::Method::call_tool && is_models(request);
    }
    /// For such a call, in place of `Router::forward`.
    void forward(Request&& request, const mcp::Message& call, Instant now);
    /// For a request that no process can serve. Returns false if it must fail, as any call does.
    bool stand_in(const Request& request);

private:
    std::optional<std::string> amend(const Request& request, const mcp::Message& answer);

    bool is_models(const Request& request) const {
        return !request.is_notification() && router_.clients.role_of(request.session).has_model;
    }
    std::optional<std::string> make_up_result(const Request& request);
    std::optional<std::string> promised_list(const Request& request) const;

    Router& router_;
    DevTools tools_;
    bool has_greeted_ = false;  ///< a client, in the server's stead
};

}  // namespace mcpvisor::routing
