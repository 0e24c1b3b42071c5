#pragma once

#include <optional>
#include <string>

#include "cli/command.hpp"
#include "mcpvisor/http/front.hpp"
#include "mcpvisor/supervisor/supervisor.hpp"

// The options of the commands that supervise.
namespace mcpvisor::cli {

/// Nothing unless `--http` is given or an address is `configured`.
std::optional<http::Options> read_http_options(const Arguments& arguments,
                                               const std::optional<std::string>& configured = {});

/// To where the options say, else to where the config does.
void export_spans(supervisor::Supervisor& supervisor, const Arguments& arguments,
                  telemetry::Tracer::Destinations configured = {});

}  // namespace mcpvisor::cli
