#include "mcpvisor/platform/service_manager.hpp"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>

#include "mcpvisor/base/error.hpp"

namespace mcpvisor::platform {

ServiceManager::ServiceManager(const Environment& environment)
    : address_(variable(environment, "NOTIFY_SOCKET")),
      socket_(is_listening() ? io::open_socket(AF_UNIX, SOCK_DGRAM) : io::Fd()) {
    const auto pid = variable(environment, "WATCHDOG_PID");
    const std::chrono::microseconds limit(
        parse_integer<std::int64_t>(variable(environment, "WATCHDOG_USEC")).value_or(0));
    if (limit > 0us && (pid.empty() || parse_integer<pid_t>(pid) == getpid())) {
        watchdog_ = std::min<std::chrono::microseconds>(limit, 24h);  // more could overflow
    }
}

bool ServiceManager::tell(std::string_view assignments) const {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    const bool is_abstract = address_.starts_with('@');
    if ((!is_abstract && !address_.starts_with('/')) || address_.size() > sizeof address.sun_path) {
        throw Error(
            fmt::format("NOTIFY_SOCKET={} is no Unix socket's address", printable(address_)),
            "give /PATH or @NAME");
    }
    address_.copy(address.sun_path, address_.size());
    address.sun_path[0] = is_abstract ? '\0' : '/';
    // An abstract name is as long as its address says, zeros and all.
    const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + address_.size());
    if (sendto(socket_.get(), assignments.data(), assignments.size(), MSG_NOSIGNAL,
               reinterpret_cast<const sockaddr*>(&address), size) >= 0) {
        return true;
    }
    if (errno != EAGAIN) {
        io::throw_errno("write to NOTIFY_SOCKET=" + printable(address_));
    }
    return false;
}

}  // namespace mcpvisor::platform
