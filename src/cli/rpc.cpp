#include "command.hpp"
#include "mcpvisor/app/connect.hpp"

namespace mcpvisor::cli {

Command rpc_command() {
    return {.name = "rpc",
            .summary = "Speak the control protocol on stdio, for IDE extensions",
            .usages = {"[--all]"},
            .options = {{"--all", "", "Reach every run too, also those that start later"}},
            .examples = {{"Ask the daemon for its status; see mcpvisor-control(7)",
                          R"(echo '{"jsonrpc":"2.0","id":1,"method":"status"}' | mcpvisor rpc)"}},
            .run = [](const Arguments& arguments) {
                return app::relay_control(arguments.has("--all"));
            }};
}

}  // namespace mcpvisor::cli
