#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/control/survey.hpp"

// What the table of `status` and that of `status --watch` have in common.
namespace mcpvisor::cli {

using StatusRows = control::Survey::Rows;

/// The first row is the heading, and the second column the state. A line is cut at `widest`.
std::string lay_out(const std::vector<Strings>& table, bool colour, std::size_t widest = SIZE_MAX);

/// Or a condition that says more, such as "asleep".
std::string state_of(const control::Fields& row);
std::string memory_of(const control::Fields& row);
std::string count_of(const control::Fields& row, std::string_view key);
/// By the names that they give themselves.
std::string clients_of(const control::Fields& row);
std::string notes_of(const control::Fields& row);

/// "3 servers, 120 MiB in all"
std::string total_of(const StatusRows& rows);
void sort_rows(StatusRows& rows);
/// Each as JSON.
Strings texts_of(const StatusRows& rows);

}  // namespace mcpvisor::cli
