#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace mcpvisor {

/// A serial number that can't be mixed up with one of another kind. Zero means none.
template <typename Tag>
struct Id {
    std::uint64_t value = 0;

    Id advance() { return Id{++value}; }
    explicit operator bool() const { return value != 0; }
    auto operator<=>(const Id&) const = default;
};

/// A process, by the system's number for it. Zero means none.
using Pid = int;

/// Counts the launches of one server, so that news of an old process can be told from the new.
using Generation = Id<struct GenerationTag>;
using SessionId = Id<struct SessionTag>;

/// Tells whether bytes have changed. It is no defence against someone who chooses them.
enum class Digest : std::uint64_t {};

/// Pass one piece's digest as `before` to go on with the next.
Digest digest_of(std::string_view bytes, Digest before = {});

/// In hexadecimal, and back.
std::string to_string(Digest digest);
std::optional<Digest> parse_digest(std::string_view text);

}  // namespace mcpvisor
