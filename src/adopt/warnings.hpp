#pragma once

#include "client_file.hpp"

namespace mcpvisor::adopt {

/// What may surprise the user in an entry that now has a prefix.
Strings warnings_for(const Launch& adopted, const Disk& disk);

}  // namespace mcpvisor::adopt
