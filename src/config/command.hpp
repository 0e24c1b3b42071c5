#pragma once

#include <string_view>

#include "variables.hpp"

namespace mcpvisor::config {

/// The program and its arguments, expanded, in whichever shape the entry has them. Never empty.
Strings read_command(const Field& command, const Field& args, Expander& expander, Reader& reader);

/// Throws if `path`, from `field`, has a drive letter or backslashes.
void refuse_windows_path(std::string_view path, const Field& field);

}  // namespace mcpvisor::config
