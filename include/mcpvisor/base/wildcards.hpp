#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "mcpvisor/base/disk.hpp"

namespace mcpvisor {

/// As POSIX's fnmatch with no flags, byte by byte: `*`, `?`, `[a-z]`, `[!x]`, `[[:digit:]]` and
/// backslash escapes, with nothing special in a slash or a dot. It never backtracks past a star,
/// so no pattern takes exponential time.
bool matches_wildcards(std::string_view pattern, std::string_view text);

/// The length of the `[…]` that opens `pattern`; 0 if it never ends.
std::size_t set_length(std::string_view pattern);

/// Visits the clean paths that `pattern` spells beneath `folder`. Each of its names with a `*`
/// stands for those that match, but not for a hidden one unless it opens with a dot. A path that
/// `admits` refuses is passed over, with all beneath it.
void walk_wildcards(const std::string& folder, std::string_view pattern, const Disk& disk,
                    const std::function<bool(const std::string&)>& admits,
                    const std::function<void(const std::string&)>& visit);

/// Those of them that exist, in order.
Strings find_paths(const std::string& folder, std::string_view pattern, const Disk& disk);

}  // namespace mcpvisor
