#include "access.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/http/port.hpp"

namespace mcpvisor::http {
namespace {

using wire::Status;

struct Authority {
    std::string_view host;
    std::optional<std::uint16_t> port;
};

std::optional<Authority> parse_authority(std::string_view text) {
    const auto colon = text.ends_with(']') ? std::string_view::npos : text.rfind(':');
    Authority authority{text.substr(0, colon), std::nullopt};
    if (colon != std::string_view::npos) {
        authority.port = parse_integer<std::uint16_t>(text.substr(colon + 1));
    }
    const bool is_name = !authority.host.empty() &&
                         authority.host.find_first_not_of(
                             "abcdefghijklmnopqrstuvwxyz0123456789-._") == std::string_view::npos;
    const bool is_valid = (is_name || io::is_ip_address(authority.host)) &&
                          (authority.port || colon == std::string_view::npos);
    return is_valid ? std::optional(authority) : std::nullopt;
}

/// Its time depends on the guess's length alone, not on how much of the guess is right.
bool matches_secret(std::string_view guess, std::string_view secret) {
    volatile std::size_t difference = guess.size() ^ secret.size();
    for (std::size_t at = 0; at < guess.size() && !secret.empty(); ++at) {
        difference =
            difference | static_cast<unsigned char>(guess[at] ^ secret[at % secret.size()]);
    }
    return difference == 0 && !secret.empty();
}

std::optional<Refusal> check_shape(const wire::Request& request, const Route& route) {
    const auto methods = split(route.methods(), ", ");
    if (route.kind == Route::Kind::unknown) {
        return refusal(Status::not_found, "no such path; a server is at /mcp/NAME");
    }
    if (std::ranges::find(methods, request.method) == methods.end()) {
        return refusal(Status::method_not_allowed, fmt::format("use {}", route.methods()));
    }
    const bool is_post = request.method == "POST";
    if (is_post && !request.has_content_type(wire::json_type)) {
        return refusal(Status::unsupported_media_type, "send Content-Type: application/json");
    }
    if (is_post && route.kind == Route::Kind::streamable && !request.accepts(wire::json_type)) {
        return refusal(Status::not_acceptable, "send Accept: application/json, text/event-stream");
    }
    if (request.method == "GET" && !route.is_probe() && !request.accepts(wire::events_type)) {
        return refusal(Status::not_acceptable, "send Accept: text/event-stream");
    }
    return std::nullopt;
}

}  // namespace

Refusal refusal(Status status, std::string_view why, std::string_view id, mcp::ErrorCode code,
                std::string_view data) {
    return {status, mcp::error(id, code, fmt::format("mcpvisor: {}", why), data)};
}

Refusal unavailable(std::string_view why, std::string_view id) {
    return refusal(Status::unavailable, why, id, mcp::ErrorCode::internal);
}

std::string_view Route::methods() const {
    if (is_probe() || kind == Kind::metrics) {
        return "GET, HEAD";
    }
    return kind == Kind::sse ? "GET, POST" : "GET, POST, DELETE";
}

Route route_of(std::string_view target) {
    using enum Route::Kind;
    const auto path = target.substr(0, target.find('?'));
    if (path == "/healthz" || path == "/readyz") {
        return {path == "/healthz" ? health : readiness};
    }
    if (path == "/metrics") {
        return {metrics};
    }
    const auto segments = split(path, "/");
    const auto name = percent_decode(segments.size() == 2 ? segments[1] : "");
    if (!path.starts_with('/') || segments.empty() || segments.size() > 2 || !name ||
        (segments[0] != "mcp" && segments[0] != "sse")) {
        return {};
    }
    Route route{segments[0] == "mcp" ? streamable : sse, *name};
    constexpr std::string_view key = "sessionId=";
    for (const auto parameter : split(target.substr(path.size()), "?&")) {
        if (parameter.starts_with(key)) {
            route.session = parameter.substr(key.size());
        }
    }
    return route;
}

std::string post_target(const Route& route, std::string_view session) {
    return fmt::format("/sse{}{}?sessionId={}", route.server.empty() ? "" : "/",
                       percent_encode(route.server), session);
}

/// A page can rebind a name of its own to our address, but never an address or `localhost`.
bool Access::allows_host(std::string_view authority) const {
    const auto text = lowercase(authority);
    const auto parsed = parse_authority(text);
    return parsed && (io::is_loopback(parsed->host) ||
                      (io::is_ip_address(parsed->host) && !io::is_loopback(address.host)) ||
                      includes(hosts, parsed->host) || includes(hosts, text));
}

/// A page from another port of this machine is as foreign as any other.
bool Access::allows_origin(std::string_view origin) const {
    constexpr std::string_view scheme = "http://";
    const auto text = lowercase(origin);
    const auto own = text.starts_with(scheme)
                         ? parse_authority(std::string_view(text).substr(scheme.size()))
                         : std::nullopt;
    return includes(origins, text) ||
           (own && own->port.value_or(80) == address.port &&
            (own->host == "localhost" || own->host == "127.0.0.1" || own->host == address.host));
}

bool Access::allows_credentials(std::string_view authorization) const {
    constexpr std::string_view scheme = "bearer ";
    return !token || (lowercase(authorization.substr(0, scheme.size())) == scheme &&
                      matches_secret(trim(authorization.substr(scheme.size())), *token));
}

std::optional<Refusal> Access::check(const wire::Request& request, const Route& route) const {
    // Only HTTP/1.0 may leave it out, and no browser speaks that.
    if (!allows_host(request.field("host").value_or("localhost"))) {
        return refusal(Status::forbidden, "this Host is not allowed; name it with --allow-host");
    }
    if (const auto origin = request.field("origin"); origin && !allows_origin(*origin)) {
        return refusal(Status::forbidden,
                       "this Origin is not allowed; name it with --allow-origin");
    }
    if (request.method == "OPTIONS") {
        return std::nullopt;  // a browser's preflight never has credentials
    }
    if (!route.is_probe() && !allows_credentials(request.field("authorization").value_or(""))) {
        return refusal(Status::unauthorized,
                       "send Authorization: Bearer TOKEN; mcpvisor status says where the token is");
    }
    return check_shape(request, route);
}

std::string parse_origin(std::string_view text) {
    auto origin = lowercase(text.substr(0, text.size() - (text.ends_with('/') ? 1 : 0)));
    const auto mark = origin.find("://");
    if (mark == 0 || mark == std::string::npos || !parse_authority(origin.substr(mark + 3))) {
        throw Error(fmt::format("'{}' is no origin", printable(text)),
                    "give one such as http://localhost:6274");
    }
    return origin;
}

std::string parse_host(std::string_view text) {
    auto host = lowercase(text);
    if (!parse_authority(host)) {
        throw Error(fmt::format("'{}' is no host", printable(text)),
                    "give one such as mcp.example.com, or with a port");
    }
    return host;
}

}  // namespace mcpvisor::http
