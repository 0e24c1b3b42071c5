#pragma once

#include "mcpvisor/routing/request.hpp"

namespace mcpvisor::routing {

class Router;

/// Brings each new process to where the one before had been: it greets it as the clients did, and
/// tells it all that they have set up.
class Greeter {
public:
    explicit Greeter(Router& router) : router_(router) {}

    /// `is_reload`: it may offer other things than the one before.
    void launched(bool is_reload);
    /// A modern client needs no greeting, so its first request shows how to greet the process.
    void assume_modern(const mcp::Message& request);
    /// The answer to an `initialize` or a `server/discover`, ours or a client's.
    void note_answer(const Request& request, const mcp::Message& answer);
    /// The process has been greeted.
    void replay(Instant now);
    /// The request with which its clients have opened, even if it awaits its answer; or empty.
    std::string opening() const;

    /// Those in flight of one session, or of all. A late answer still tells us of the server.
    void refuse_discoveries(SessionId session);
    /// The process won't answer the discovery that greeted it.
    void give_up_discovery();
    /// The next process is left for a client to greet.
    void forget_handshake();

private:
    Router& router_;
    bool is_reload_ = false;
    bool owes_replay_ = false;
};

}  // namespace mcpvisor::routing
