#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/cli/command.hpp"

namespace mcpvisor::cli {
namespace {

Error misuse(const Command& command, std::string_view problem) {
    return Error(fmt::format("{}; see mcpvisor {} --help", problem, command.name),
                 ExitStatus::usage);
}

void check_operands(const Command& command, const Arguments& arguments) {
    const auto& operands = arguments.operands;
    const auto [fewest, most] = command.operands;
    const bool command_is_bare = command.takes_command && !arguments.command && !operands.empty() &&
                                 !operands.front().starts_with('-');
    if (command_is_bare && operands.size() > most) {
        throw Error(fmt::format("put -- before the server's command: mcpvisor {} -- {} …",
                                command.name, operands.front()),
                    ExitStatus::usage);
    }
    if (operands.size() < fewest) {
        throw misuse(command,
                     fmt::format("usage: mcpvisor {} {}", command.name, command.usages.front()));
    }
    if (operands.size() > most) {
        throw misuse(command, fmt::format("'{}' was not expected", operands[most]));
    }
}

}  // namespace

std::optional<Arguments> parse(const Command& command, const Strings& words) {
    CLI::App app;
    app.allow_extras();
    for (const Option& option : command.options) {
        const auto names = option.letter == 0 ? std::string(option.flag)
                                              : fmt::format("-{},{}", option.letter, option.flag);
        if (option.placeholder.empty()) {
            app.add_flag(names)->disable_flag_override();
        } else {
            app.add_option(names)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
        }
    }

    Arguments arguments;
    const auto dashes = std::ranges::find(words, "--");
    try {
        app.parse(Strings(std::make_reverse_iterator(dashes), words.rend()));
    } catch (const CLI::CallForHelp&) {
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        throw misuse(command, error.what());
    }
    for (const Option& option : command.options) {
        if (const auto* given = app.get_option(std::string(option.flag)); given->count() > 0) {
            arguments.options[option.flag] = given->results();
        }
    }
    arguments.operands = app.remaining();
    const auto& operands = arguments.operands;
    const auto unknown =
        std::ranges::find_if(operands, [](const auto& word) { return word.starts_with('-'); });
    if (unknown != operands.end() && (unknown == operands.begin() || !command.takes_command)) {
        throw misuse(command,
                     fmt::format("there is no option {}", unknown->substr(0, unknown->find('='))));
    }
    if (dashes != words.end()) {
        auto& rest = command.takes_command ? arguments.command.emplace() : arguments.operands;
        rest.insert(rest.end(), dashes + 1, words.end());
    }
    check_operands(command, arguments);
    return arguments;
}

}  // namespace mcpvisor::cli
