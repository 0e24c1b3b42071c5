#include "system.hpp"

#include <copyfile.h>
#include <libproc.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/syslimits.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "mcpvisor/platform/files.hpp"
#include "mcpvisor/platform/peer_identity.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::platform {
namespace {

const char* find_own_program() noexcept {
    static std::array<char, PROC_PIDPATHINFO_MAXSIZE> path{};
    proc_pidpath(getpid(), path.data(), path.size());
    return path.data();
}

}  // namespace

const char* const own_program = find_own_program();

std::string installed_program() {
    return own_program;
}

std::string peek_pipe(const io::Fd& /*pipe*/, std::size_t /*limit*/) {
    return {};
}

void name_process(std::string_view /*name*/) {}
void tune_allocator() {}
void confine_lookups() {}

rlim_t most_open_files(rlim_t hard_limit) {
    return std::min<rlim_t>(hard_limit, OPEN_MAX);  // as setrlimit(2) advises
}

PeerIdentity peer_of(const io::Fd& socket) {
    uid_t user = 0;
    gid_t group = 0;
    pid_t pid = 0;
    socklen_t size = sizeof pid;
    getsockopt(socket.get(), SOL_LOCAL, LOCAL_PEERPID, &pid, &size);
    return {pid, getpeereid(socket.get(), &user, &group) == 0 && user == geteuid()};
}

/// There are none. A sandbox that lets a process reach our socket can't be told from here.
bool shares_our_namespaces(pid_t /*pid*/) {
    return true;
}

void set_peer_timeout(int socket, Duration timeout) {
    const int idle_seconds = 30;  // before the first keep-alive probe
    const auto seconds = static_cast<int>(timeout / 1s);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPALIVE, &idle_seconds, sizeof idle_seconds);
    setsockopt(socket, IPPROTO_TCP, TCP_RXT_CONNDROPTIME, &seconds, sizeof seconds);
}

std::error_code copy_extended_attributes(const io::Fd& from, const io::Fd& to) {
    fcopyfile(from.get(), to.get(), nullptr, COPYFILE_XATTR);  // some are the system's to set
    return fcopyfile(from.get(), to.get(), nullptr, COPYFILE_ACL) == 0 ? std::error_code{}
                                                                       : io::last_error();
}

}  // namespace mcpvisor::platform
