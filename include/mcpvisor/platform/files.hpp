#pragma once

#include <optional>
#include <string>
#include <system_error>

#include "mcpvisor/io/fd.hpp"

// What POSIX can't tell of a file, or do with one.
namespace mcpvisor::platform {

/// Whether some process has the file open for writing. Only its owner is told.
std::optional<bool> is_open_for_writing(const std::string& file);

/// Whether the folder is on a file system that sends no events for what another machine, or the
/// program behind it, writes.
bool is_written_remotely(const std::string& folder);

/// Fails only if the access list is lost.
std::error_code copy_extended_attributes(const io::Fd& from, const io::Fd& to);

}  // namespace mcpvisor::platform
