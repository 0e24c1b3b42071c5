#pragma once

#include <string>
#include <string_view>

#include "mcpvisor/base/disk.hpp"

// The folders in which npx installs, in npm's `_npx`.
namespace mcpvisor::command {

/// In such a folder, the file that npm writes last.
inline constexpr std::string_view npm_lock_file = "node_modules/.package-lock.json";

bool is_npx_folder(std::string_view folder);

/// Whether the package that it is for has a file that was written after the install, as it has if
/// its server keeps its data there.
bool keeps_files_in(const std::string& folder, const Disk& disk);

/// The one that these words of npm's or Node's show to be half installed; or empty.
std::string half_installed_folder(std::string_view complaint);

}  // namespace mcpvisor::command
