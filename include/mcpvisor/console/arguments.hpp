#pragma once

#include <span>
#include <string>

#include "mcpvisor/console/tool.hpp"

// A call's arguments as a person types them: one JSON object, or `key=value` words.
namespace mcpvisor::console {

using Words = std::span<const std::string>;

/// Whether `read_arguments` will look at the schema. Throws a usage `Error` for malformed words.
bool needs_schema(Words words);

/// One line of JSON. A value gets the type that the schema has for it; `key:=JSON` is taken as it
/// is, `a.b=value` reaches into an object, and a repeated key fills a list. Throws a usage `Error`.
std::string read_arguments(Words words, const Schema& schema);
/// The params of a call or a prompt, with those as they are.
std::string with_arguments(std::string_view name, std::string_view arguments);

/// Why a call may have failed, if it names no listed tool or lacks an argument; else empty.
std::string explain_failure(const Tools& tools, std::string_view name, std::string_view arguments);

}  // namespace mcpvisor::console
