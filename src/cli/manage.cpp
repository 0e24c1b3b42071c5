#include <fmt/core.h>

#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/platform/process.hpp"
#include "supervisors.hpp"

// reload and shutdown: the commands for the daemon itself.
namespace mcpvisor::cli {
namespace {

control::Caller find_daemon() {
    auto caller = control::Runtime(io::own_environment()).find_daemon(20s);
    if (!caller) {
        throw Error("no daemon is running; mcpvisor serve, start and connect start one",
                    ExitStatus::no_supervisor);
    }
    return std::move(*caller);
}

ExitStatus reload(const Arguments& arguments) {
    const auto result = find_daemon().call("config/reload", "{}", control::in(15s));
    if (arguments.has(json_option.flag)) {
        print(result + "\n");
    }
    const auto problems = control::Fields(result).texts("problems");
    for (const auto& problem : problems) {
        complain(problem);
    }
    return problems.empty() ? ExitStatus::done : ExitStatus::usage;
}

/// A daemon outside our pid namespace has no pid here, but it hangs up only as it ends.
bool await_hang_up(control::Caller& daemon, Instant deadline) {
    try {
        while (daemon.next_line(deadline)) {
        }
        return false;
    } catch (const control::HungUp&) {
        return true;
    }
}

ExitStatus shut_down(const Arguments& arguments) {
    const Instant deadline = control::in(timeout_of(arguments));
    auto daemon = find_daemon();
    const io::Fd process = platform::watch_exit(daemon.pid());
    const auto result = daemon.call("shutdown", "{}", deadline);
    if (!arguments.has(no_wait_option.flag) &&
        !(process ? io::await(process, io::Readiness::readable, deadline)
                  : await_hang_up(daemon, deadline))) {
        throw Error(
            fmt::format("the daemon (pid {}) is still stopping its servers; raise --timeout",
                        daemon.pid()),
            ExitStatus::timed_out);
    }
    print(arguments.has(json_option.flag) ? result + "\n" : "");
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
            .options = Options{no_wait_option} + waiting_options(),
            .examples = {{"After an upgrade; each connect comes back on its next request",
                          "mcpvisor shutdown"}},
            .run = shut_down};
}

}  // namespace mcpvisor::cli
