#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "mcpvisor/mcp/framer.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/mcp/method.hpp"

namespace mcpvisor::mcp {

/// The envelope of one JSON-RPC message, as views of its text. An absent field is empty.
struct Message {
    enum class Kind : std::uint8_t { unknown, request, notification, response, batch };
    enum class Fault : std::uint8_t { none, not_json, not_rpc, too_long, too_deep };

    Message();

    /// With a fault, `kind` and `id` are the best guess, so that someone can be told.
    Kind kind = Kind::unknown;
    Fault fault = Fault::none;
    Method method = Method::other;
    bool is_error = false;

    std::string_view text;
    std::string_view id;
    std::string_view method_name;  ///< with its quotes
    std::string_view body;         ///< `params`, `result` or `error`

    // Members of the body, picked up on the way so that a large one is read only once.
    std::string_view meta;
    std::string_view name;
    std::string_view uri;
    std::string_view task;
    std::string_view task_id;
    std::string_view ttl;
    std::string_view request_state;
    bool is_tool_error = false;

    bool is_request() const { return kind == Kind::request; }
    /// The era that this message shows its sender to be in.
    Era era() const;
};

/// Finds the envelope in one pass, and allocates nothing.
Message scan(std::string_view text);

namespace detail {
void unpack_unusual(const Line& line, Message message,
                    const std::function<void(const Message&)>& take);
}

/// Calls `take(message)` for the message on a line, or for each of a 2025-03-26 batch.
template <typename Take>
void unpack(const Line& line, Take take) {
    const Message message = scan(line.text);
    if (line.is_outline || message.fault == Message::Fault::too_deep ||
        message.kind == Message::Kind::batch) {
        detail::unpack_unusual(line, message, std::ref(take));
    } else {
        take(message);
    }
}

/// The answer at the end of a stray line, if the text before it just lacked its line end, as in
/// `Loading...{"jsonrpc":…}`. One that follows a label, as in `got: {…}`, is being logged.
std::string_view find_glued_answer(std::string_view line);

/// What is wrong with a faulty message, and the fix: "is longer than 64 MiB; …".
std::string describe_fault(const Message& message, std::size_t max_message);

}  // namespace mcpvisor::mcp
