#include "mcpvisor/app/connect.hpp"

#include "mcpvisor/io/environment.hpp"
#include "server_options.hpp"
#include "supervisor_options.hpp"

namespace mcpvisor::cli {
namespace {

ExitStatus connect(const Arguments& arguments) {
    check_connect(arguments);
    const auto given = arguments.command
                           ? std::optional(read_definition(arguments, io::own_environment()))
                           : std::nullopt;
    return app::connect({given ? given->name : arguments.operands.front(), config_files(arguments),
                         given, settings_given(arguments)},
                        least_shown(arguments));
}

}  // namespace

Command connect_command() {
    auto syntax = config::connect_syntax();
    return {
        .name = "connect",
        .summary = "Like run, but the server lives in the daemon and is shared",
        .usages = {"[OPTIONS] -- COMMAND [ARGUMENT]...", "NAME [-c FILE]..."},
        .options = std::move(syntax.options),
        .examples = {{"Every window in this folder gets the same process",
                      "mcpvisor connect -- npx -y @modelcontextprotocol/server-everything"},
                     {"A server from a project's config", "mcpvisor connect weather -c .mcp.json"}},
        .operands = syntax.operands,
        .takes_command = true,
        .run = connect};
}

}  // namespace mcpvisor::cli
