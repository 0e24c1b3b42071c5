#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <thread>

#include "mcpvisor/io/environment.hpp"
#include "server_options.hpp"
#include "supervisors.hpp"

// start, stop, restart and wait: one method each, sent to every supervisor that has the server.
namespace mcpvisor::cli {
namespace {

using control::json_of;

/// The supervisor keeps the time, and this is for its answer to reach us.
constexpr Duration grace = 2s;

std::string common_params(const Arguments& arguments) {
    const auto timeout = timeout_of(arguments);
    const auto state = arguments.last("--state");
    if (state && state != "ready" && state != "stopped") {
        throw Error(fmt::format("--state: '{}' can't be waited for; give ready or stopped", *state),
                    ExitStatus::usage);
    }
    return json::object({{"wait", json_of(!arguments.has(no_wait_option.flag))},
                         {"timeout", json_of(timeout)},
                         {"state", state ? json::quote(*state) : ""},
                         {"keep", "true"},
                         {"workspace", json::quote(io::working_folder())}});
}

ExitStatus show(const Arguments& arguments, const Strings& results) {
    Strings rows;
    std::string text;
    for (const auto& result : results) {
        for (const auto row : json::elements(json::member(result, "servers"))) {
            const control::Fields fields(row);
            const auto pid = fields.number("pid");
            rows.emplace_back(row);
            text +=
                printable(fmt::format(
                    "{}: {}{}", fields.text("name").value_or(""),
                    fields.flag("asleep") == true ? "asleep" : fields.text("state").value_or(""),
                    pid ? fmt::format(", pid {}", *pid) : "")) +
                "\n";
        }
    }
    print(arguments.has(json_option.flag) ? json::object({{"servers", json::array(rows)}}) + "\n"
                                          : text);
    return ExitStatus::done;
}

ExitStatus operate(std::string_view method, const Arguments& arguments,
                   control::Supervisors& supervisors) {
    const auto params = common_params(arguments);
    std::map<std::size_t, Strings> ids;
    for (const auto& row : supervisors.choose(arguments.operands.front())) {
        ids[row.member].push_back(row.listing.id);
    }
    for (const auto& [member, theirs] : ids) {
        supervisors.members()[member].caller.send(method,
                                                  json::with(params, {"id"}, json_of(theirs)));
    }
    const Instant deadline = control::in(timeout_of(arguments) + grace);
    Strings results;
    for (const auto& [member, theirs] : ids) {
        results.push_back(supervisors.members()[member].caller.receive(deadline));
    }
    return show(arguments, results);
}

ExitStatus operate(std::string_view method, const Arguments& arguments) {
    common_params(arguments);  // a bad value is reported even if nothing runs
    control::Supervisors supervisors(control::Runtime(io::own_environment()), complain);
    return operate(method, arguments, supervisors);
}

ExitStatus start(const Arguments& arguments) {
    const auto& name = arguments.operands.front();
    const auto files = config_files(arguments);
    const auto params = common_params(arguments);
    const control::Runtime runtime(io::own_environment());
    control::Supervisors supervisors(runtime, complain);

    // Whatever process of that name there is will do, unless a file says which is meant.
    std::optional<Error> not_running;
    try {
        if (files.empty()) {
            supervisors.choose(name);
        }
    } catch (const Error& error) {
        not_running = error;
    }
    if (files.empty() && !not_running) {
        return operate("server/start", arguments, supervisors);
    }
    try {
        const Instant deadline = control::in(timeout_of(arguments) + grace);
        return show(arguments, {control::call_daemon_about(runtime, name, files, "server/start",
                                                           params, deadline)
                                    .result});
    } catch (const Error& error) {
        if (error.status() == ExitStatus::no_such_server && not_running &&
            !supervisors.rows().empty()) {
            throw Error(*not_running);  // it can suggest what does run
        }
        throw;
    }
}

/// A supervisor that was launched a moment ago may not be listening yet.
ExitStatus wait_for(const Arguments& arguments) {
    const Instant deadline = control::in(std::min<Duration>(timeout_of(arguments), 1s));
    const control::Runtime runtime(io::own_environment());
    while (runtime.sockets().empty() && control::in(0s) < deadline) {
        std::this_thread::sleep_for(10ms);
    }
    return operate("server/wait", arguments);
}

}  // namespace

Command start_command() {
    return {.name = "start",
            .summary = "Start a server, and wait until it is ready",
            .usages = {"NAME [OPTIONS]"},
            .options = Options{config_option, no_wait_option} + waiting_options(),
            .examples = {{"Keep it running in the daemon until it is stopped",
                          "mcpvisor start weather -c .mcp.json"}},
            .operands = {1, 1},
            .run = start};
}

Command stop_command() {
    return {.name = "stop",
            .summary = "Stop a server, and wait until its whole tree is gone",
            .usages = {"NAME [OPTIONS]"},
            .options = Options{no_wait_option} + waiting_options(),
            .examples = {{"Its clients stay connected, and get errors until it is started",
                          "mcpvisor stop weather"}},
            .operands = {1, 1},
            .run = [](const Arguments& arguments) { return operate("server/stop", arguments); }};
}

Command restart_command() {
    return {.name = "restart",
            .summary = "Replace a server's process under its clients",
            .usages = {"NAME [OPTIONS]"},
            .options = Options{no_wait_option} + waiting_options(),
            .examples = {{"By name, or by an id from mcpvisor status", "mcpvisor restart weather"}},
            .operands = {1, 1},
            .run = [](const Arguments& arguments) { return operate("server/restart", arguments); }};
}

Command wait_command() {
    return {.name = "wait",
            .summary = "Wait until a server is ready with its latest files",
            .usages = {"NAME [OPTIONS]"},
            .options = Options{{"--state", "ready|stopped", "What to wait for [ready]"}} +
                       waiting_options(),
            .examples = {{"In a script", "npm run build && mcpvisor wait weather && npm test"}},
            .operands = {1, 1},
            .run = wait_for};
}

}  // namespace mcpvisor::cli
