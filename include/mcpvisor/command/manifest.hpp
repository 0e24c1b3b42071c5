#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/command/project_files.hpp"
#include "mcpvisor/document/tree.hpp"

// What the project in a folder says of itself. Whatever is missing or malformed reads as empty.
namespace mcpvisor::command {

inline constexpr std::size_t largest_manifest = 256 * kib;

document::Document read_manifest(const std::string& folder, std::string_view file,
                                 const ProjectFiles& files);

/// The string, or those in the list.
Strings texts_of(const document::Field& field);

/// The text at the first of `keys`, as `Field::first_of` takes them.
std::string manifest_text(const std::string& folder, std::string_view file, std::string_view keys,
                          const ProjectFiles& files);

/// The module path in go.mod.
std::string go_module(const std::string& folder, const ProjectFiles& files);

/// The name in package.json, pyproject.toml, Cargo.toml or go.mod, with its scope or host.
std::string declared_name(const std::string& folder, const ProjectFiles& files);

}  // namespace mcpvisor::command
