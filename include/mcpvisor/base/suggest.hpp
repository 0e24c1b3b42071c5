#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/base/text.hpp"

namespace mcpvisor {

/// The candidate that `word` is most likely a slip for, if any is near. Case doesn't count.
std::optional<std::string> closest(std::string_view word, const Strings& candidates);

}  // namespace mcpvisor
