#pragma once

#include <optional>

#include "mcpvisor/app/foreground.hpp"
#include "mcpvisor/control/service.hpp"
#include "mcpvisor/http/front.hpp"

namespace mcpvisor::app {

/// One server, supervised in this process and not in the daemon, with a control socket if one can
/// be had.
class Standalone : Pinned {
public:
    Standalone(Foreground& foreground, config::Definition definition,
               const secrets::Redactor& secrets = {});
    /// Makes a proxy into that server, under the session that it has.
    Standalone(Foreground& foreground, supervisor::Server& proxy, config::Definition definition,
               const secrets::Redactor& secrets);

    supervisor::Server& server() const { return *server_; }
    /// For the client on stdio, until that is gone.
    ExitStatus serve_stdio();
    /// Until a signal comes, since there is no one client to end with.
    static ExitStatus serve_http(Foreground& foreground, config::Definition definition,
                                 http::Options options);

private:
    void move_in();

    Foreground& foreground_;
    std::optional<control::Service> control_;
    supervisor::Server* server_;
};

/// What `status` says of `front`, for as long as that lives.
control::Service::Http status_of(const http::Front& front);

}  // namespace mcpvisor::app
