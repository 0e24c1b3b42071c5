#pragma once

#include <cstddef>
#include <string_view>

#include "mcpvisor/command/imports.hpp"

namespace mcpvisor::command {

/// What code does with the file that a string at `at` names: in that very statement, or by way of
/// the constant that it is assigned to.
Reference::Kind use_of_file(std::string_view code, std::size_t at);

}  // namespace mcpvisor::command
