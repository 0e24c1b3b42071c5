#pragma once

#include "choices.hpp"

// A client's file that has been adopted launches mcpvisor itself. Were the daemon to run such an
// entry as it stands, it would wait for its own answer.
namespace mcpvisor::config {

/// Strips `mcpvisor run|connect OPTIONS --` from `words`, and gives what the options chose.
/// Throws a `Fault` at `command` if the words would reach mcpvisor in any other way.
Choices unwrap(Strings& words, const Field& command, const std::string& cwd, const Reader& reader);

}  // namespace mcpvisor::config
