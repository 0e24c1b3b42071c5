#include "mcpvisor/app/daemon.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/lock.hpp"
#include "mcpvisor/platform/process.hpp"
#include "server_options.hpp"
#include "supervisor_options.hpp"

namespace mcpvisor::cli {
namespace {

ExitStatus serve(const Arguments& arguments) {
    platform::require_process_table();
    const config::Context context{io::working_folder(), io::own_environment()};
    const auto files = config_files(arguments);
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

}  // namespace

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

}  // namespace mcpvisor::cli
