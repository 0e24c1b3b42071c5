#pragma once

#include <map>
#include <string>
#include <vector>

#include "mcpvisor/routing/clients.hpp"
#include "mcpvisor/routing/list.hpp"
#include "mcpvisor/routing/server_link.hpp"

namespace mcpvisor::routing {

/// Modern clients' `subscriptions/listen` requests, from their acknowledgement on. They stay open
/// through a restart, and each new process is sent them again.
class Listens {
public:
    Listens(Clients& clients, ServerLink& server, CallTable& calls, const Handshake& handshake)
        : clients_(clients), server_(server), calls_(calls), handshake_(handshake) {}

    /// Passes on the first acknowledgement. `is_watched` widens it to the lists that a reload may
    /// change.
    void acknowledge(const Call& call, std::string text, bool is_watched);
    /// The server has answered or cancelled it.
    void end(const Call& call, const mcp::Message& message, bool is_watched, Instant now);
    bool is_acknowledged(CallId id) const { return listens_.contains(id); }
    /// Its call is closed. Returns whether it had been acknowledged.
    bool forget(CallId id) { return listens_.erase(id) > 0; }

    /// The process is gone, so whatever it ended as it went stays open.
    void keep_all();
    void replay();
    /// Those that hear of changes to this list.
    std::vector<const Request*> hearing_of(const mcp::ListKind& kind) const;
    void notify(const Request& listen, mcp::Method method, std::string_view uri = {});
    /// After a reload, any resource may have changed.
    void announce_resources();

    Instant deadline() const { return deadline_; }
    void tick(Instant now);

private:
    struct Listen {
        Lists lists{};
        /// The server accepted nothing of it, but reloads are announced on it.
        bool is_ours = false;
        std::string ending{};  ///< the server's last word on it, kept back until `ends_at`
        Instant ends_at = never;
    };

    Clients& clients_;
    ServerLink& server_;
    CallTable& calls_;
    const Handshake& handshake_;
    std::map<CallId, Listen> listens_;
    Instant deadline_ = never;
};

}  // namespace mcpvisor::routing
