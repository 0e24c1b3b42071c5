#pragma once

#include <optional>
#include <string>

#include "mcpvisor/cli/command.hpp"
#include "mcpvisor/control/service.hpp"
#include "mcpvisor/http/front.hpp"

namespace mcpvisor::cli {

Options http_options();

/// Nothing unless `--http` is given or an address is `configured`.
std::optional<http::Options> read_http_options(const Arguments& arguments,
                                               const std::optional<std::string>& configured = {});

/// Valid as long as `front` is.
control::Service::Http status_of(const http::Front& front);

}  // namespace mcpvisor::cli
