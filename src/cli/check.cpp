#include "mcpvisor/cli/fleet.hpp"
#include "mcpvisor/cli/server_options.hpp"
#include "mcpvisor/config/report.hpp"
#include "mcpvisor/os/files.hpp"
#include "mcpvisor/os/self.hpp"

namespace mcpvisor::cli {
namespace {

ExitStatus check(const Arguments& arguments) {
    const auto config = config::load(
        config_files(arguments), {os::working_folder(), os::own_environment()}, os::real_disk());
    const bool reveals = arguments.has("--reveal");
    print(arguments.has(json_option.flag) ? config::report_json(config, reveals)
                                          : config::report_text(config, reveals));
    return config.problems().empty() ? ExitStatus::done : ExitStatus::usage;
}

}  // namespace

Command check_command() {
    return {.name = "check",
            .summary = "Validate config files, and show the servers that they define",
            .usages = {"[OPTIONS]"},
            .options = {config_option,
                        json_option,
                        {"--reveal", "", "Show secrets instead of masking them"}},
            .examples = {{"Any client's file will do", "mcpvisor check -c .vscode/mcp.json"}},
            .run = check};
}

}  // namespace mcpvisor::cli
