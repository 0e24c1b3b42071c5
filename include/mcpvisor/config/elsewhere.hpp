#pragma once

#include <optional>
#include <string>

#include "mcpvisor/config/dialect.hpp"

// Entries that a client launches on another machine or system, where our binary is not. What the
// command then reaches, as ssh and docker do, is of no account.
namespace mcpvisor::config {

/// For every entry of that file.
std::optional<Elsewhere> elsewhere_by_file(const std::string& file, const Disk& disk);
/// By a key with which its client is told where to launch it.
std::optional<Elsewhere> elsewhere_by_key(const Field& entry, const Dialect& dialect);
/// By the server's own program, which a client here may also have been given by mistake.
std::optional<Elsewhere> elsewhere_by_program(const Definition& definition, const Disk& disk);

/// Whether it lies where WSL mounts a drive, so that clients of both systems may read it.
bool is_on_windows_drive(const std::string& path);

}  // namespace mcpvisor::config
