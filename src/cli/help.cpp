#include <fmt/core.h>

#include "command.hpp"

namespace mcpvisor::cli {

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

}  // namespace mcpvisor::cli
