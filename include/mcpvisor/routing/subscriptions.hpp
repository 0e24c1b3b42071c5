#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/routing/clients.hpp"
#include "mcpvisor/routing/server_link.hpp"

namespace mcpvisor::routing {

/// The resources that legacy sessions have subscribed to. The server is asked for the union, and a
/// fresh process is asked for it again.
///
/// A request that the server has yet to answer counts too, or one session's would undo another's
/// that is just ahead of it.
class Subscriptions {
public:
    Subscriptions(Clients& clients, ServerLink& server, CallTable& calls)
        : clients_(clients), server_(server), calls_(calls) {}

    /// The server has accepted it.
    void add(SessionId session, std::string uri) { uris_[session].insert(std::move(uri)); }

    /// Returns whether it was the last subscriber, so that the server should be told.
    bool remove(SessionId session, const std::string& uri) {
        if (const auto own = uris_.find(session); own != uris_.end()) {
            own->second.erase(uri);
        }
        for (const CallId id : calls_.select(is_subscribe)) {
            if (Call& call = *calls_.find(id);
                call.request.session == session && call.subject == uri) {
                call.subject.clear();
            }
        }
        return !unwanted({uri}).empty();
    }

    /// Unsubscribes from those that nobody wants.
    void release(std::set<std::string> uris) {
        if (server_.takes_messages() && !uris.empty()) {
            for (const auto& uri : unwanted(std::move(uris))) {
                server_.tell(mcp::Method::unsubscribe, uri_params(uri));
            }
        }
    }

    /// `unanswered` are the resources that it had only asked for.
    void forget(SessionId session, std::set<std::string> unanswered) {
        unanswered.merge(uris_[session]);
        uris_.erase(session);
        release(std::move(unanswered));
    }

    bool any() const {
        return std::ranges::any_of(uris_, [](const auto& own) { return !own.second.empty(); });
    }
    std::set<std::string> of(SessionId session) const {
        return uris_.contains(session) ? uris_.at(session) : std::set<std::string>();
    }

    /// Another process had accepted them.
    void adopt(SessionId session, const std::set<std::string>& uris) {
        for (const auto& uri : uris) {
            if (server_.takes_messages() && !is_subscribed(uri)) {
                server_.tell(mcp::Method::subscribe, uri_params(uri));
            }
            add(session, uri);
        }
    }

    std::size_t count(SessionId session) const {
        return (uris_.contains(session) ? uris_.at(session).size() : 0) +
               calls_.load(session).subscribes;
    }

    /// An update may be of a part of the resource that was subscribed to.
    bool wants_update(SessionId session, std::string_view uri) const {
        const auto includes_it = [&](const std::string& whole) {
            return uri.starts_with(whole) &&
                   (uri.size() == whole.size() || whole.ends_with(uri_slash) ||
                    contains("/#?", uri.substr(whole.size(), 1)));
        };
        return uris_.contains(session) && std::ranges::any_of(uris_.at(session), includes_it);
    }

    void replay() {
        std::set<std::string> all;
        for (const auto& [session, uris] : uris_) {
            all.insert(uris.begin(), uris.end());
        }
        for (const auto& uri : all) {
            server_.request(mcp::Method::subscribe, uri_params(uri));
        }
    }

    /// After a reload, any resource may have changed.
    void announce_all() {
        for (const auto& [session, uris] : uris_) {
            for (const auto& uri : uris) {
                clients_.send(session,
                              mcp::notification(mcp::Method::resource_updated, uri_params(uri)));
            }
        }
    }

private:
    static constexpr char uri_slash = '/';

    static std::string uri_params(std::string_view uri) {
        return json::object({{"uri", json::quote(uri)}});
    }

    static bool is_subscribe(const Call& call) {
        return call.request.method == mcp::Method::subscribe;
    }

    bool is_subscribed(const std::string& uri) const {
        return std::ranges::any_of(uris_,
                                   [&](const auto& own) { return own.second.contains(uri); });
    }

    std::set<std::string> unwanted(std::set<std::string> uris) const {
        std::erase_if(uris, [&](const std::string& uri) { return is_subscribed(uri); });
        for (const CallId id : calls_.select(is_subscribe)) {
            uris.erase(calls_.at(id).subject);
        }
        return uris;
    }

    Clients& clients_;
    ServerLink& server_;
    CallTable& calls_;
    std::map<SessionId, std::set<std::string>> uris_;
};

}  // namespace mcpvisor::routing
