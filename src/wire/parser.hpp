#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/wire/message.hpp"

namespace mcpvisor::wire {

/// The request line and the fields together; also a chunk's header, and the trailer.
inline constexpr std::size_t longest_head = 64 * kib;

/// Reads one HTTP/1.x request. It stops after the head, so that a request can be turned away
/// before any of its body is kept.
class Parser {
public:
    enum class Progress : std::uint8_t { needs_more, has_head, has_request, failed };

    Parser();
    ~Parser();

    /// Takes what it can from `input`. The rest must be given again, with what follows it.
    Progress read(std::string_view& input);
    /// After `has_head`. Returns false if the body is known to be longer.
    bool limit_body(std::size_t limit);

    Request& request();
    /// After `failed`.
    Status failure() const;
    /// Whether the last byte of the request has been read.
    bool is_done() const;
    bool keeps_alive() const;
    bool is_http_1_0() const;

private:
    class Engine;

    std::unique_ptr<Engine> engine_;
};

}  // namespace mcpvisor::wire
