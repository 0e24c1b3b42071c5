#include "mcpvisor/adopt/install.hpp"

#include "command.hpp"
#include "mcpvisor/io/environment.hpp"

namespace mcpvisor::cli {

Command install_command() {
    return {.name = "install",
            .summary = "Copy this binary to a path that lasts, and print that",
            .usages = {""},
            .options = {},
            .examples = {{"After an update of the package that brought it", "mcpvisor install"}},
            .run = [](const Arguments& /*arguments*/) {
                print(adopt::install(io::own_environment()) + "\n");
                return ExitStatus::done;
            }};
}

}  // namespace mcpvisor::cli
