#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/console/schema.hpp"

namespace mcpvisor::console {

struct Tool {
    std::string name;
    std::string json;  ///< its entry in the list

    /// Valid while the tool is.
    Schema input() const;
    bool needs_task() const;
};

using Tools = std::vector<Tool>;

Tools tools_of(const Strings& entries);
/// Null if there is none.
const Tool* find_tool(const Tools& tools, std::string_view name);
/// Throws a usage `Error` if there is none.
const Tool& tool_named(const Tools& tools, std::string_view name, std::string_view noun = "tool");
/// "there is no tool 'x'; did you mean 'y'?"
Failure explain_unknown(const Tools& tools, std::string_view name, std::string_view noun = "tool");

// For a person: printable lines, each with its line feed.

/// Each tool as it would be typed, and the start of its description.
std::string summarise(const Tools& tools);
/// All that one says of itself and its arguments.
std::string describe(const Tool& tool);
std::string describe(const Schema::Property& argument);
/// The tools that were added, changed or removed, with the lines of a description that differ;
/// empty if there are none.
std::string compare(const Tools& before, const Tools& after);

}  // namespace mcpvisor::console
