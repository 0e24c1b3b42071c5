#include "mcpvisor/base/id.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include "mcpvisor/base/text.hpp"

namespace mcpvisor {

Digest digest_of(std::string_view bytes, Digest before) {
    return Digest{
        XXH3_64bits_withSeed(bytes.data(), bytes.size(), static_cast<XXH64_hash_t>(before))};
}

std::string to_string(Digest digest) {
    return fmt::format("{:x}", static_cast<std::uint64_t>(digest));
}

std::optional<Digest> parse_digest(std::string_view text) {
    const auto number = parse_integer<std::uint64_t>(text, 16);
    return number ? std::optional(Digest{*number}) : std::nullopt;
}

}  // namespace mcpvisor
