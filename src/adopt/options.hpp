#pragma once

#include <string_view>
#include <vector>

#include "mcpvisor/adopt/adopt.hpp"
#include "mcpvisor/config/arguments.hpp"

namespace mcpvisor::adopt {

struct OptionEdits {
    std::vector<std::string_view> dropped;  ///< flags
    Strings added;                          ///< words
};

/// An option that is as it is wanted stays as it is spelt.
OptionEdits edits_for(const config::Arguments& present, const OptionChanges& changes);

/// A list of nothing but server options, with those changes. Throws if `run` would refuse it.
Strings with_changes(const Strings& options, const OptionChanges& changes);

}  // namespace mcpvisor::adopt
