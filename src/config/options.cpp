#include "mcpvisor/config/options.hpp"

#include <fmt/core.h>

namespace mcpvisor::config {

Options server_options() {
    Options options{{"--name", "NAME", "What to call it [from its package or project]"}};
    for (const Key& key : keys()) {
        if (key.name == "watch") {
            options.push_back({key.flag, key.placeholder, key.help, 'w'});
            options.push_back({"--no-watch", "", "Watch nothing"});
        } else {
            options.push_back({key.flag, key.placeholder, key.help});
        }
    }
    return options;
}

Options http_options() {
    return {
        {"--http", "[HOST:]PORT", "Serve over HTTP; the host is 127.0.0.1, and port 0 picks one"},
        {"--no-auth", "", "Ask for no bearer token; on loopback only"},
        {"--allow-origin", "ORIGIN", "Let a web page from here connect; repeatable"},
        {"--allow-host", "HOST", "Answer to this name too; repeatable"}};
}

Options span_options() {
    return {{"--otlp-file", "PATH", "Append spans to this file, as OTLP/JSON"},
            {"--otlp-endpoint", "URL", "Post spans to this collector [from OTEL_* variables]"}};
}

Options verbosity_options() {
    return {{"--quiet", "", "Report only trouble", 'q'},
            {"--verbose", "", "Report every change of state", 'v'}};
}

Syntax run_syntax() {
    return {.name = "run",
            .options = server_options() + http_options() + span_options() + verbosity_options(),
            .takes_command = true};
}

Syntax connect_syntax() {
    return {.name = "connect",
            .options = Options{config_option} + server_options() + verbosity_options(),
            .operands = {0, 1},
            .takes_command = true};
}

RawSettings settings_given(const Arguments& arguments) {
    RawSettings raw;
    Settings trial;
    for (const Key& key : keys()) {
        if (!arguments.has(key.flag)) {
            continue;
        }
        raw[key.name] = key.arity == Key::Arity::none ? Strings{"true"} : arguments.all(key.flag);
        for (const auto& value : raw[key.name]) {
            reading(key.flag, [&] { key.apply(trial, value); });
        }
    }
    if (arguments.has("--no-watch") && !raw.try_emplace("watch").second) {
        throw Error("--watch and --no-watch contradict each other", "give one", ExitStatus::usage);
    }
    validate(trial);
    return raw;
}

std::string name_given(const Arguments& arguments) {
    const auto name = arguments.last("--name");
    if (name && trim(*name).empty()) {
        throw Error("--name: it is empty", "give a name or leave it out", ExitStatus::usage);
    }
    return name.value_or("");
}

Severity least_shown(const Arguments& arguments) {
    if (arguments.has("--quiet") && arguments.has("--verbose")) {
        throw Error("--quiet and --verbose contradict each other", "give one", ExitStatus::usage);
    }
    const auto usual = arguments.has("--verbose") ? Severity::detail : Severity::info;
    return arguments.has("--quiet") ? Severity::warning : usual;
}

void check_connect(const Arguments& arguments) {
    if (arguments.command.has_value() == !arguments.operands.empty()) {
        throw Error("give either a server's name, or -- and its command",
                    "see mcpvisor connect --help", ExitStatus::usage);
    }
    if (arguments.command && arguments.has(config_option.flag)) {
        throw Error("-c goes with a server's name, not with a command", ExitStatus::usage);
    }
    for (const Option& option : server_options()) {
        if (!arguments.command && arguments.has(option.flag)) {
            throw Error(fmt::format("{} goes with a command", option.flag),
                        "for a named server, set it in the config file", ExitStatus::usage);
        }
    }
}

}  // namespace mcpvisor::config
