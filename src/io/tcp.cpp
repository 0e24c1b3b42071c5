#include "mcpvisor/io/tcp.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cerrno>
#include <memory>
#include <optional>
#include <system_error>
#include <utility>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/text.hpp"

namespace mcpvisor::io {
namespace {

union SocketAddress {
    sockaddr_in6 v6;
    sockaddr_in v4;
    sockaddr any;
};

std::optional<SocketAddress> socket_address(std::string_view host, std::uint16_t port = 0) {
    SocketAddress address{};
    bool is_valid = !contains(host, {"\0", 1});
    if (host.starts_with('[') && host.ends_with(']')) {
        const std::string bare(host.substr(1, host.size() - 2));
        address.v6.sin6_family = AF_INET6;
        address.v6.sin6_port = htons(port);
        is_valid &= inet_pton(AF_INET6, bare.c_str(), &address.v6.sin6_addr) == 1;
    } else {
        address.v4.sin_family = AF_INET;
        address.v4.sin_port = htons(port);
        is_valid &= inet_pton(AF_INET, std::string(host).c_str(), &address.v4.sin_addr) == 1;
    }
    return is_valid ? std::optional(address) : std::nullopt;
}

void set_option(int socket, int level, int name, int value) {
    setsockopt(socket, level, name, &value, sizeof value);
}

}  // namespace

TcpAddress parse_tcp_address(std::string_view text) {
    const auto colon = text.rfind(':');
    const auto host = colon == std::string_view::npos ? "localhost" : text.substr(0, colon);
    const auto port = parse_integer<std::uint16_t>(text.substr(colon + 1));
    if (!port || (host != "localhost" && !is_ip_address(host))) {
        throw Error(
            fmt::format("'{}' is no address to listen on", printable(text)),
            "give a port, or an IP address and a port, as in 8931, 127.0.0.1:8931 or [::1]:8931",
            ExitStatus::usage);
    }
    return {std::string(host == "localhost" ? "127.0.0.1" : host), *port};
}

bool is_ip_address(std::string_view host) {
    return socket_address(host).has_value();
}

bool is_loopback(std::string_view host) {
    const auto address = socket_address(host);
    if (!address) {
        return host == "localhost";
    }
    return address->any.sa_family == AF_INET6
               ? IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr)
               : ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

Fd listen_tcp(TcpAddress& address) {
    SocketAddress local = socket_address(address.host, address.port).value();
    const bool is_v6 = local.any.sa_family == AF_INET6;
    socklen_t size = is_v6 ? sizeof local.v6 : sizeof local.v4;
    const auto action = fmt::format("listen on {}:{}", address.host, address.port);

    Fd fd = open_socket(local.any.sa_family, SOCK_STREAM);
    if (!fd) {
        throw_errno(action);
    }
    set_option(fd.get(), SOL_SOCKET, SO_REUSEADDR, 1);
    // Each connection inherits these.
    set_option(fd.get(), IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(fd.get(), SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(fd.get(), IPPROTO_TCP, TCP_KEEPINTVL, 10);
    set_option(fd.get(), IPPROTO_TCP, TCP_KEEPCNT, 3);
    if (bind(fd.get(), &local.any, size) != 0 || listen(fd.get(), SOMAXCONN) != 0 ||
        getsockname(fd.get(), &local.any, &size) != 0) {
        if (errno == EADDRINUSE) {
            throw Error(fmt::format("can't {}: another program has that port", action),
                        "end it, or give another port");
        }
        throw_errno(action);
    }
    address.port = ntohs(is_v6 ? local.v6.sin6_port : local.v4.sin_port);
    return fd;
}

TcpClient::TcpClient(const std::string& host, const std::string& port,
                     std::function<void()> on_wait)
    : on_wait_(std::move(on_wait)) {
    // libuv's look-up needs a loop, and this runs on a worker's thread.
    addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    if (const int code = getaddrinfo(host.c_str(), port.c_str(), &hints, &found); code != 0) {
        throw Error(gai_strerror(code));
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> addresses(found, freeaddrinfo);
    int error = 0;
    for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
        socket_ = open_socket(address->ai_family, SOCK_STREAM);
        error = socket_ && connect(socket_.get(), address->ai_addr, address->ai_addrlen) == 0
                    ? 0
                    : errno;
        if (error == EINPROGRESS) {
            await(Readiness::writable);
            socklen_t size = sizeof error;
            getsockopt(socket_.get(), SOL_SOCKET, SO_ERROR, &error, &size);
        }
        if (error == 0) {
            return;
        }
    }
    throw Error(std::generic_category().message(error));
}

void TcpClient::write(std::string_view bytes) {
    while (!bytes.empty()) {
        await(Readiness::writable);
        const auto count = send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (count < 0) {
            throw Error(last_error().message());
        }
        bytes.remove_prefix(count);
    }
}

std::string TcpClient::read() {
    await(Readiness::readable);
    return read_some(socket_.get());
}

void TcpClient::await(Readiness readiness) const {
    while (!io::await(socket_, readiness, std::chrono::steady_clock::now() + 50ms)) {
        on_wait_();
    }
}

}  // namespace mcpvisor::io
