
#include "mcpvisor/app/standalone.hpp"
#include "mcpvisor/console/console.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"
#include "server_options.hpp"
#include "supervisor_options.hpp"

namespace mcpvisor::cli {
namespace {

ExitStatus run(const Arguments& arguments) {
    auto definition = read_definition(arguments, io::own_environment());
    const auto http = read_http_options(arguments);
    app::Foreground foreground(least_shown(arguments), false);
    export_spans(foreground.supervisor(), arguments);
    if (http) {
        return app::Standalone::serve_http(foreground, std::move(definition), *http);
    }
    app::Standalone standalone(foreground, std::move(definition));
    const bool is_on_terminal =
        io::is_terminal(io::standard_input) && io::is_terminal(io::standard_output);
    return is_on_terminal ? console::serve(foreground, standalone.server())
                          : standalone.serve_stdio();
}

}  // namespace

Command run_command() {
    return {
        .name = "run",
        .summary = "Supervise one server for the client on stdio, or try it on a terminal",
        .usages = {"[OPTIONS] -- COMMAND [ARGUMENT]..."},
        .options = config::run_syntax().options,
        .examples = {{"Reload it whenever dist/ is rebuilt", "mcpvisor run -- node dist/index.js"},
                     {"Do the building too",
                      "mcpvisor run --watch src --build 'npx tsc' -- node dist/index.js"},
                     {"Serve it at http://127.0.0.1:8931/mcp instead",
                      "mcpvisor run --http 8931 -- node dist/index.js"},
                     {"Only restart it after a crash, and leave nothing behind",
                      "mcpvisor run -- npx -y @modelcontextprotocol/server-everything"}},
        .takes_command = true,
        .run = run};
}

}  // namespace mcpvisor::cli
