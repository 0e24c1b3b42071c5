#include <fmt/core.h>

#include <algorithm>

#include "command.hpp"
#include "mcpvisor/control/daemon_call.hpp"
#include "mcpvisor/control/survey.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/mcp/json_value.hpp"

// start, stop, sleep, restart and wait: one method each, sent to each supervisor of the server.
namespace mcpvisor::cli {
namespace {

/// The supervisor keeps the time, and this is for its answer to reach us.
constexpr Duration grace = 2s;

std::string common_params(const Arguments& arguments) {
    const auto timeout = timeout_of(arguments);
    const auto state = arguments.last("--state");
    if (state && state != "ready" && state != "stopped") {
        throw Error(fmt::format("--state: '{}' can't be waited for", *state),
                    "give ready or stopped", ExitStatus::usage);
    }
    return json::write_bytes({{"wait", !arguments.has(no_wait_option.flag)},
                              {"timeout", control::text_of(timeout)},
                              {"state", json::or_null(state.value_or(""))},
                              {"keep", true},
                              {"workspace", io::working_folder()}});
}

ExitStatus show_rows(const Arguments& arguments, const Strings& results) {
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
    wants_json(arguments) ? print_json(json::with({}, {"servers"}, json::array(rows)))
                          : print(text);
    return ExitStatus::done;
}

ExitStatus operate(std::string method, const Arguments& arguments, control::Client& client,
                   const control::Survey::Rows& rows) {
    Strings results;
    for (const auto& answer :
         client.ask({std::move(method), control::params_for(rows, common_params(arguments)),
                     timeout_of(arguments) + grace})) {
        results.push_back(answer.result());
    }
    return show_rows(arguments, results);
}

ExitStatus operate(std::string method, const Arguments& arguments) {
    common_params(arguments);  // a bad value is reported even if nothing runs
    const auto& name = arguments.operands.front();
    control::Client client({.warn = complain});
    return operate(std::move(method), arguments, client,
                   control::survey(client, name).choose(name));
}

ExitStatus start(const Arguments& arguments) {
    const auto& name = arguments.operands.front();
    const auto files = paths_of(arguments);
    const auto params = common_params(arguments);
    control::Client client({.warn = complain});

    // Whatever process of that name there is will do, unless a file says which is meant.
    std::optional<Error> not_running;  // it can suggest what does run
    if (files.empty()) {
        const auto survey = control::survey(client, name);
        control::Survey::Rows rows;
        try {
            rows = survey.choose(name);
            return operate("server/start", arguments, client, rows);
        } catch (const Error& error) {
            // They may all have ended since the survey.
            if (!rows.empty() && error.status() != ExitStatus::no_such_server) {
                throw;
            }
            not_running = survey.rows.empty() ? std::nullopt : std::optional(error);
        }
    }
    try {
        return show_rows(arguments, {control::call_daemon_about(
                                         client, name, files,
                                         {"server/start", params, timeout_of(arguments) + grace})
                                         .body});
    } catch (const Error& error) {
        if (error.status() == ExitStatus::no_such_server && not_running) {
            throw Error(*not_running);
        }
        throw;
    }
}

/// A supervisor that was launched a moment ago may not be listening yet.
ExitStatus wait_for(const Arguments& arguments) {
    const auto patience = std::min<Duration>(timeout_of(arguments), 1s);
    const control::Runtime runtime(io::own_environment());
    control::poll_until([&] { return !runtime.sockets().empty(); }, patience);
    return operate("server/wait", arguments);
}

}  // namespace

Command start_command() {
    return {.name = "start",
            .summary = "Start a server, and wait until it is ready",
            .usages = {"NAME [OPTIONS]"},
            .options = {config_option, no_wait_option, timeout_option, json_option},
            .examples = {{"Keep it running in the daemon until it is stopped",
                          "mcpvisor start weather -c .mcp.json"}},
            .operands = {1, 1},
            .run = start};
}

Command stop_command() {
    return {.name = "stop",
            .summary = "Stop a server, and wait until its whole tree is gone",
            .usages = {"NAME [OPTIONS]"},
            .options = {no_wait_option, timeout_option, json_option},
            .examples = {{"Its clients stay connected, and get errors until it is started",
                          "mcpvisor stop weather"}},
            .operands = {1, 1},
            .run = [](const Arguments& arguments) { return operate("server/stop", arguments); }};
}

Command sleep_command() {
    return {.name = "sleep",
            .summary = "Stop a server until its next call",
            .usages = {"NAME [OPTIONS]"},
            .options = {no_wait_option, timeout_option, json_option},
            .examples = {{"Free its memory, and lose what it holds", "mcpvisor sleep playwright"}},
            .operands = {1, 1},
            .run = [](const Arguments& arguments) { return operate("server/sleep", arguments); }};
}

Command restart_command() {
    return {.name = "restart",
            .summary = "Replace a server's process under its clients",
            .usages = {"NAME [OPTIONS]"},
            .options = {no_wait_option, timeout_option, json_option},
            .examples = {{"By name, or by an id from mcpvisor status", "mcpvisor restart weather"}},
            .operands = {1, 1},
            .run = [](const Arguments& arguments) { return operate("server/restart", arguments); }};
}

Command wait_command() {
    return {.name = "wait",
            .summary = "Wait until a server is ready with its latest files",
            .usages = {"NAME [OPTIONS]"},
            .options = {{"--state", "ready|stopped", "What to wait for [ready]"},
                        timeout_option,
                        json_option},
            .examples = {{"In a script", "npm run build && mcpvisor wait weather && npm test"}},
            .operands = {1, 1},
            .run = wait_for};
}

}  // namespace mcpvisor::cli
