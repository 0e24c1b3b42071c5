#include "sockets.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>

#include <cstring>
#include <optional>

#include "descriptors.hpp"

namespace mcpvisor::platform {
namespace {

std::optional<Socket> describe_socket(const socket_info& info) {
    const bool is_listening = (info.soi_options & SO_ACCEPTCONN) != 0;
    if (info.soi_kind == SOCKINFO_TCP) {
        const auto& tcp = info.soi_proto.pri_tcp;
        const auto port = [](int raw) { return ntohs(static_cast<std::uint16_t>(raw)); };
        if (is_listening || tcp.tcpsi_state == TSI_S_ESTABLISHED) {
            return tcp_socket(port(tcp.tcpsi_ini.insi_lport), port(tcp.tcpsi_ini.insi_fport),
                              is_listening);
        }
    } else if (info.soi_kind == SOCKINFO_UN) {
        const auto& local = info.soi_proto.pri_un;
        const auto& path = local.unsi_addr.ua_sun.sun_path;
        const std::string address(path, strnlen(path, sizeof path));
        if (is_listening) {
            return Socket{0, address};
        }
        if (local.unsi_conn_so != 0) {
            return Socket{0, address, std::to_string(info.soi_so),
                          std::to_string(local.unsi_conn_so)};
        }
    }
    return std::nullopt;
}

}  // namespace

std::vector<Socket> sockets_of(const std::vector<pid_t>& holders) {
    std::vector<Socket> sockets;
    for (const pid_t pid : holders) {
        for (const auto [fd, type] : descriptors_of(pid)) {
            socket_fdinfo info{};
            if (type == PROX_FDTYPE_SOCKET) {
                proc_pidfdinfo(pid, fd, PROC_PIDFDSOCKETINFO, &info, sizeof info);
            }
            if (auto socket = describe_socket(info.psi)) {
                sockets.emplace_back(std::move(*socket)).holder = pid;
            }
        }
    }
    return sockets;
}

}  // namespace mcpvisor::platform
