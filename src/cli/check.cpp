#include "mcpvisor/config/report.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "server_options.hpp"
#include "supervisors.hpp"

namespace mcpvisor::cli {
namespace {

ExitStatus check(const Arguments& arguments) {
    const auto config = config::load(
        config_files(arguments), {io::working_folder(), io::own_environment()}, io::real_disk());
    const bool reveals = arguments.has("--reveal");
    arguments.has(json_option.flag) ? print_json(config::report_json(config, reveals))
                                    : print(config::report_text(config, reveals));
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
