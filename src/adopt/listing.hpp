#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client_file.hpp"
#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::adopt {

inline constexpr std::string_view no_config_found =
    "No client's config was found. If there is one, name it: mcpvisor adopt FILE\n";

/// "watching …"; empty if there is nothing to watch, as for an installed package.
std::string what_is_watched(const ClientEntry& entry);

/// A line for each entry, with what mcpvisor watches for it or why it is left alone.
std::string list_entries(const std::vector<ClientEntry>& entries);

json::Value entries_as_json(const std::vector<ClientEntry>& entries);

}  // namespace mcpvisor::adopt
