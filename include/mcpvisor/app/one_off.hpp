#pragma once

#include <list>
#include <optional>

#include "mcpvisor/io/signal.hpp"
#include "mcpvisor/supervisor/supervisor.hpp"

namespace mcpvisor::app {

/// A supervisor that lasts for one command, such as a probe. It doesn't move in, so it has no
/// socket, writes no log and sweeps nothing. A signal stops its servers in haste.
class OneOff : Pinned {
public:
    explicit OneOff(Environment environment);

    /// It gets one try, with nothing watched, built or answered in its place.
    supervisor::Server& add(config::Definition definition);
    /// Runs the loop until every server has been retired and its tree is dead. From then on a
    /// signal has its usual effect.
    void finish();

    supervisor::Supervisor& supervisor() { return supervisor_; }
    std::optional<io::Signal> signal() const { return signal_; }

private:
    io::Loop loop_;
    supervisor::Supervisor supervisor_;
    std::list<io::SignalHandler> handlers_;
    std::optional<io::Signal> signal_;
};

}  // namespace mcpvisor::app
