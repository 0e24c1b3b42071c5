#pragma once

#include <cstdint>
#include <string>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/text.hpp"

// What this process was started with, and the folders that follow from it.
namespace mcpvisor::io {

Pid own_pid();
Pid parent_pid();
Environment own_environment();
/// Throws if it has been deleted.
std::string working_folder();

enum class InputKind : std::uint8_t { stream, terminal, nothing };
InputKind standard_input_kind();
/// Whether to use colour on this standard stream.
bool wants_colour(int fd, const Environment& environment);

/// Where sockets and locks live, made if it is missing. Throws unless it is this user's alone.
std::string runtime_folder(const Environment& environment);
/// The file that `uninstall` leaves there for supervisors that outlive it, so that they store
/// nothing anew. It goes when mcpvisor is put to use again.
std::string uninstall_mark();
bool is_uninstalled();
/// Where logs live. It may not exist yet. Throws if there is no home.
std::string state_folder(const Environment& environment);
/// That and the usual one, as many clients don't pass XDG_STATE_HOME on. Throws as that does.
Strings state_folders_in_use(Environment environment);
/// Where profiles live. It may not exist yet, and is empty if there is no home.
std::string cache_folder(const Environment& environment);
/// The same for the copy of the binary, and the hook.
std::string data_folder(const Environment& environment);

}  // namespace mcpvisor::io
