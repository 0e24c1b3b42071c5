#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "mcpvisor/control/daemon_call.hpp"
#include "mcpvisor/supervisor/server.hpp"

namespace mcpvisor::control {

/// A server in the daemon, seen from `connect`. Each attachment stands for one process to the relay
/// on this side, so a killed or replaced daemon is to it what a crash is to `run`.
class DaemonLink final : public supervisor::Remote, Pinned {
public:
    /// Makes the first attachment, running the loop until it has it. Throws.
    DaemonLink(io::Loop& loop, Runtime runtime, DaemonCall::Order attach);

    /// Called with the reason when a later daemon won't do, to end the proxy. If it throws an
    /// `Error`, the daemon is tried again.
    std::function<void(std::string_view why)> do_without;

    /// Adds the server that stands for the daemon's.
    supervisor::Server& add_proxy(supervisor::Supervisor& supervisor, const std::string& workspace);

    std::unique_ptr<io::Upstream> connect(io::Scope scope,
                                          io::Upstream::Observer& observer) override;
    bool take_own_line(std::string_view line) override;

private:
    class Attachment;

    Runtime runtime_;
    DaemonCall::Order attach_;
    std::string result_;  ///< of the latest attachment
    std::optional<Line> first_;
    supervisor::Server* proxy_ = nullptr;
};

}  // namespace mcpvisor::control
