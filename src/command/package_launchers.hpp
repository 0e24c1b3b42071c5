#pragma once

#include <memory>
#include <string_view>

#include "mcpvisor/command/package_launch.hpp"

namespace mcpvisor::command {

std::unique_ptr<PackageLaunch> read_npx(const Command& command);
std::unique_ptr<PackageLaunch> read_uvx(const Command& command);

/// The flags as words again, less some.
Strings spelt_anew(const Options& options, WordList without = {});
/// Whether it has only ASCII letters, digits and the `others`.
bool is_made_of(std::string_view text, std::string_view others);

}  // namespace mcpvisor::command
