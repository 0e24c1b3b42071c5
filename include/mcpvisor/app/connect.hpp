#pragma once

#include <optional>
#include <string>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/event.hpp"
#include "mcpvisor/config/definition.hpp"

// The processes that stand between stdio and the daemon.
namespace mcpvisor::app {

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

}  // namespace mcpvisor::app
