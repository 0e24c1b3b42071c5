#include "mcpvisor/http/port.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/secret.hpp"

namespace mcpvisor::http {
namespace {

void check_token(std::string_view token, std::string_view source) {
    const auto is_visible = [](char byte) { return byte > ' ' && byte <= '~'; };
    if (token.empty() || !std::ranges::all_of(token, is_visible)) {
        throw Error(fmt::format("{} holds no token that a client could send", source),
                    "use only visible ASCII characters, or remove it to have one made",
                    ExitStatus::usage);
    }
}

std::string token_folder(const Environment& environment) {
    try {
        return io::state_folder(environment);
    } catch (const Error& error) {
        const auto [cause, fix] = error.failure();
        throw Error("there is nowhere to keep a token: " + cause,
                    fmt::format("{}, or give the token in {}", fix, token_variable));
    }
}

}  // namespace

Port open_port(Options options, const Environment& environment) {
    Port port{std::move(options)};
    io::TcpAddress& address = port.options.address;
    if (port.options.needs_token) {
        port.token = variable(environment, token_variable);
        if (port.token->empty()) {
            const auto folder = token_folder(environment);
            port.token = io::load_secret(folder, "token");
            port.token_file = path::join(folder, "token");
        }
        check_token(*port.token, port.token_file.empty() ? token_variable : port.token_file);
    } else if (!io::is_loopback(address.host)) {
        throw Error(fmt::format("--no-auth would let anyone who can reach {} use your servers",
                                address.host),
                    "listen on 127.0.0.1, or leave it out", ExitStatus::usage);
    }
    port.socket = io::listen_tcp(address);
    return port;
}

}  // namespace mcpvisor::http
