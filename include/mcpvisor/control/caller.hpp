#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/control/protocol.hpp"
#include "mcpvisor/io/fd.hpp"

namespace mcpvisor::control {

/// The calling end of a control connection. It blocks, which suits a command that does one thing.
/// Deadlines are on the system's steady clock.
class Caller {
public:
    /// Sends `hello`, and doesn't wait for the answer. A passive caller doesn't keep a daemon
    /// alive.
    explicit Caller(io::Fd socket, bool is_passive = false);

    /// Sends a request; `receive` gives the results in order.
    void send(std::string_view method, std::string_view params = "{}");
    /// Throws the supervisor's error, or one of its own if no answer comes by `deadline`.
    std::string receive(Instant deadline);
    /// The same, but gives nothing if no answer comes.
    std::optional<std::string> try_receive(Instant deadline);
    std::string call(std::string_view method, std::string_view params, Instant deadline);

    /// For a connection that has become an MCP session.
    void send_line(std::string_view text);
    /// The next line, or nothing if none comes by `deadline`. Throws `HungUp`.
    std::optional<std::string> next_line(Instant deadline);

    Pid pid() const { return pid_; }
    int descriptor() const { return socket_.get(); }
    /// The socket, and what has been read from it but not taken.
    std::pair<io::Fd, std::string> release() { return {std::move(socket_), std::move(unread_)}; }

private:
    io::Fd socket_;
    Pid pid_;
    std::string unread_;
    std::string version_;
    std::uint64_t last_id_ = 0;
};

/// Takes a problem that doesn't stop a command. It ignores an empty one.
using Warn = std::function<void(std::string_view)>;

/// A deadline for a `Caller`.
Instant in(Duration delay);

}  // namespace mcpvisor::control
