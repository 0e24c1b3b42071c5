#include <arpa/inet.h>
#include <fmt/core.h>
#include <libproc.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "system.hpp"

namespace mcpvisor::platform {
namespace {

std::vector<proc_fdinfo> descriptors_of(pid_t pid) {
    const int room = std::max(proc_pidinfo(pid, PROC_PIDLISTFDS, 0, nullptr, 0), 0);
    std::vector<proc_fdinfo> fds(room / sizeof(proc_fdinfo));
    const int size = fds.empty() ? 0 : proc_pidinfo(pid, PROC_PIDLISTFDS, 0, fds.data(), room);
    fds.resize(std::max(size, 0) / sizeof(proc_fdinfo));
    return fds;
}

std::string pipe_name(std::uint64_t writing_end) {
    return fmt::format("pipe:[{}]", writing_end);
}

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

void note_descriptors(pid_t pid, ListedProcess& process) {
    for (const auto [fd, type] : descriptors_of(pid)) {
        if (type == PROX_FDTYPE_PIPE) {
            pipe_fdinfo pipe{};
            proc_pidfdinfo(pid, fd, PROC_PIDFDPIPEINFO, &pipe, sizeof pipe);
            if (fd == STDIN_FILENO) {
                process.input = pipe_name(pipe.pipeinfo.pipe_peerhandle);
            } else if (pipe.pipeinfo.pipe_handle != 0) {  // each end has a handle of its own
                process.written.insert(pipe_name(pipe.pipeinfo.pipe_handle));
            }
        } else if (fd == STDIN_FILENO) {
            vnode_fdinfowithpath file{};
            proc_pidfdinfo(pid, fd, PROC_PIDFDVNODEPATHINFO, &file, sizeof file);
            process.input = type == PROX_FDTYPE_SOCKET ? "socket:[0]" : file.pvip.vip_path;
        }
    }
}

}  // namespace mcpvisor::platform
