#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "mcpvisor/base/time.hpp"

namespace mcpvisor {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;
inline constexpr std::size_t gib = 1024 * mib;

// Each parser throws an `Error` that shows a valid value.

/// "50ms", "1.5s", "30m", "2h" or "1d", up to a year.
Duration parse_duration(std::string_view text);
/// "512B", "64KiB", "10MB" and the like.
std::size_t parse_size(std::string_view text);
/// A whole number, zero or more.
unsigned parse_count(std::string_view text);

/// Rounded for a person: "140 ms", "2.5 s", "12 min".
std::string format_duration(Duration duration);
/// Rounded for a person: "512 B", "1.5 MiB".
std::string format_size(std::size_t bytes);

}  // namespace mcpvisor
