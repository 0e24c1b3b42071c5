#include "mcpvisor/cli/server_options.hpp"
#include "mcpvisor/cli/standalone.hpp"
#include "mcpvisor/os/self.hpp"

namespace mcpvisor::cli {
namespace {

ExitStatus run(const Arguments& arguments) {
    auto definition = read_definition(arguments, os::own_environment());
    Foreground foreground(arguments, false);
    foreground.export_spans(arguments);
    return serve_alone(foreground, std::move(definition));
}

}  // namespace

Command run_command() {
    return {
        .name = "run",
        .summary = "Supervise one server for the client on stdio",
        .usages = {"[OPTIONS] -- COMMAND [ARGUMENT]..."},
        .options = server_options() + span_options() + verbosity_options(),
        .examples = {{"Reload it whenever dist/ is rebuilt", "mcpvisor run -- node dist/index.js"},
                     {"Do the building too",
                      "mcpvisor run --watch src --build 'npx tsc' -- node dist/index.js"},
                     {"Only restart it after a crash, and leave nothing behind",
                      "mcpvisor run -- npx -y @modelcontextprotocol/server-everything"}},
        .takes_command = true,
        .run = run};
}

}  // namespace mcpvisor::cli
