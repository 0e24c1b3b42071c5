#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/redactor.hpp"
#include "mcpvisor/base/suggest.hpp"
#include "mcpvisor/cli/command.hpp"

namespace mcpvisor::cli {
namespace {

Error misuse(const Command& command, std::string_view problem) {
    return Error(fmt::format("{}; see mcpvisor {} --help", problem, command.name),
                 ExitStatus::usage);
}

Error unknown_option(const Command& command, std::string_view word) {
    Strings flags;
    for (const Option& option : command.options) {
        flags.emplace_back(option.flag);
    }
    const auto flag = word.substr(0, word.find('='));
    const auto meant = closest(flag, flags);
    return misuse(command, fmt::format("there is no option {}{}", flag,
                                       meant ? fmt::format(" (did you mean {}?)", *meant) : ""));
}

/// `last` is the option before the operand that is one too many.
Error unexpected_operand(const Command& command, const std::string& word, const Option* last) {
    const bool follows_value = last != nullptr && !last->placeholder.empty();
    return misuse(command, fmt::format("'{}' was not expected{}", word,
                                       follows_value ? fmt::format(": {} takes one value at a time",
                                                                   last->flag)
                                                     : ""));
}

/// `words` begin with the option. Returns how many more of them it takes.
std::size_t check_value(const Command& command, const Option& option,
                        std::span<const std::string> words) {
    const bool is_joined = contains(words[0], "=");
    if (option.placeholder.empty()) {
        if (is_joined) {
            throw misuse(command, fmt::format("{} takes no value", option.flag));
        }
        return 0;
    }
    if (is_joined ? words[0].find('=') + 1 == words[0].size()
                  : words.size() == 1 || find_option(command, words[1]) != nullptr) {
        throw misuse(command,
                     fmt::format("{0} needs a value: {0} {1}", option.flag, option.placeholder));
    }
    return is_joined ? 0 : 1;
}

/// Catches the slips that CLI11 would misread, or would report in terms of its own. `words` end
/// at `--`, if there is one.
void check_words(const Command& command, std::span<const std::string> words, bool has_dashes) {
    const Option* last = nullptr;
    std::size_t operands = 0;
    for (std::size_t at = 0; at < words.size(); ++at) {
        const std::string& word = words[at];
        if (!word.starts_with('-')) {
            if (++operands <= command.operands.second) {
                continue;
            }
            // Whatever follows is the server's, even if it looks like an option of ours.
            if (command.takes_command && !has_dashes) {
                throw Error(fmt::format("put -- before the server's command: mcpvisor {} -- {} …",
                                        command.name, operands == 1 ? word : "COMMAND"),
                            ExitStatus::usage);
            }
            throw unexpected_operand(command, word, last);
        }
        if (word == "--help" || word == "-h") {
            return;
        }
        last = find_option(command, word);
        if (last != nullptr) {
            at += check_value(command, *last, words.subspan(at));
        } else if (word.starts_with("--")) {
            throw unknown_option(command, word);
        } else if (word.size() > 2) {
            return;  // letters run together, as in -qw PATH, are CLI11's to take apart
        }
    }
}

void check_operands(const Command& command, const Strings& operands) {
    const auto [fewest, most] = command.operands;
    if (operands.size() < fewest) {
        throw misuse(command,
                     fmt::format("usage: mcpvisor {} {}", command.name, command.usages.front()));
    }
    if (operands.size() > most) {
        throw misuse(command, fmt::format("'{}' was not expected", operands[most]));
    }
}

std::optional<Arguments> read_words(const Command& command, const Strings& words) {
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
    check_words(command, {words.begin(), dashes}, dashes != words.end());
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
        throw unknown_option(command, *unknown);
    }
    if (dashes != words.end()) {
        auto& rest = command.takes_command ? arguments.command.emplace() : arguments.operands;
        rest.insert(rest.end(), dashes + 1, words.end());
    }
    check_operands(command, operands);
    return arguments;
}

}  // namespace

const Option* find_option(const Command& command, std::string_view word) {
    const auto found = std::ranges::find_if(command.options, [&](const Option& option) {
        return word.substr(0, word.find('=')) == option.flag ||
               (option.letter != 0 && word == std::string{'-', option.letter});
    });
    return found == command.options.end() ? nullptr : &*found;
}

std::optional<Arguments> parse(const Command& command, const Strings& words) {
    try {
        return read_words(command, words);
    } catch (const Error& error) {
        // A complaint quotes words, and clients keep our stderr in their logs.
        Redactor redactor;
        redactor.learn_arguments(words);
        throw Error(redactor.redact(error.what()), error.status());
    }
}

}  // namespace mcpvisor::cli
