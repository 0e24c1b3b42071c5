#pragma once

#include <algorithm>
#include <chrono>

namespace mcpvisor {

using Duration = std::chrono::steady_clock::duration;
using Instant = std::chrono::steady_clock::time_point;
using WallTime = std::chrono::sys_time<Duration>;

/// The deadline of something that has none, so that the earliest deadline is a plain `min`.
inline constexpr Instant never = Instant::max();

using namespace std::chrono_literals;

/// The first time at which an entry of a map is `due`.
template <typename Map, typename Due>
Instant earliest(const Map& map, Due due) {
    Instant first = never;
    for (const auto& [key, entry] : map) {
        first = std::min(first, entry.*due);
    }
    return first;
}

/// `first`, doubled `doublings` times but never past `longest`.
constexpr Duration backoff_delay(Duration first, Duration longest, unsigned doublings) {
    for (; doublings > 0 && first < longest; --doublings) {
        first *= 2;
    }
    return std::min(first, longest);
}

}  // namespace mcpvisor
