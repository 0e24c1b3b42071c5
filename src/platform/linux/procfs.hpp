#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>

// In a pid namespace that has mounted no /proc of its own, the one that we see numbers processes
// as an outer namespace does, and /proc/1 is a stranger. Every pid in mcpvisor is in our own
// numbering, so each goes through here on its way to or from /proc.
namespace mcpvisor::platform::procfs {

bool is_foreign();

/// The path of one of a process's files. It leads nowhere if there is no such process.
std::string path(pid_t pid, std::string_view file);
/// Empty if it can't be read.
std::string read(pid_t pid, std::string_view file);
/// That of a descriptor whose `kind` is "pipe:" or "socket:"; otherwise 0.
std::uint64_t inode_of(pid_t pid, std::string_view fd, std::string_view kind);

/// Our number for the process that /proc calls `shown`; 0 if it is outside our namespace.
pid_t own_pid(pid_t shown);
/// Our number for a process's group or session, by its key in `status`: NSpgid or NSsid.
pid_t own_id(pid_t pid, std::string_view key);

}  // namespace mcpvisor::platform::procfs
