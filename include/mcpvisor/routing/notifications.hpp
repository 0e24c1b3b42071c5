#pragma once

#include "mcpvisor/routing/list_changes.hpp"
#include "mcpvisor/routing/logging.hpp"
#include "mcpvisor/routing/server_requests.hpp"
#include "mcpvisor/routing/subscriptions.hpp"

namespace mcpvisor::routing {

/// Whom each of the server's notifications is for.
class Notifications {
public:
    struct Parts {
        Clients& clients;
        CallTable& calls;
        Tasks& tasks;
        ServerRequests& server_requests;
        const Subscriptions& subscriptions;
        Logging& logging;
        Listens& listens;
        ListChanges& lists;
    };

    explicit Notifications(Parts parts) : parts_(parts) {}

    void route(const mcp::Message& message, bool is_watched, Instant now);

private:
    void cancel_stream(const mcp::Message& message, bool is_watched, Instant now);
    void route_tagged(const mcp::Message& message, std::string_view tag, bool is_watched,
                      Instant now);
    void route_progress(const mcp::Message& message, Instant now);
    void broadcast(const mcp::Message& message, Instant now);

    Parts parts_;
};

}  // namespace mcpvisor::routing
