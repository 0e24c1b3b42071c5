#pragma once

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/io/fd.hpp"

// Who is at the other end of a socket, and whether they still are.
namespace mcpvisor::platform {

struct PeerIdentity {
    Pid pid = 0;  ///< 0 if it is in a container that we can't see into
    bool is_our_user = false;
};

PeerIdentity peer_of(const io::Fd& socket);
/// Whether a process sees the same files, network and users as we do.
bool shares_our_namespaces(Pid pid);

/// Has the kernel fail a TCP connection whose peer acknowledges nothing for this long.
void set_peer_timeout(int socket, Duration timeout);

}  // namespace mcpvisor::platform
