#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "mcpvisor/base/buffer.hpp"
#include "mcpvisor/mcp/message.hpp"

// Messages of our own making. Ids, params and results are JSON text; an empty one is left out.
namespace mcpvisor::mcp {

enum class ErrorCode : std::int16_t {
    declined = -1,  ///< by the user, as for sampling
    parse = -32700,
    invalid_request = -32600,
    no_such_method = -32601,
    invalid_params = -32602,
    internal = -32603,
    header_mismatch = -32020,
    missing_capability = -32021,
    unsupported_version = -32022,
};

/// It opens the text of each failure that we answer in a server's stead.
inline constexpr std::string_view signature = "mcpvisor: ";
/// It comes before a server's output, where that may explain a failed request.
inline constexpr std::string_view output_heading = "meanwhile, the server printed:\n";

/// Words for a reader, as a JSON string. They may hold a path or a server's output, but JSON
/// must be UTF-8, so a stray byte becomes U+FFFD.
std::string quote_text(std::string_view text);

bool has_code(std::string_view error, ErrorCode code);

std::string request(std::string_view id, Method method, std::string_view params);
std::string request(std::string_view id, std::string_view method, std::string_view params);
std::string notification(Method method, std::string_view params = {});
std::string result(std::string_view id, std::string_view value);
std::string error(std::string_view id, ErrorCode code, std::string_view text,
                  std::string_view data = {});
/// An error with our signature.
std::string own_error(std::string_view id, std::string_view why,
                      ErrorCode code = ErrorCode::internal);
std::string cancellation(std::string_view id, std::string_view reason);

/// The `initialize` request with which we greet a server ourselves.
std::string own_hello();
/// The result with which we accept a client's `initialize` for a server that can't.
std::string own_welcome(const Message& hello);
/// The `_meta` of our own requests in the modern era.
std::string own_meta();

/// The answer to a client's faulty message.
std::string rejection(const Message& message, std::size_t max_message);

/// The error with which a client that is refused tries the other era.
std::string refuse_era(const mcp::Message& request);

/// The same, for a server that has no `server/discover`.
std::string refuse_discovery(std::string_view id);
/// An item of a tool result's content.
std::string text_item(std::string_view text);
/// A tool's result with one more of those, after its own.
std::string with_text(std::string_view result, std::string_view text);
/// Tells a client why its request failed. For a tool call that is a result, which a model reads;
/// most clients hide errors from it.
std::string failure(std::string_view id, Method method, Era era, std::string_view text);

/// A message with up to two values swapped, as pieces to write. It copies and owns nothing.
class Splice {
public:
    explicit Splice(std::string_view text) : pieces_{text} {}

    /// Replaces `old`, which is a view of the original text or empty.
    Splice& replace(std::string_view old, std::string_view replacement) {
        if (!old.empty()) {
            swap_in(old, replacement);
        }
        return *this;
    }

    Pieces pieces() const { return {pieces_.data(), count_}; }

private:
    void swap_in(std::string_view old, std::string_view replacement);

    std::array<std::string_view, 5> pieces_;
    std::size_t count_ = 1;
};

}  // namespace mcpvisor::mcp
