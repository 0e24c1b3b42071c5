#pragma once

#include "mcpvisor/config/settings.hpp"
#include "mcpvisor/config/variables.hpp"

namespace mcpvisor::config {

/// The settings among the members of `table`. Throws a `Fault` for a bad value.
RawSettings read_settings(const Field& table, Expander& expander);

/// Warns of each member that is probably a typo for one of the `known` keys. Others are left
/// alone, as every client has keys of its own.
void warn_of_typos(const Field& table, const Strings& known, Reader& reader);

}  // namespace mcpvisor::config
