#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "mcpvisor/config/load.hpp"
#include "mcpvisor/control/runtime.hpp"
#include "mcpvisor/supervisor/server.hpp"

namespace mcpvisor::control {

// Each turns down a daemon that would refuse or ignore one of a server's settings.
Runtime::Vet require_known_settings(config::Settings settings);
/// Of a server in the user's config or `files`, which are read afresh for each daemon that lacks
/// any.
Runtime::Vet require_known_settings(std::string name, Strings files, config::Context context);

/// A server in the daemon, seen from `connect`. Each attachment stands for one process to the relay
/// on this side, so a killed or replaced daemon is to it what a crash is to `run`.
class DaemonLink final : public supervisor::Remote, Pinned {
public:
    /// Makes the first attachment, with the params of `server/attach`. It blocks, and throws.
    DaemonLink(Runtime runtime, std::string_view params, Runtime::Vet vet);

    /// Called with the reason when a later daemon won't do, to end the proxy. If it throws an
    /// `Error`, the daemon is tried again.
    std::function<void(std::string_view why)> do_without;

    /// Adds the server that stands for the daemon's.
    supervisor::Server& add_proxy(supervisor::Supervisor& supervisor, const std::string& workspace);

    std::unique_ptr<io::Upstream> connect(io::Scope scope,
                                          io::Upstream::Observer& observer) override;
    bool take_own_line(std::string_view line) override;

private:
    Runtime runtime_;
    std::string params_;
    Runtime::Vet vet_;
    /// Tells the daemon's own lines from a server's that look like them. An older daemon has none.
    std::string nonce_;
    std::optional<Runtime::Answered> first_;
    supervisor::Server* proxy_ = nullptr;
};

}  // namespace mcpvisor::control
