#pragma once

#include <functional>
#include <optional>

#include "methods.hpp"

namespace mcpvisor::control {

/// One caller on the control socket: it finds each request's method, and answers. After
/// `server/attach` it is an MCP session instead. An exception in serving it ends it, and nothing
/// else.
class Connection : Pinned {
public:
    /// `closed` should have it destroyed from a task.
    Connection(Service::Backend& backend, io::Fd socket, Pid peer,
               std::function<void(Connection&)> closed);
    ~Connection() { transport_.close(); }

    bool is_passive() const { return caller_.is_passive; }
    bool is_session() const { return session_.has_value(); }
    /// Whether it is a server's client, or has registered a config.
    bool uses_servers() const { return session_ || !caller_.registrations.empty(); }

private:
    void take(const mcp::Message& message);
    const Method& method_of(const mcp::Message& message) const;
    void attach();

    Service::Backend& backend_;
    io::Callback closed_;
    io::FaultBoundary boundary_;
    Transport transport_;
    Caller caller_;
    io::Task attach_;
    std::optional<AttachedSession> session_;
};

}  // namespace mcpvisor::control
