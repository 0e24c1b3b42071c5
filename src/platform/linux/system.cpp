#include "system.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/limits.h>
#include <malloc.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <nss.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/loop.hpp"
#include "mcpvisor/platform/files.hpp"
#include "mcpvisor/platform/peer_identity.hpp"
#include "mcpvisor/platform/self.hpp"
#include "procfs.hpp"

namespace mcpvisor::platform {

const char* const own_program = "/proc/self/exe";

std::string installed_program() {
    constexpr std::string_view mark = " (deleted)";
    auto path = io::link_target(own_program);
    if (!path.ends_with(mark)) {
        return own_program;
    }
    path.resize(path.size() - mark.size());
    return access(path.c_str(), X_OK) == 0 ? path : own_program;
}

std::string peek_pipe(const io::Fd& pipe, std::size_t limit) {
    const auto copy = io::make_pipe();
    return tee(pipe.get(), copy.write.get(), limit, SPLICE_F_NONBLOCK) > 0
               ? io::read_some(copy.read.get())
               : "";
}

void name_process(std::string_view name) {
    prctl(PR_SET_NAME, std::string(name).c_str());
}

void tune_allocator() {
#ifdef __GLIBC__
    // Fresh pages cost a large message more than all its copies do, so the next one gets the same,
    // until the loop trims.
    mallopt(M_MMAP_THRESHOLD, 32 * mib);
    mallopt(M_TRIM_THRESHOLD, 32 * mib);
    io::Loop::trim = [] { malloc_trim(0); };
#endif
}

void confine_lookups() {
#ifdef __GLIBC__
    if (const bool has_loader = getauxval(AT_BASE) != 0; !has_loader) {
        __nss_configure_lookup("hosts", "files dns");
        __nss_configure_lookup("passwd", "files");
    }
#endif
}

rlim_t most_open_files(rlim_t hard_limit) {
    return hard_limit;
}

PeerIdentity peer_of(const io::Fd& socket) {
    ucred credentials{};
    socklen_t size = sizeof credentials;
    if (getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &credentials, &size) != 0) {
        return {};
    }
    return {credentials.pid, credentials.uid == geteuid()};
}

bool shares_our_namespaces(pid_t pid) {
    return std::ranges::all_of(std::array{"mnt", "net", "user"}, [&](const char* kind) {
        struct stat ours{};
        struct stat theirs{};
        if (stat(fmt::format("/proc/self/ns/{}", kind).c_str(), &ours) != 0) {
            return errno == ENOENT;  // the kernel has no such namespaces
        }
        return stat(procfs::path(pid, fmt::format("ns/{}", kind)).c_str(), &theirs) == 0 &&
               theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino;
    });
}

void set_peer_timeout(int socket, Duration timeout) {
    const int idle_seconds = 30;  // before the first keep-alive probe
    const auto milliseconds = static_cast<int>(timeout / 1ms);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &idle_seconds, sizeof idle_seconds);
    setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &milliseconds, sizeof milliseconds);
}

std::error_code copy_extended_attributes(const io::Fd& from, const io::Fd& to) {
    constexpr const char* access_list = "system.posix_acl_access";
    fremovexattr(to.get(), access_list);  // one that the folder handed down
    std::string names(XATTR_LIST_MAX, '\0');
    names.resize(std::max<ssize_t>(flistxattr(from.get(), names.data(), names.size()), 0));
    std::string value(XATTR_SIZE_MAX, '\0');
    for (const auto listed : split(names, {"\0", 1})) {
        const std::string name(listed);
        const auto size = fgetxattr(from.get(), name.c_str(), value.data(), value.size());
        const bool is_copied =
            size >= 0 && fsetxattr(to.get(), name.c_str(), value.data(), size, 0) == 0;
        if (!is_copied && name == access_list) {  // some others are the system's to set
            return io::last_error();
        }
    }
    return {};
}

}  // namespace mcpvisor::platform
