#pragma once

#include <map>
#include <string>
#include <string_view>

#include "mcpvisor/routing/cancelled_calls.hpp"
#include "mcpvisor/routing/clients.hpp"
#include "mcpvisor/routing/server_link.hpp"
#include "mcpvisor/routing/shared_roots.hpp"

namespace mcpvisor::routing {

/// Who gets the server's log messages. It is set to the most verbose level that any legacy session
/// wants, and each gets what its own level lets through.
class Logging {
public:
    Logging(Clients& clients, ServerLink& server, const CallTable& calls,
            const CancelledCalls& cancelled, const Handshake& handshake, const SharedRoots& roots)
        : clients_(clients),
          server_(server),
          calls_(calls),
          cancelled_(cancelled),
          handshake_(handshake),
          roots_(roots) {}

    /// A session's `logging/setLevel`, as the server should get it.
    std::string widen(SessionId session, const mcp::Message& request) const;
    /// The server has accepted it.
    void set_level(SessionId session, std::string level) { levels_[session] = std::move(level); }
    /// Empty if it has set none.
    std::string level_of(SessionId session) const;
    /// Another process had accepted it.
    void adopt(SessionId session, std::string level);
    void forget(SessionId session);
    void replay();

    void deliver(const mcp::Message& message);

private:
    bool may_be_anothers(SessionId session) const;
    std::string_view accepted_level(SessionId except = {}, std::string_view level = {}) const;
    std::string level_for_all(SessionId session, std::string_view level) const;

    Clients& clients_;
    ServerLink& server_;
    const CallTable& calls_;
    const CancelledCalls& cancelled_;
    const Handshake& handshake_;
    const SharedRoots& roots_;
    std::map<SessionId, std::string> levels_;
};

}  // namespace mcpvisor::routing
