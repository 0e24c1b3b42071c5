#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <exception>

#include "command.hpp"
#include "mcpvisor/adopt/install.hpp"
#include "mcpvisor/app/processes.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/command/options.hpp"
#include "mcpvisor/doctor/test_server.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/keeper.hpp"
#include "mcpvisor/platform/kill_policy.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::cli {
namespace {

std::string help_for(const Command& command) {
    std::string text = fmt::format("{}.\n\n", command.summary);
    for (const auto& usage : command.usages) {
        const auto* label = &usage == &command.usages.front() ? "Usage:" : "";
        text += fmt::format("{:6} mcpvisor {} {}\n", label, command.name, usage);
    }
    text += "\nOptions:\n";
    for (const Option& option : command.options + Options{{"--help", "", "Show this help", 'h'}}) {
        const auto letter = option.letter == 0 ? "" : fmt::format("-{},", option.letter);
        text += fmt::format("  {:3} {:23} {}\n", letter,
                            fmt::format("{} {}", option.flag, option.placeholder), option.help);
    }
    text += command.examples.empty() ? "" : "\nExamples:\n";
    for (const auto& [comment, line] : command.examples) {
        text += fmt::format("  # {}\n  {}\n", comment, line);
    }
    return text;
}

std::string help_for_all(std::span<const Command> commands) {
    std::string text =
        "mcpvisor supervises MCP stdio servers: it reloads them on rebuild, restarts them after a\n"
        "crash, and leaves no process behind.\n\n"
        "Usage: mcpvisor COMMAND [OPTIONS]\n\nCommands:\n";
    for (const Command& command : commands) {
        text += fmt::format("  {:10} {}\n", command.name, command.summary);
    }
    return text +
           "\nOptions:\n"
           "  -h, --help     Show this help, or a command's\n"
           "      --version  Show the version\n"
           "\nExamples:\n"
           "  # In a client's config, in place of the server's own command\n"
           "  mcpvisor run -- node dist/index.js\n";
}

ExitStatus show(std::string_view text) {
    print(text);
    return ExitStatus::done;
}

void renew_copy() {
    if (const auto news = adopt::renew_copy(io::own_environment()); !news.empty()) {
        complain(news);
    }
}

void keep_installation_up(std::string_view name, const Arguments& arguments) {
    using command::WordList;
    if (arguments.has("--dry-run")) {
        return;
    }
    // A lister is an earlier run's own.
    if (WordList{"run connect serve start adopt install"}.has(name) && io::is_uninstalled() &&
        !io::own_environment().contains(app::lister_variable)) {
        io::remove_file(io::uninstall_mark());
    }
    // A client's launch is not to wait for that.
    if (!WordList{"run connect rpc install uninstall"}.has(name)) {
        renew_copy();
    }
}

ExitStatus dispatch(Strings words) {
    const std::array commands{
        run_command(),       connect_command(),  serve_command(),  rpc_command(),
        status_command(),    start_command(),    stop_command(),   sleep_command(),
        restart_command(),   wait_command(),     logs_command(),   events_command(),
        reload_command(),    shutdown_command(), tools_command(),  call_command(),
        resources_command(), prompts_command(),  trace_command(),  metrics_command(),
        usage_command(),     check_command(),    doctor_command(), adopt_command(),
        install_command(),   uninstall_command()};
    if (words.empty()) {
        io::try_write(io::standard_error, help_for_all(commands));
        return ExitStatus::usage;
    }
    if (words[0] == "help" && words.size() > 1) {
        words = {words[1], "--help"};
    }
    if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
        return show(help_for_all(commands));
    }
    if (words[0] == "--version") {
        renew_copy();
        return show("mcpvisor " MCPVISOR_VERSION "\n");
    }
    if (words[0] == adopt::hook_command && words.size() == 3) {
        return show(
            adopt::answer_hook(words[1], words[2], {io::working_folder(), io::own_environment()}));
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
        record_refusal(command->name, arguments, *arguments.misuse);
        throw Error(*arguments.misuse, ExitStatus::usage);
    }
    if (arguments.wants_help) {
        return show(help_for(*command));
    }
    keep_installation_up(command->name, arguments);
    return command->run(arguments);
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
        if (argc > 0) {
            adopt::follow_update({argv, argv + argc});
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
