#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "mcpvisor/base/time.hpp"
#include "mcpvisor/io/fd.hpp"

namespace mcpvisor::io {

struct TcpAddress {
    std::string host;  ///< an IP address as a URL spells it: `127.0.0.1` or `[::1]`
    std::uint16_t port = 0;

    bool operator==(const TcpAddress&) const = default;
};

/// `[HOST:]PORT`, where HOST is an IP address or `localhost`. Throws an `Error` that shows one.
TcpAddress parse_tcp_address(std::string_view text);
bool is_ip_address(std::string_view host);
bool is_loopback(std::string_view host);

/// Fills in a port of 0 with the one that the kernel picks. Throws if it can't listen.
Fd listen_tcp(TcpAddress& address);

/// A connection that we make. Each call blocks, and throws an `Error` in the system's words.
class TcpClient {
public:
    /// `host` may be a name. `on_wait` is called many times a second while the peer is waited for,
    /// and gives up by throwing.
    TcpClient(const std::string& host, const std::string& port, std::function<void()> on_wait);

    void write(std::string_view bytes);
    /// What has come; empty once nothing more will.
    std::string read();

private:
    void await(Readiness readiness) const;

    std::function<void()> on_wait_;
    Fd socket_;
};

}  // namespace mcpvisor::io
