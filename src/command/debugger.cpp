#include "mcpvisor/command/debugger.hpp"

#include <algorithm>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/options.hpp"

namespace mcpvisor::command {

bool invites_debugger(const Strings& arguments, const Environment& environment) {
    constexpr WordList agents{
        "--inspect --inspect=* --inspect-brk* --inspect-wait* debugpy -agentlib:jdwp=*"};
    // debugpy.listen() starts an adapter from the package's own folder.
    const auto is_agent = [&](std::string_view word) {
        return agents.has(word) || path::name(word) == "debugpy" ||
               !path::after_folder(word, "debugpy").empty();
    };
    const auto options_have_one = [&](std::string_view name) {
        return std::ranges::any_of(split(variable(environment, name), " "), is_agent);
    };
    return std::ranges::any_of(arguments, is_agent) || options_have_one("NODE_OPTIONS") ||
           options_have_one("JAVA_TOOL_OPTIONS");
}

}  // namespace mcpvisor::command
