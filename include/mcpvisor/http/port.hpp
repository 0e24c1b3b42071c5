#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/tcp.hpp"

namespace mcpvisor::http {

inline constexpr std::string_view token_variable = "MCPVISOR_TOKEN";

struct Options {
    io::TcpAddress address;
    bool needs_token = true;
    Strings origins{};
    Strings hosts{};

    bool operator==(const Options&) const = default;
};

/// For `Options`. They throw an `Error` that shows a valid value.
std::string parse_origin(std::string_view text);
std::string parse_host(std::string_view text);

/// A listening socket, and who may use it.
struct Port {
    Options options;  ///< with the port that the system picked, if that was left to it
    std::optional<std::string> token{};
    std::string token_file{};  ///< empty if the token is from the environment, or there is none
    io::Fd socket{};
};

/// Throws if it can't listen, or can't have a token.
Port open_port(Options options, const Environment& environment);

}  // namespace mcpvisor::http
