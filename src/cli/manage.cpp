#include <fmt/core.h>

#include "command.hpp"
#include "mcpvisor/control/client.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/platform/process.hpp"
#include "mcpvisor/telemetry/metrics.hpp"

// reload, shutdown and metrics: the commands for supervisors themselves.
namespace mcpvisor::cli {
namespace {

Pid find_daemon(control::Client& client) {
    const auto pid = client.find_daemon(control::Runtime::longest_change_over);
    if (!pid) {
        throw Error("no daemon is running", "mcpvisor serve, start and connect start one",
                    ExitStatus::no_supervisor);
    }
    return *pid;
}

std::string ask_daemon(control::Client& client, std::string method, Duration timeout) {
    return client.ask({std::move(method), {{client.runtime().daemon_socket(), "{}"}}, timeout})
        .front()
        .result();
}

ExitStatus reload(const Arguments& arguments) {
    control::Client client({});
    find_daemon(client);
    const auto result = ask_daemon(client, "config/reload", 15s);
    if (wants_json(arguments)) {
        print_json(result);
    }
    const auto problems = control::Fields(result).texts("problems");
    for (const auto& problem : problems) {
        complain(problem);
    }
    return problems.empty() ? ExitStatus::done : ExitStatus::usage;
}

ExitStatus shut_down(const Arguments& arguments) {
    const Duration timeout = timeout_of(arguments);
    control::Client client({});
    io::Loop& loop = client.scope().loop();
    const Instant deadline = loop.now() + timeout;
    const Pid pid = find_daemon(client);
    bool has_ended = false;
    const auto on_end = [&](const auto& /*news*/) {
        has_ended = true;
        loop.stop();
    };
    // A daemon outside our pid namespace has no pid here, but it hangs up only as it ends.
    const io::Fd process = platform::watch_exit(pid);
    std::optional<io::Poll> exit;
    if (process) {
        exit.emplace(loop, process.get(), on_end);
    } else {
        client.on_gone = on_end;
    }
    const auto result = ask_daemon(client, "shutdown", deadline - loop.now());
    if (!arguments.has(no_wait_option.flag) && !has_ended) {
        io::Timer late(loop, [&] { loop.stop(); });
        late.set(deadline);
        if (exit) {
            exit->watch(io::Poll::readable);
        }
        loop.run();
        if (!has_ended) {
            throw Error(fmt::format("the daemon (pid {}) is still stopping its servers", pid),
                        "raise --timeout", ExitStatus::timed_out);
        }
    }
    if (wants_json(arguments)) {
        print_json(result);
    }
    return ExitStatus::done;
}

ExitStatus show_metrics(const Arguments& arguments) {
    control::Client client({});
    auto answers = client.ask_all("metrics");
    control::keep_results(answers, complain);
    if (answers.empty()) {
        throw Error("no mcpvisor is running", "start one with mcpvisor run or serve",
                    ExitStatus::no_supervisor);
    }
    telemetry::Exposition all;
    for (const auto& answer : answers) {
        all.merge(json::unquote(json::member(answer.body, "text")));
    }
    wants_json(arguments) ? print_json(json::write({{"text", all.text()}})) : print(all.text());
    return ExitStatus::done;
}

}  // namespace

Command reload_command() {
    return {.name = "reload",
            .summary = "Have the daemon read its config files again",
            .usages = {"[--json]"},
            .options = {json_option},
            .examples = {{"Edits apply by themselves; this also says what is wrong",
                          "mcpvisor reload"}},
            .run = reload};
}

Command shutdown_command() {
    return {.name = "shutdown",
            .summary = "Stop the daemon and all its servers",
            .usages = {"[OPTIONS]"},
            .options = {no_wait_option, timeout_option, json_option},
            .examples = {{"After an upgrade; each connect comes back on its next request",
                          "mcpvisor shutdown"}},
            .run = shut_down};
}

Command metrics_command() {
    return {.name = "metrics",
            .summary = "Print every supervisor's metrics in Prometheus's text format",
            .usages = {"[--json]"},
            .options = {json_option},
            .examples = {{"Why servers have restarted", "mcpvisor metrics | grep restarts"}},
            .run = show_metrics};
}

}  // namespace mcpvisor::cli
