#pragma once

#include <optional>

#include "choices.hpp"
#include "switches.hpp"

namespace mcpvisor::config {

/// What the entries of one file have in common.
struct Surroundings {
    const Dialect& dialect;
    const Choices& defaults;
    const Switches& switches;
    Reader& reader;
};

/// Nothing for a server that is not ours to launch. A fault becomes the entry's problem.
std::optional<Entry> read_entry(const Field& field, const Surroundings& surroundings);

}  // namespace mcpvisor::config
