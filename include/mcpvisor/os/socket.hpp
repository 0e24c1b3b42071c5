#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "mcpvisor/os/fd.hpp"
#include "mcpvisor/os/loop.hpp"

namespace mcpvisor::os {

/// Throws if `path` is too long to be a socket's.
void check_socket_path(const std::string& path);

/// The socket appears at `path` only once it listens, and replaces whatever was there.
Fd listen_on_path(const std::string& path);
/// Never waits. Leaves `errno` set on failure; EAGAIN means that the listener is behind.
Fd connect_to_path(const std::string& path);

struct Peer {
    pid_t pid = 0;  ///< 0 if it is in a pid namespace that we can't see into
    bool is_our_user = false;
};

Peer peer_of(const Fd& socket);
/// Whether a process sees the same files, network and users as we do.
bool shares_our_namespaces(pid_t pid);

/// Accepts connections. When descriptors run out it turns callers away instead of spinning.
class Listener : Pinned {
public:
    /// `refusal` is written to a caller who is turned away.
    Listener(Loop& loop, Fd listening, std::function<void(Fd)> on_connection,
             std::string refusal = {});

private:
    void accept_some();

    Fd listening_;
    Fd spare_;
    std::function<void(Fd)> on_connection_;
    std::string refusal_;
    Poll poll_;
    Timer resume_;
};

}  // namespace mcpvisor::os
