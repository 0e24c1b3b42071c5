#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace mcpvisor::platform {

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

}  // namespace mcpvisor::platform
