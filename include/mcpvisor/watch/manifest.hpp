#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/watch/site.hpp"

// What the project in a folder says of itself. Whatever is missing or malformed reads as empty.
namespace mcpvisor::watch {

inline constexpr std::size_t largest_manifest = 256 * kib;

/// A string at the top level of package.json.
std::string package_json_field(const std::string& folder, std::string_view key, const Site& site);

/// The module behind a console script of pyproject.toml.
std::string console_script_module(const std::string& folder, std::string_view script,
                                  const Site& site);

/// The module path in go.mod.
std::string go_module(const std::string& folder, const Site& site);

/// The name in package.json, pyproject.toml, Cargo.toml or go.mod, with its scope or host.
std::string declared_name(const std::string& folder, const Site& site);

}  // namespace mcpvisor::watch
