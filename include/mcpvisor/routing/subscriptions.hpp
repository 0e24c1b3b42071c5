#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>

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
    void add(SessionId session, std::string uri);
    /// Returns whether it was the last subscriber, so that the server should be told.
    bool remove(SessionId session, const std::string& uri);
    /// Unsubscribes from those that nobody wants.
    void release(std::set<std::string> uris);
    /// `unanswered` are the resources that it had only asked for.
    void forget(SessionId session, std::set<std::string> unanswered);

    bool any() const { return !subscribers_.empty(); }
    std::set<std::string> of(SessionId session) const {
        return uris_.contains(session) ? uris_.at(session) : std::set<std::string>();
    }
    /// Another process had accepted them.
    void adopt(SessionId session, const std::set<std::string>& uris);

    std::size_t count(SessionId session) const;
    /// An update may be of a part of the resource that was subscribed to.
    bool wants_update(SessionId session, std::string_view uri) const;

    void replay();
    /// After a reload, any resource may have changed.
    void announce_all();

private:
    void drop(SessionId session, const std::string& uri);
    std::set<std::string> unwanted(std::set<std::string> uris) const;

    Clients& clients_;
    ServerLink& server_;
    CallTable& calls_;
    std::map<SessionId, std::set<std::string>> uris_;
    std::map<std::string, unsigned> subscribers_;
};

}  // namespace mcpvisor::routing
