#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/process.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/platform/process.hpp"
#include "mcpvisor/platform/process_table.hpp"

// What this module asks of the system, beside what the public headers declare. Most of it is
// defined in linux/ or darwin/.
namespace mcpvisor::platform {

std::vector<pid_t> children_of(pid_t pid);
std::vector<pid_t> all_processes();
Strings arguments_of(pid_t pid);
/// As by gdb, lldb, Delve or strace.
bool is_traced(pid_t pid);
/// Its PSS in bytes, or its resident size where that is hidden.
std::size_t proportional_size(const ProcessInfo& process);
std::string variable_of(pid_t pid, std::string_view name);
/// The names that a process goes by: the kernel's, and its program's or script's.
Strings names_of(const ProcessInfo& process);

/// Signals that very process, never a later one with its pid. Returns 0 or an `errno` value.
int send_signal(const ProcessInfo& process, int signal);

/// The same for two processes only if every pid means the same to both.
std::string pid_space();

/// The same for two processes only if each has the other's user, privileges, sandbox and view of
/// the system, as far as those show.
std::string confinement_of(pid_t pid);

ProcessExit exit_from_wait_status(int status);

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

/// A TCP or Unix stream socket that listens, or whose peer is still there.
struct Socket {
    pid_t holder = 0;
    /// Its own port or path. One that was accepted has its listener's.
    std::string address{};
    /// A connection's `end` is its peer's `far_end`. A listener has neither.
    std::string end{};
    std::string far_end{};

    bool is_listening() const { return end.empty(); }
};

/// Those that these processes hold, as far as the system shows them.
std::vector<Socket> sockets_of(const std::vector<pid_t>& holders);

/// By its ports alone, as the two ends may spell one host differently.
inline Socket tcp_socket(unsigned port, unsigned far_port, bool is_listening) {
    const auto near = std::to_string(port);
    const auto far = std::to_string(far_port);
    return is_listening ? Socket{0, near} : Socket{0, near, near + ">" + far, far + ">" + near};
}

/// The first `length` bytes in a descendant's heap that begin with `prefix` and are wanted. Empty
/// if there are none, or if the system hides them. The process is not disturbed.
std::string find_in_memory(pid_t pid, std::string_view prefix, std::size_t length,
                           const std::function<bool(std::string_view)>& is_wanted);

/// Up to `limit` of the bytes in a pipe, which stay there. Empty where the system can't do that.
std::string peek_pipe(const io::Fd& pipe, std::size_t limit);

/// What `ps` calls this process, where that can be set.
void name_process(std::string_view name);
void tune_allocator();
/// In a child, before exec: puts back the limit that `prepare_process` raised.
void restore_file_limit();
/// The highest limit on open files that may be asked for.
rlim_t most_open_files(rlim_t hard_limit);

}  // namespace mcpvisor::platform
