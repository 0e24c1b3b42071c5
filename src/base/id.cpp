#include "mcpvisor/base/id.hpp"

#include <xxhash.h>

namespace mcpvisor {

Digest digest_of(std::string_view bytes, Digest before) {
    return Digest{
        XXH3_64bits_withSeed(bytes.data(), bytes.size(), static_cast<XXH64_hash_t>(before))};
}

}  // namespace mcpvisor
