#pragma once

#include <cstdint>
#include <string_view>

namespace mcpvisor {

/// Tells whether bytes have changed. It is no defence against someone who chooses them.
enum class Digest : std::uint64_t {};

/// Pass one piece's digest as `before` to go on with the next.
Digest digest_of(std::string_view bytes, Digest before = {});

}  // namespace mcpvisor
