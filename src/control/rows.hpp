#pragma once

#include <string>
#include <vector>

#include "mcpvisor/control/protocol.hpp"
#include "mcpvisor/control/service.hpp"
#include "mcpvisor/daemon/catalog.hpp"
#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::control {

/// One row of `status`: a process, a server that has none, or an entry that makes no server.
struct Row {
    Listing listing;
    supervisor::Server* server = nullptr;
    supervisor::Instance* instance = nullptr;
    std::string problem{};
};

/// `catalog` is null outside the daemon. The pointers hold until the loop next runs its tasks.
std::vector<Row> list_rows(supervisor::Supervisor& supervisor, const daemon::Catalog* catalog);

json::Value json_of(supervisor::Supervisor& supervisor, const std::vector<Row>& rows,
                    const Service::UrlOf& url_of = {});

}  // namespace mcpvisor::control
