#pragma once

#include <optional>
#include <string>

#include "mcpvisor/app/foreground.hpp"
#include "mcpvisor/config/load.hpp"
#include "mcpvisor/control/runtime.hpp"
#include "mcpvisor/control/service.hpp"
#include "mcpvisor/http/front.hpp"

// The processes that mcpvisor stays as. Each function returns when all is over.
namespace mcpvisor::app {

// run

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

/// Serves one server to the client on stdio, and shuts down when that client is gone, whichever
/// way it goes. `argv` would launch the same `run` again, if it is one.
ExitStatus serve_stdio(Foreground& foreground, supervisor::Server& server, Strings argv = {});

/// Set for a `run` that only makes a profile for a client that has left, to that client's opening.
inline constexpr std::string_view lister_variable = "MCPVISOR_LIST_FOR";
/// Such a `run`. It detaches, so call it before any thread starts.
ExitStatus serve_as_lister(config::Definition definition);

// connect and rpc, which stand between stdio and the daemon

/// A server by its name in some config files, or by its command.
struct ConnectTarget {
    std::string name;
    Strings files;
    std::optional<config::Definition> given;
    config::RawSettings settings;  ///< of `given`, as they were typed
};

/// Joins the client on stdio to that server in the daemon, or supervises it here if no daemon can
/// be had.
ExitStatus connect(const ConnectTarget& target, Severity least_shown);

/// Joins stdio to the daemon's control socket, until either ends; or to every supervisor's.
ExitStatus relay_control(bool reaches_all);

// The daemon, which serves many

/// Keeps every server of `files` running. The caller holds the daemon's lock, and has
/// `parsed` those files to check them.
void serve(Foreground& foreground, const control::Runtime& runtime, const Strings& files,
           const config::Context& context, config::ParsedFiles parsed,
           std::optional<http::Port> port);

/// As a caller starts it. Its argv is its name and its lock's descriptor.
ExitStatus serve_on_demand(const Strings& argv);

}  // namespace mcpvisor::app
