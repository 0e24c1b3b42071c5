#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <exception>

#include "mcpvisor/cli/command.hpp"
#include "mcpvisor/os/fd.hpp"
#include "mcpvisor/os/keeper.hpp"
#include "mcpvisor/os/self.hpp"

namespace mcpvisor::cli {
namespace {

ExitStatus show(std::string_view text) {
    return os::write_all(STDOUT_FILENO, text) ? ExitStatus::done : ExitStatus::failed;
}

ExitStatus dispatch(Strings words) {
    const std::array commands{run_command()};
    if (words.empty()) {
        os::write_all(STDERR_FILENO, help_for_all(commands));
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
    const auto* command = std::ranges::find(commands, words[0], &Command::name);
    if (command == commands.end()) {
        throw Error(fmt::format("there is no command '{}'; see mcpvisor --help", words[0]),
                    ExitStatus::usage);
    }
    const auto arguments = parse(*command, {words.begin() + 1, words.end()});
    return arguments ? command->run(*arguments) : show(help_for(*command));
}

int complain(const std::exception& error, ExitStatus status) {
    for (const auto line : split(error.what(), "\n")) {
        os::write_all(STDERR_FILENO, fmt::format("mcpvisor: {}\n", printable(line)));
    }
    return static_cast<int>(status);
}

}  // namespace
}  // namespace mcpvisor::cli

int main(int argc, char** argv) {
    using namespace mcpvisor;
    try {
        if (argc > 0 && argv[0] == os::keeper::name) {
            return os::keeper::run({argv, argv + argc});
        }
        os::prepare_process();
        return static_cast<int>(cli::dispatch({argv + std::min(argc, 1), argv + argc}));
    } catch (const Error& error) {
        return cli::complain(error, error.status());
    } catch (const std::exception& error) {
        return cli::complain(error, ExitStatus::failed);
    }
}
