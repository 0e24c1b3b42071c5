#pragma once

#include <functional>
#include <memory>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/io/upstream.hpp"
#include "mcpvisor/supervisor/sources.hpp"

namespace mcpvisor::supervisor {

/// Stands in for the command of a server that lives in another supervisor.
class Remote {
public:
    virtual std::unique_ptr<io::Upstream> connect(io::Scope scope,
                                                  io::Upstream::Observer& observer) = 0;
    /// Returns true if the line is that supervisor's own, and not for a client.
    virtual bool take_own_line(std::string_view line) = 0;

protected:
    ~Remote() = default;
};

/// Starts one server's processes.
class Launcher {
public:
    Launcher(const config::Definition& definition, platform::ProcessTrees& trees, Sources& sources,
             Remote* remote)
        : definition_(definition), trees_(trees), sources_(sources), remote_(remote) {}

    /// Throws an `Error` if it can't.
    std::unique_ptr<io::Upstream> launch(io::Scope scope, io::Upstream::Observer& observer);
    void note_started() { has_run_ = true; }
    /// True means that this process is ending because of it.
    bool gives_up_on(const Error& error) const;
    Remote* remote() const { return remote_; }
    void forget_remote() { remote_ = nullptr; }

    /// Asked when the command can't be run and never could. It answers for `gives_up_on`.
    std::function<bool(const Error&)> on_unrunnable;

private:
    const config::Definition& definition_;
    platform::ProcessTrees& trees_;
    Sources& sources_;
    Remote* remote_;
    bool has_run_ = false;
};

}  // namespace mcpvisor::supervisor
