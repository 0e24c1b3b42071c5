#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/io/fd.hpp"

// Other processes, as the system shows them.
namespace mcpvisor::platform {

struct ProcessInfo {
    Pid pid = 0;
    Pid parent = 0;
    Pid group = 0;
    Pid session = 0;
    std::uint64_t started = 0;  ///< with the pid, it names a process for good
    std::size_t resident_bytes = 0;
    Duration cpu{};           ///< with that of the children that it has reaped
    bool is_dead = false;     ///< a zombie
    bool is_exiting = false;  ///< its first thread is; the others may take a while yet
    bool is_stopped = false;
    std::string name{};
};
using Processes = std::vector<ProcessInfo>;

/// Throws unless the system shows processes, without which none can be supervised.
void require_process_table();

std::optional<ProcessInfo> inspect_process(Pid pid);
/// Whether that very process still is, and is no zombie.
inline bool is_running(const ProcessInfo& process) {
    const auto now = inspect_process(process.pid);
    return now && now->started == process.started && !now->is_dead;
}
/// Empty if it is hidden.
std::string working_folder_of(Pid pid);
/// The environment that a process started with; empty if it is hidden.
Environment environment_of(Pid pid);

/// Becomes readable when the process exits. Empty if the system won't tell.
io::Fd watch_exit(Pid pid);

}  // namespace mcpvisor::platform
