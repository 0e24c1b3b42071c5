#include "mcpvisor/routing/subscriptions.hpp"

#include <algorithm>
#include <utility>

#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {
namespace {

constexpr char uri_slash = '/';

std::string uri_params(std::string_view uri) {
    return json::object({{"uri", json::quote(uri)}});
}

bool is_subscribe(const Call& call) {
    return call.request.method == mcp::Method::subscribe;
}

}  // namespace

void Subscriptions::add(SessionId session, std::string uri) {
    if (uris_[session].insert(uri).second) {
        ++subscribers_[std::move(uri)];
    }
}

void Subscriptions::adopt(SessionId session, const std::set<std::string>& uris) {
    for (const auto& uri : uris) {
        if (server_.takes_messages() && !subscribers_.contains(uri)) {
            server_.tell(mcp::Method::subscribe, uri_params(uri));
        }
        add(session, uri);
    }
}

void Subscriptions::drop(SessionId session, const std::string& uri) {
    const auto own = uris_.find(session);
    if (own != uris_.end() && own->second.erase(uri) > 0 && --subscribers_[uri] == 0) {
        subscribers_.erase(uri);
    }
}

bool Subscriptions::remove(SessionId session, const std::string& uri) {
    drop(session, uri);
    for (const CallId id : calls_.select(is_subscribe)) {
        if (Call& call = *calls_.find(id); call.request.session == session && call.subject == uri) {
            call.subject.clear();
        }
    }
    return !unwanted({uri}).empty();
}

std::set<std::string> Subscriptions::unwanted(std::set<std::string> uris) const {
    std::erase_if(uris, [&](const std::string& uri) { return subscribers_.contains(uri); });
    for (const CallId id : calls_.select(is_subscribe)) {
        uris.erase(calls_.at(id).subject);
    }
    return uris;
}

void Subscriptions::release(std::set<std::string> uris) {
    if (server_.takes_messages() && !uris.empty()) {
        for (const auto& uri : unwanted(std::move(uris))) {
            server_.tell(mcp::Method::unsubscribe, uri_params(uri));
        }
    }
}

void Subscriptions::forget(SessionId session, std::set<std::string> unanswered) {
    for (const auto& uri : std::set(uris_[session])) {
        drop(session, uri);
        unanswered.insert(uri);
    }
    uris_.erase(session);
    release(std::move(unanswered));
}

std::size_t Subscriptions::count(SessionId session) const {
    return (uris_.contains(session) ? uris_.at(session).size() : 0) +
           calls_.load(session).subscribes;
}

bool Subscriptions::wants_update(SessionId session, std::string_view uri) const {
    const auto includes_it = [&](const std::string& whole) {
        return uri.starts_with(whole) &&
               (uri.size() == whole.size() || whole.ends_with(uri_slash) ||
                contains("/#?", uri.substr(whole.size(), 1)));
    };
    return uris_.contains(session) && std::ranges::any_of(uris_.at(session), includes_it);
}

void Subscriptions::replay() {
    for (const auto& [uri, count] : subscribers_) {
        server_.request(mcp::Method::subscribe, uri_params(uri));
    }
}

void Subscriptions::announce_all() {
    for (const auto& [session, uris] : uris_) {
        for (const auto& uri : uris) {
            clients_.send(session,
                          mcp::notification(mcp::Method::resource_updated, uri_params(uri)));
        }
    }
}

}  // namespace mcpvisor::routing
