#include "command.hpp"

#include <fmt/core.h>

#include "mcpvisor/config/environment.hpp"
#include "mcpvisor/config/target.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::cli {

mcp::Era era_of(const Arguments& arguments) {
    const auto word = arguments.last(era_option.flag);
    if (!word) {
        return mcp::Era::unknown;
    }
    if (word != "legacy" && word != "modern") {
        throw Error(fmt::format("--era: '{}' is no era", *word), "give legacy or modern",
                    ExitStatus::usage);
    }
    return word == "legacy" ? mcp::Era::legacy : mcp::Era::modern;
}

config::Definition read_definition(const Arguments& arguments) {
    const auto words = arguments.command.value_or(Strings{});
    if (words.empty() || words.front().empty()) {
        throw Error("no server's command is given",
                    "put it after --, as in: … -- node dist/index.js", ExitStatus::usage);
    }
    config::Definition definition{.name = {},
                                  .command = words.front(),
                                  .args = {words.begin() + 1, words.end()},
                                  .cwd = io::working_folder(),
                                  .inherited = io::own_environment(),
                                  .settings = config::parse_settings(settings_given(arguments))};
    config::drop_variables(definition);
    definition.name = name_given(arguments);
    if (definition.name.empty()) {
        definition.name = config::infer_name(definition, io::real_disk());
    }
    return definition;
}

Options one_off_options() {
    const auto all = config::server_options();
    return {{"--start-timeout", "TIME", "How long COMMAND may take to answer at all [30s]"},
            *find_option(all, "--eof-timeout"),
            *find_option(all, "--max-message")};
}

std::optional<config::Definition> read_one_off(const Arguments& arguments) {
    config::check_name_or_command(arguments);
    return arguments.command ? std::optional(read_definition(arguments)) : std::nullopt;
}

}  // namespace mcpvisor::cli
