#pragma once

#include <memory>

#include "mcpvisor/app/processes.hpp"

// A client that ends us by a signal may follow it with SIGKILL, so no start can be seen through in
// this process. A lister is the same `run` once more, detached, with an `Understudy` for a client.
namespace mcpvisor::app {

/// Empty unless the server needs a lister, were it stopped now.
std::string opening_for_lister(supervisor::Server& server);

/// The lister, and any other launch, waits for as long as the result is kept.
std::unique_ptr<policy::ProfileStore::Turn> start_lister(supervisor::Server& server,
                                                         const Strings& argv, std::string opening);

}  // namespace mcpvisor::app
