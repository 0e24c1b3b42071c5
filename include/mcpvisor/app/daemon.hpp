#pragma once

#include <optional>

#include "mcpvisor/app/foreground.hpp"
#include "mcpvisor/config/load.hpp"
#include "mcpvisor/control/runtime.hpp"
#include "mcpvisor/http/front.hpp"

// The supervisor that serves many. Each returns when it has shut down.
namespace mcpvisor::app {

/// Keeps every server of `files` running. The caller holds the daemon's lock, and has
/// `parsed` those files to check them.
void serve(Foreground& foreground, const control::Runtime& runtime, const Strings& files,
           const config::Context& context, config::ParsedFiles parsed,
           std::optional<http::Port> port);

/// As a caller starts it. Its argv is its name and its lock's descriptor.
ExitStatus serve_on_demand(const Strings& argv);

}  // namespace mcpvisor::app
