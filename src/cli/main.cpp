#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <exception>
#include <utility>

#include "command.hpp"
#include "mcpvisor/app/daemon.hpp"
#include "mcpvisor/base/suggest.hpp"
#include "mcpvisor/doctor/test_server.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/platform/keeper.hpp"
#include "mcpvisor/platform/kill_policy.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::cli {
namespace {

ExitStatus show(std::string_view text) {
    print(text);
    return ExitStatus::done;
}

ExitStatus dispatch(Strings words) {
    const std::array commands{
        run_command(),      connect_command(), serve_command(),   rpc_command(),
        status_command(),   start_command(),   stop_command(),    restart_command(),
        wait_command(),     logs_command(),    events_command(),  reload_command(),
        shutdown_command(), tools_command(),   call_command(),    resources_command(),
        prompts_command(),  trace_command(),   metrics_command(), check_command(),
        doctor_command(),   adopt_command(),   install_command()};
    if (words.empty()) {
        io::write_all(io::standard_error, help_for_all(commands));
        return ExitStatus::usage;
    }
    if (words[0] == "help" && words.size() > 1) {
        words = {words[1], "--help"};
    }
    if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
        return show(help_for_all(commands));
    }
    if (words[0] == "--version") {
        return show("mcpvisor " MCPVISOR_VERSION "\n");
    }
    if (words[0] == doctor::test_server::command) {
        doctor::test_server::run(words);
    }
    if (words[0] == "__complete") {
        return show(complete(commands, {words.begin() + 1, words.end()}));
    }
    const auto* command = std::ranges::find(commands, words[0], &Command::name);
    if (command == commands.end()) {
        Strings names;
        for (const Command& known : commands) {
            names.emplace_back(known.name);
        }
        const auto near = closest(words[0], names);
        throw Error(fmt::format("there is no command '{}'", words[0]),
                    near ? fmt::format("did you mean '{}'?", *near) : "see mcpvisor --help",
                    ExitStatus::usage);
    }
    const auto arguments = read_arguments(command->syntax(), words, 1);
    if (arguments.misuse) {
        throw Error(*arguments.misuse, ExitStatus::usage);
    }
    return arguments.wants_help ? show(help_for(*command)) : command->run(arguments);
}

}  // namespace

}  // namespace mcpvisor::cli

int main(int argc, char** argv) {
    using namespace mcpvisor;
    try {
        if (argc > 0 && argv[0] == platform::keeper::name) {
            platform::keeper::run({argv, argv + argc});
        }
        platform::keeper::serve_as_script_shell({argv, argv + argc});
        platform::prepare_process();
        if (argc > 0 && argv[0] == platform::daemon_name) {
            return static_cast<int>(app::serve_on_demand({argv, argv + argc}));
        }
        return static_cast<int>(cli::dispatch({argv + std::min(argc, 1), argv + argc}));
    } catch (const Error& error) {
        cli::complain(error.what());
        return static_cast<int>(error.status());
    } catch (const std::exception& error) {
        cli::complain(error.what());
        return static_cast<int>(ExitStatus::failed);
    }
}
