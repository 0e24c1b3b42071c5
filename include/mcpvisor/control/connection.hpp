#pragma once

#include <optional>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/control/calls.hpp"

namespace mcpvisor::control {

/// One caller on the control socket. After `server/attach` it is an MCP session instead.
/// An exception in serving it ends it, and nothing else.
class Connection : Pinned {
public:
    /// `closed` should have it destroyed from a task.
    Connection(const Backend& backend, AttachedSession::Index& attached, io::Fd socket, Pid peer,
               std::function<void(Connection&)> closed);
    ~Connection() { transport_.close(); }

    bool is_passive() const { return calls_.is_passive(); }
    bool is_session() const { return session_.has_value(); }
    /// Whether it is a server's client, or has registered a config.
    bool uses_servers() const { return session_ || calls_.has_registrations(); }

private:
    void attach();

    const Backend& backend_;
    AttachedSession::Index& attached_;
    io::Callback closed_;
    io::FaultBoundary boundary_;
    Transport transport_;
    Calls calls_;
    std::optional<AttachRequest> attach_request_;
    io::Task attach_;
    std::optional<AttachedSession> session_;
};

}  // namespace mcpvisor::control
