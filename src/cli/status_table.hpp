#pragma once

#include <string>
#include <vector>

#include "mcpvisor/control/protocol.hpp"
#include "mcpvisor/control/survey.hpp"

// What `status` and `status --watch` both make of a row.
namespace mcpvisor::cli {

using StatusRows = control::Survey::Rows;

std::string state_of(const control::Fields& row);
/// Its PSS, or "-".
std::string memory_of(const control::Fields& row);
/// A number, or "-".
std::string count_of(const control::Fields& row, std::string_view key);
std::string notes_of(const control::Fields& row);
/// "3 servers, 120 MiB in all"
std::string total_of(const StatusRows& rows);
void sort_rows(StatusRows& rows);

/// The first row is the heading, and the second column the state. A line is cut at `widest`.
std::string lay_out(const std::vector<Strings>& table, bool colour, std::size_t widest = SIZE_MAX);

/// Redraws until it is ended. `target` may be empty.
void watch_status(const std::string& target);

}  // namespace mcpvisor::cli
