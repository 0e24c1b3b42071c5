#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"
#include "procfs.hpp"
#include "system.hpp"

namespace mcpvisor::platform {
namespace {

using SocketTable = std::map<std::uint64_t, Socket>;  ///< by inode

void add_tcp_sockets(const std::string& file, SocketTable& table) {
    const auto port_in = [](std::string_view address) {
        return parse_integer<unsigned>(address.substr(address.find(':') + 1), 16).value_or(0);
    };
    const auto text = io::read_file(file, 64 * mib).value_or("");
    for (const auto line : split(text, "\n")) {
        const auto fields = split(line, " ");
        const int state = fields.size() > 9 ? parse_integer<int>(fields[3], 16).value_or(0) : 0;
        if (state == TCP_LISTEN || state == TCP_ESTABLISHED) {
            table[parse_integer<std::uint64_t>(fields[9]).value_or(0)] =
                tcp_socket(port_in(fields[1]), port_in(fields[2]), state == TCP_LISTEN);
        }
    }
}

/// Zero where `bytes` are too few.
template <typename Struct>
Struct first_in(std::string_view bytes) {
    Struct value{};
    bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
}

/// Takes the first of netlink's records, each a header with its length, and returns its body.
std::string_view take_record(std::string_view& bytes, std::size_t header, std::size_t length) {
    const auto record = bytes.substr(0, std::max(length, header));
    bytes.remove_prefix(std::min<std::size_t>(NLMSG_ALIGN(record.size()), bytes.size()));
    return record.substr(std::min(header, record.size()));
}

void add_unix_socket(std::string_view body, SocketTable& table) {
    const auto about = first_in<unix_diag_msg>(take_record(body, 0, sizeof(unix_diag_msg)));
    Socket socket;
    std::uint32_t peer = 0;  // also once it has closed
    while (!body.empty()) {
        const auto attribute = first_in<rtattr>(body);
        const auto value = take_record(body, sizeof attribute, attribute.rta_len);
        if (attribute.rta_type == UNIX_DIAG_NAME) {
            socket.address = value;
        } else if (attribute.rta_type == UNIX_DIAG_PEER) {
            peer = first_in<std::uint32_t>(value);
        }
    }
    if (peer != 0) {
        socket.end = std::to_string(about.udiag_ino);
        socket.far_end = std::to_string(peer);
    }
    if (peer != 0 || about.udiag_state == TCP_LISTEN) {
        table[about.udiag_ino] = std::move(socket);
    }
}

/// By sock_diag(7), since /proc/net/unix names no peers.
void add_unix_sockets(SocketTable& table) {
    struct Request {
        nlmsghdr header;
        unix_diag_req wanted;
    };
    const Request request{{sizeof(Request), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP, 0, 0},
                          {AF_UNIX, 0, 0, ~0U, 0, UDIAG_SHOW_NAME | UDIAG_SHOW_PEER, {}}};
    const io::Fd kernel(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
    if (send(kernel.get(), &request, sizeof request, 0) < 0) {
        return;
    }
    std::string buffer(32 * kib, '\0');
    for (ssize_t count = 0; (count = read(kernel.get(), buffer.data(), buffer.size())) > 0;) {
        for (std::string_view rest(buffer.data(), count); !rest.empty();) {
            const auto header = first_in<nlmsghdr>(rest);
            if (header.nlmsg_type != SOCK_DIAG_BY_FAMILY) {
                return;  // the end, or an error
            }
            add_unix_socket(take_record(rest, sizeof header, header.nlmsg_len), table);
        }
    }
}

/// The mode of a descriptor's own link tells how the file is open.
bool is_open_to_write(const std::string& link) {
    const auto status = io::link_status_of(link);
    return status && !status.is_read_only;
}

}  // namespace

std::vector<Socket> sockets_of(const std::vector<pid_t>& holders) {
    std::vector<std::pair<pid_t, std::uint64_t>> held;
    for (const pid_t pid : holders) {
        for (const auto& fd : io::list_folder(procfs::path(pid, "fd"))) {
            if (const auto inode = procfs::inode_of(pid, fd, "socket:"); inode != 0) {
                held.emplace_back(pid, inode);
            }
        }
    }
    if (held.empty()) {
        return {};
    }
    SocketTable table;
    add_tcp_sockets("/proc/net/tcp", table);
    add_tcp_sockets("/proc/net/tcp6", table);
    add_unix_sockets(table);
    std::vector<Socket> sockets;
    for (const auto& [pid, inode] : held) {
        if (const auto found = table.find(inode); found != table.end()) {
            sockets.emplace_back(found->second).holder = pid;
        }
    }
    return sockets;
}

void note_descriptors(pid_t pid, ListedProcess& process) {
    const auto folder = procfs::path(pid, "fd");
    for (const auto& number : io::list_folder(folder)) {
        const auto link = path::join(folder, number);
        auto target = io::link_target(link);
        if (target == "anon_inode:inotify") {
            const auto lines =
                io::read_file(procfs::path(pid, "fdinfo/" + number), 256 * mib).value_or("");
            ++process.inotify_instances;
            process.inotify_watches += std::ranges::count_if(
                split(lines, "\n"),
                [](std::string_view line) { return line.starts_with("inotify"); });
        } else if (target.starts_with("pipe:") && is_open_to_write(link)) {
            process.written.insert(target);
        }
        if (number == "0") {
            process.input = std::move(target);
        }
    }
}

}  // namespace mcpvisor::platform
