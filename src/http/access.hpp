#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/io/tcp.hpp"
#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/wire/message.hpp"

// Who may ask for what, judged by the head of a request alone.
namespace mcpvisor::http {

struct Refusal {
    wire::Status status;
    std::string body;  ///< a JSON-RPC error
};

Refusal refusal(wire::Status status, std::string_view why, std::string_view id = {},
                mcp::ErrorCode code = mcp::ErrorCode::invalid_request, std::string_view data = {});
Refusal unavailable(std::string_view why, std::string_view id = {});

struct Route {
    enum class Kind : std::uint8_t { unknown, health, readiness, metrics, streamable, sse };

    Kind kind = Kind::unknown;
    std::string server{};   ///< empty if the path names none
    std::string session{};  ///< from the query, where the 2024 transport keeps it

    bool is_probe() const { return kind == Kind::health || kind == Kind::readiness; }
    /// As the `Allow` field lists them.
    std::string_view methods() const;
};

Route route_of(std::string_view target);
/// Where a client of the 2024 transport posts its messages.
std::string post_target(const Route& route, std::string_view session);

struct Access {
    io::TcpAddress address;
    std::optional<std::string> token{};  ///< unset: anyone may ask
    Strings origins{};
    Strings hosts{};

    bool allows_host(std::string_view authority) const;
    bool allows_origin(std::string_view origin) const;
    bool allows_credentials(std::string_view authorization) const;

    /// A stranger learns nothing from the answer, not even whether a server exists.
    std::optional<Refusal> check(const wire::Request& request, const Route& route) const;
};

}  // namespace mcpvisor::http
