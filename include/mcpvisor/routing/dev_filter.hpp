#pragma once

#include <optional>
#include <set>
#include <string>

#include "mcpvisor/routing/dev_tools.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::routing {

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
