#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "mcpvisor/control/client.hpp"
#include "mcpvisor/mcp/framer.hpp"

namespace mcpvisor::control {

/// The `Client`'s connection to one supervisor: it pairs answers with requests.
class Peer : Pinned {
public:
    struct Handlers {
        std::function<void(const mcp::Message&)> notification;
        /// Destroy the peer with `Loop::dispose`.
        io::Callback end;
    };
    using Take = std::function<void(Answer)>;

    /// Sends `hello`, and doesn't wait for the answer.
    Peer(io::Scope scope, std::string socket, io::Fd connected, Pid pid,
         const Client::Options& options, Handlers handlers);

    /// `take` is called from the loop, when the supervisor answers or hangs up.
    void call(std::string_view method, std::string_view params, Take take);
    /// What stands for the answer that a request has not had in time.
    Answer silence() const { return silence_of(socket_, pid_); }
    static Answer silence_of(std::string socket, Pid pid);

    Pid pid() const { return pid_; }
    bool is_suspended() const;
    void pause(bool paused) { line_.stream->pause(paused); }
    /// Nothing is called after this.
    void close();
    Line release();

private:
    struct Pending {
        Take take;
        bool attaches;
    };

    void receive(std::string_view bytes);
    void take_answer(const mcp::Message& message);
    Answer answer_of(const mcp::Message& message) const;
    void fail_all(const Answer& answer);
    void end();

    std::string socket_;
    Pid pid_;
    Handlers handlers_;
    std::string version_ = "unknown";
    mcp::Framer framer_{256 * mib};
    std::map<std::uint64_t, Pending> pending_;
    std::uint64_t last_id_;
    Line line_;
    bool is_attached_ = false;  ///< what comes now is MCP, for the line's next owner
};

}  // namespace mcpvisor::control
