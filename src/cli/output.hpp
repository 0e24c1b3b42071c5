#pragma once

#include <string_view>

// All that a command says goes out through these.
namespace mcpvisor::cli {

/// Writes to stdout. What others wrote must be `printable` by now. Throws if it can't.
void print(std::string_view text);
/// The same for JSON, whoever wrote it. It goes out as valid UTF-8 with a line end, and a terminal
/// gets no character that could steer it.
void print_json(std::string_view json);
/// Writes to stderr, printable, with our name in front.
void complain(std::string_view text);

}  // namespace mcpvisor::cli
