#include "server_options.hpp"

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/config/environment.hpp"
#include "mcpvisor/config/naming.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::cli {

Options server_options() {
    Options options{{"--name", "NAME", "What to call it [from its package or project]"}};
    for (const config::Key& key : config::keys()) {
        if (key.name == "watch") {
            options.push_back({key.flag, key.placeholder, key.help, 'w'});
            options.push_back({"--no-watch", "", "Watch nothing"});
        } else {
            options.push_back({key.flag, key.placeholder, key.help});
        }
    }
    return options;
}

Strings config_files(const Arguments& arguments) {
    Strings files = arguments.all(config_option.flag);
    for (auto& file : files) {
        file = path::resolve(io::working_folder(), file);
    }
    return files;
}

Strings values_of(const config::Key& key, const Arguments& arguments) {
    return key.arity == config::Key::Arity::none && arguments.has(key.flag)
               ? Strings{"true"}
               : arguments.all(key.flag);
}

config::Definition read_definition(const Arguments& arguments, Environment environment) {
    const auto words = arguments.command.value_or(Strings{});
    if (words.empty() || words.front().empty()) {
        throw Error(
            "no server's command is given; put it after --, as in: mcpvisor run -- node "
            "dist/index.js",
            ExitStatus::usage);
    }
    config::Definition definition{.name = arguments.last("--name").value_or(""),
                                  .command = words.front(),
                                  .args = {words.begin() + 1, words.end()},
                                  .cwd = io::working_folder(),
                                  .inherited = std::move(environment)};
    for (const config::Key& key : config::keys()) {
        for (const auto& value : values_of(key, arguments)) {
            reading(key.flag, [&] { key.apply(definition.settings, value); });
        }
    }
    if (arguments.has("--no-watch")) {
        if (definition.settings.watch) {
            throw Error("--watch and --no-watch contradict each other; give one",
                        ExitStatus::usage);
        }
        definition.settings.watch.emplace();
    }
    config::validate(definition.settings);
    config::drop_variables(definition);
    if (trim(definition.name).empty()) {
        if (arguments.has("--name")) {
            throw Error("--name: it is empty; give a name or leave it out", ExitStatus::usage);
        }
        definition.name = config::infer_name(definition, io::real_disk());
    }
    return definition;
}

}  // namespace mcpvisor::cli
