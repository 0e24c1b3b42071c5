#pragma once

#include <string>

#include "mcpvisor/app/processes.hpp"

namespace mcpvisor::app {

/// A client that ends us by a signal may follow it with SIGKILL, so no start can be seen through in
/// this process. A lister is the same `run` once more, detached, with an `Understudy` for a client.
class Lister {
public:
    /// Make it before the server is stopped. `argv` is that of the `run`.
    Lister(const supervisor::Server& server, Strings argv);

    /// Once the server's tree is gone. Does nothing unless it was left without a profile.
    void start() const;

private:
    config::Definition definition_;
    Strings argv_;
    std::string opening_;  ///< empty if no lister is wanted
};

}  // namespace mcpvisor::app
