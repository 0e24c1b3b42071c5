#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "command.hpp"
#include "mcpvisor/app/processes.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/console/console.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/process.hpp"
#include "mcpvisor/telemetry/failures.hpp"
#include "mcpvisor/telemetry/log.hpp"

// run, connect, serve and rpc: the commands that stay, as one of `app`'s processes.
namespace mcpvisor::cli {
namespace {

/// Nothing unless `--http` is given or an address is `configured`.
std::optional<http::Options> read_http_options(const Arguments& arguments,
                                               const std::optional<std::string>& configured = {}) {
    const auto given = arguments.last("--http");
    if (!given && !configured) {
        for (const Option& option : config::http_options()) {
            if (arguments.has(option.flag)) {
                throw Error(fmt::format("{} means nothing without --http", option.flag),
                            ExitStatus::usage);
            }
        }
        return std::nullopt;
    }
    const auto read_address = [&] { return io::parse_tcp_address(given ? *given : *configured); };
    http::Options options{.address = reading(given ? "--http" : "http", read_address),
                          .needs_token = !arguments.has("--no-auth")};
    for (const auto& text : arguments.all("--allow-origin")) {
        options.origins.push_back(
            reading("--allow-origin", [&] { return http::parse_origin(text); }));
    }
    for (const auto& text : arguments.all("--allow-host")) {
        options.hosts.push_back(reading("--allow-host", [&] { return http::parse_host(text); }));
    }
    return options;
}

/// To where the options say, else to where the config does.
void export_spans(supervisor::Supervisor& supervisor, const Arguments& arguments,
                  telemetry::Tracer::Destinations configured = {}) {
    if (const auto file = arguments.last("--otlp-file")) {
        configured.file = path::resolve(io::working_folder(), *file);
    }
    if (const auto endpoint = arguments.last("--otlp-endpoint")) {
        configured.endpoint = endpoint;
    }
    reading(arguments.has("--otlp-endpoint") ? "--otlp-endpoint" : "otlpEndpoint",
            [&] { supervisor.export_spans(configured); });
}

/// Of the same `run` again.
Strings argv_of(const Arguments& arguments) {
    Strings argv{"mcpvisor", "run"};
    for (const auto& use : arguments.uses) {
        argv.push_back(std::string(use.flag) + (use.value.empty() ? "" : "=") + use.value);
    }
    argv.emplace_back("--");
    std::ranges::copy(arguments.command.value_or(Strings{}), std::back_inserter(argv));
    return argv;
}

ExitStatus run(const Arguments& arguments) {
    auto definition = read_definition(arguments);
    if (definition.settings.lazy && io::own_environment().contains(app::lister_variable)) {
        return app::serve_as_lister(std::move(definition));
    }
    const auto http = read_http_options(arguments);
    const auto era = era_of(arguments);
    const bool has_console =
        !http && io::is_terminal(io::standard_input) && io::is_terminal(io::standard_output);
    app::Foreground foreground(least_shown(arguments), false);
    if (era != mcp::Era::unknown && !has_console) {
        foreground.supervisor().report(
            notice(Severity::warning, Reason::config,
                   "--era is only for the console; any other client chooses its own"));
    }
    export_spans(foreground.supervisor(), arguments);
    if (http) {
        return app::Standalone::serve_http(foreground, std::move(definition), *http);
    }
    const app::Standalone standalone(foreground, std::move(definition));
    return has_console ? console::serve(foreground, standalone.server(), era)
                       : app::serve_stdio(foreground, standalone.server(), argv_of(arguments));
}

ExitStatus connect(const Arguments& arguments) {
    check_connect(arguments);
    const auto given = arguments.command ? std::optional(read_definition(arguments)) : std::nullopt;
    return app::connect({given ? given->name : arguments.operands.front(), paths_of(arguments),
                         given, settings_given(arguments)},
                        least_shown(arguments));
}

ExitStatus serve(const Arguments& arguments) {
    platform::require_process_table();
    const config::Context context{io::working_folder(), io::own_environment()};
    const auto files = paths_of(arguments);
    // Before any running daemon is disturbed.
    config::ParsedFiles parsed;
    const auto config = config::load(files, context, io::real_disk(), parsed);
    if (!config.broken.empty()) {
        throw Error(join(describe(config.broken), "\n"), ExitStatus::usage);
    }
    const auto http = read_http_options(arguments, config.http);
    const control::Runtime runtime(context.environment);
    const io::Fd serve_lock = runtime.lock_serve();
    auto port = http ? std::optional(http::open_port(*http, context.environment)) : std::nullopt;
    const io::Fd daemon_lock = runtime.take_over();

    app::Foreground foreground(least_shown(arguments), true);
    export_spans(foreground.supervisor(), arguments, {config.otlp_file, config.otlp_endpoint});
    app::serve(foreground, runtime, files, context, std::move(parsed), std::move(port));
    return ExitStatus::done;
}

ExitStatus launch(std::string_view command, const Arguments& arguments) {
    try {
        return command == "run" ? run(arguments) : connect(arguments);
    } catch (const Error& error) {
        if (error.status() == ExitStatus::usage || error.status() == ExitStatus::no_such_server) {
            record_refusal(command, arguments, error.failure());
        }
        throw;
    }
}

}  // namespace

void record_refusal(std::string_view command, const Arguments& arguments, Failure why) {
    const bool has_operand =
        command == "connect" && !arguments.command && !arguments.operands.empty();
    const auto name =
        has_operand ? arguments.operands.front() : arguments.last("--name").value_or("");
    if ((command != "run" && command != "connect") || trim(name).empty() ||
        arguments.has("--http") || io::standard_input_kind() != io::InputKind::stream) {
        return;
    }
    try {
        const auto folder = io::working_folder();
        const auto log = telemetry::log_path(io::state_folder(io::own_environment()), name, folder);
        why.cause.insert(0, "was refused by mcpvisor: ");
        why.fix = why.fix.empty() ? "correct its entry" : why.fix;
        telemetry::store_failure(telemetry::failure_path(log),
                                 {.id = {},
                                  .name = name,
                                  .workspace = folder,
                                  .reason = std::string(to_string(Reason::config)),
                                  .failure = std::move(why)});
    } catch (const Error&) {
        return;  // there is no place for it, and the refusal itself must still be told
    }
}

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
        .run = [](const Arguments& arguments) { return launch("run", arguments); }};
}

Command connect_command() {
    auto syntax = config::connect_syntax();
    return {
        .name = "connect",
        .summary = "Like run, but the server lives in the daemon and is shared",
        .usages = {"[OPTIONS] -- COMMAND [ARGUMENT]...", "NAME [-c FILE]..."},
        .options = std::move(syntax.options),
        .examples = {{"Every window in this folder gets the same process",
                      "mcpvisor connect -- npx -y @modelcontextprotocol/server-everything"},
                     {"A server from a project's config", "mcpvisor connect weather -c .mcp.json"}},
        .operands = syntax.operands,
        .takes_command = true,
        .run = [](const Arguments& arguments) { return launch("connect", arguments); }};
}

Command serve_command() {
    return {.name = "serve",
            .summary = "Run the daemon in the foreground, and start every enabled server",
            .usages = {"[OPTIONS]"},
            .options = Options{config_option} + config::http_options() + config::span_options() +
                       config::verbosity_options(),
            .examples = {{"Keep a project's servers running", "mcpvisor serve -c .mcp.json"},
                         {"Serve each at http://127.0.0.1:8931/mcp/NAME too",
                          "mcpvisor serve -c .mcp.json --http 8931"}},
            .run = serve};
}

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
