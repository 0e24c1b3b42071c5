#pragma once

#include <algorithm>

#include "mcpvisor/base/time.hpp"

namespace mcpvisor {

/// `first`, doubled `doublings` times but never past `longest`.
constexpr Duration backoff_delay(Duration first, Duration longest, unsigned doublings) {
    for (; doublings > 0 && first < longest; --doublings) {
        first *= 2;
    }
    return std::min(first, longest);
}

}  // namespace mcpvisor
