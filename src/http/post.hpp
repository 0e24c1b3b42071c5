#pragma once

#include <cstddef>
#include <optional>

#include "http/access.hpp"
#include "mcpvisor/base/buffer.hpp"
#include "mcpvisor/mcp/message.hpp"

// What the transport's rules make of the messages in a POST, and of their answers.
namespace mcpvisor::http {

struct Post {
    std::optional<Refusal> refusal{};
    mcp::Era era = mcp::Era::legacy;
    std::size_t requests = 0;  ///< the answers that it awaits
    bool is_batch = false;
    bool is_handshake = false;
};

/// The 2024 transport has no headers to check, and only one era.
Post inspect(const wire::Request& request, Route::Kind transport);

/// For a request with no body, which only the legacy era has.
std::optional<Refusal> check_bodiless(const wire::Request& request);

/// Nothing for a result.
std::optional<mcp::ErrorCode> error_in(Pieces answer);
/// In the modern era the status follows the error.
wire::Status status_for(std::optional<mcp::ErrorCode> error);

}  // namespace mcpvisor::http
