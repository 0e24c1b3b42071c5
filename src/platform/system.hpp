#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "mcpvisor/platform/process.hpp"
#include "mcpvisor/platform/process_table.hpp"

// What this module asks of linux/ or darwin/, beside what the public headers declare.
namespace mcpvisor::platform {

Duration age_of(const ProcessInfo& process);
/// Whether it is this user's.
bool is_ours(pid_t pid);
/// Fills in what its descriptors tell.
void note_descriptors(pid_t pid, ListedProcess& process);

/// The same number for every descriptor of one writing end, and for no other while that pipe has an
/// end open. It is 0 if the descriptor is no pipe, or is hidden.
std::uint64_t pipe_of(pid_t pid, int fd);

/// A process's stdin and stdout, as `pipe_of` names them.
struct Stdio {
    std::uint64_t input = 0;
    std::uint64_t output = 0;

    bool operator==(const Stdio&) const = default;
};
Stdio stdio_of(pid_t pid);

/// The first `length` bytes in a descendant's heap that begin with `prefix` and are wanted. Empty
/// if there are none, or if the system hides them. The process is not disturbed.
std::string find_in_memory(pid_t pid, std::string_view prefix, std::size_t length,
                           const std::function<bool(std::string_view)>& is_wanted);

/// What `ps` calls this process, where that can be set.
void name_process(std::string_view name);
void tune_allocator();
/// The highest limit on open files that may be asked for.
rlim_t most_open_files(rlim_t hard_limit);

}  // namespace mcpvisor::platform
