#include <fmt/core.h>
#include <getopt.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <vector>

#include "command.hpp"
#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/base/suggest.hpp"
#include "mcpvisor/secrets/redactor.hpp"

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

/// getopt_long over a command's options. It is given only the words before `--`.
class OptionReader : Pinned {
public:
    struct Item {
        const Option* option = nullptr;  ///< null for an operand
        std::string value{};
    };

    OptionReader(const Command& command, std::span<const std::string> words)
        : command_(command), words_(words.begin(), words.end()) {
        words_.insert(words_.begin(), std::string(command.name));
        for (auto& word : words_) {
            argv_.push_back(word.data());
        }
        for (const Option& option : command.options) {
            const bool takes_value = !option.placeholder.empty();
            if (option.letter != 0) {
                letters_.append(1, option.letter).append(takes_value ? ":" : "");
            }
            // A flag is a literal, so it ends in a NUL.
            table_.push_back({option.flag.data() + 2, takes_value ? required_argument : no_argument,
                              nullptr, first_long + static_cast<int>(table_.size())});
        }
        table_.push_back({"help", no_argument, nullptr, 'h'});
        table_.push_back({});
        optind = 0;
        opterr = 0;
    }

    /// Nothing at the end, or once `wants_help`.
    std::optional<Item> next() {
        const auto at = static_cast<std::size_t>(std::max(optind, 1));
        const std::string word = at < words_.size() ? words_[at] : "";
        // getopt would take any start of a flag, which a later flag could make ambiguous.
        if (word.starts_with("--") && word != "--help" && find_option(command_, word) == nullptr) {
            throw unknown_option(command_, word);
        }
        const int code = getopt_long(static_cast<int>(argv_.size()), argv_.data(), letters_.c_str(),
                                     table_.data(), nullptr);
        wants_help_ = code == 'h';
        if (code == -1 || wants_help_) {
            return std::nullopt;
        }
        if (code == operand) {
            return Item{nullptr, optarg};
        }
        const Option* const option = option_of(code == '?' || code == ':' ? optopt : code);
        if (option == nullptr) {
            const bool is_letter = std::isalnum(static_cast<unsigned char>(optopt)) != 0;
            throw unknown_option(command_,
                                 is_letter ? std::string{'-', static_cast<char>(optopt)} : word);
        }
        if (code == '?') {
            throw misuse(command_, fmt::format("{} takes no value", option->flag));
        }
        const bool is_apart = optarg == argv_[optind - 1];
        if (!option->placeholder.empty() &&
            (code == ':' || (is_apart ? find_option(command_, optarg) != nullptr : *optarg == 0))) {
            throw misuse(command_, fmt::format("{0} needs a value: {0} {1}", option->flag,
                                               option->placeholder));
        }
        return Item{option, option->placeholder.empty() ? "" : optarg};
    }

    bool wants_help() const { return wants_help_; }

private:
    static constexpr int operand = 1;
    static constexpr int first_long = 256;

    const Option* option_of(int code) const {
        return code >= first_long
                   ? &command_.options.at(code - first_long)
                   : find_option(command_, std::string{'-', static_cast<char>(code)});
    }

    const Command& command_;
    Strings words_;
    std::vector<char*> argv_;
    std::string letters_ = "-:h";  ///< operands in their order, and no messages
    std::vector<option> table_;
    bool wants_help_ = false;
};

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
    Arguments arguments;
    const auto dashes = std::ranges::find(words, "--");
    OptionReader reader(command, {words.begin(), dashes});
    const Option* last = nullptr;
    while (auto item = reader.next()) {
        if (item->option != nullptr) {
            last = item->option;
            arguments.options[last->flag].push_back(std::move(item->value));
        } else if (arguments.operands.size() < command.operands.second) {
            arguments.operands.push_back(std::move(item->value));
        } else if (command.takes_command && dashes == words.end()) {
            // Whatever follows is the server's, even if it looks like an option of ours.
            throw Error(
                fmt::format("put -- before the server's command: mcpvisor {} -- {} …", command.name,
                            arguments.operands.empty() ? item->value : "COMMAND"),
                ExitStatus::usage);
        } else {
            throw unexpected_operand(command, item->value, last);
        }
    }
    if (reader.wants_help()) {
        return std::nullopt;
    }
    if (dashes != words.end()) {
        auto& rest = command.takes_command ? arguments.command.emplace() : arguments.operands;
        rest.insert(rest.end(), dashes + 1, words.end());
    }
    check_operands(command, arguments.operands);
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
        secrets::Redactor redactor;
        redactor.learn_arguments(words);
        throw Error(redactor.redact(error.what()), error.status());
    }
}

}  // namespace mcpvisor::cli
