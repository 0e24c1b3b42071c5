#include "server_options.hpp"

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/config/environment.hpp"
#include "mcpvisor/config/naming.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::cli {

Strings config_files(const Arguments& arguments) {
    Strings files = arguments.all(config_option.flag);
    for (auto& file : files) {
        file = path::resolve(io::working_folder(), file);
    }
    return files;
}

config::Definition read_definition(const Arguments& arguments, Environment environment) {
    const auto words = arguments.command.value_or(Strings{});
    if (words.empty() || words.front().empty()) {
        throw Error("no server's command is given",
                    "put it after --, as in: mcpvisor run -- node dist/index.js",
                    ExitStatus::usage);
    }
    config::Definition definition{.name = {},
                                  .command = words.front(),
                                  .args = {words.begin() + 1, words.end()},
                                  .cwd = io::working_folder(),
                                  .inherited = std::move(environment),
                                  .settings = config::parse_settings(settings_given(arguments))};
    config::drop_variables(definition);
    definition.name = name_given(arguments);
    if (definition.name.empty()) {
        definition.name = config::infer_name(definition, io::real_disk());
    }
    return definition;
}

}  // namespace mcpvisor::cli
