#pragma once

#include <string>

#include "mcpvisor/base/text.hpp"

// The folders in npm's cache that mcpvisor has caused.
namespace mcpvisor::supervisor {

/// Less those in which a server keeps files of its own.
Strings own_release_folders(const std::string& cache_folder);

/// Returns whether we are done with it. Each server that runs from it has a shared lock on it.
bool remove_if_unused(const std::string& folder);

}  // namespace mcpvisor::supervisor
