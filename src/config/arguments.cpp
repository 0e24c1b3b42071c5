#include "mcpvisor/config/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <ranges>

#include "mcpvisor/base/ensure.hpp"
#include "mcpvisor/base/suggest.hpp"
#include "mcpvisor/secrets/redactor.hpp"

namespace mcpvisor::config {
namespace {

class ArgumentReader {
public:
    ArgumentReader(const Syntax& syntax, std::span<const std::string> words, std::size_t first)
        : syntax_(syntax),
          words_(words),
          next_(first),
          end_(std::ranges::find(words.subspan(first), "--") - words.begin()) {}

    Arguments read() && {
        while (next_ < end_) {
            const auto at = next_++;
            if (words_[at].starts_with("--")) {
                read_flag(at);
            } else if (words_[at].starts_with('-') && words_[at].size() > 1) {
                read_letters(at);
            } else {
                read_operand(words_[at]);
            }
        }
        if (has_dashes()) {
            result_.dashes = end_;
            auto& rest = syntax_.takes_command ? result_.command.emplace() : result_.operands;
            std::ranges::copy(words_.subspan(end_ + 1), std::back_inserter(rest));
        }
        count_operands();
        for (const auto& use : result_.uses) {
            result_.options[use.flag].push_back(use.value);
        }
        return std::move(result_);
    }

private:
    bool has_dashes() const { return end_ < words_.size(); }

    void read_flag(std::size_t at) {
        const auto& word = words_[at];
        const auto* option = find_option(syntax_.options, word);
        const auto sign = word.find('=');
        if (word == "--help") {
            ask_for_help();
        } else if (option == nullptr) {
            refuse_unknown(word);
        } else if (sign == std::string::npos) {
            take(*option, at, 0);
        } else if (option->placeholder.empty()) {
            refuse(fmt::format("{} takes no value", option->flag));
        } else if (sign + 1 == word.size()) {
            refuse_valueless(*option);
        } else {
            result_.uses.push_back({option->flag, word.substr(sign + 1), at, 1, 0});
        }
    }

    void read_letters(std::size_t at) {
        const auto& word = words_[at];
        for (std::size_t letter = 1; letter < word.size(); ++letter) {
            const std::string name{'-', word[letter]};
            const auto* option = find_option(syntax_.options, name);
            if (name == "-h") {
                ask_for_help();
            } else if (option == nullptr) {
                refuse_unknown(std::isalnum(static_cast<unsigned char>(name[1])) != 0 ? name
                                                                                      : word);
                return;
            } else if (option->placeholder.empty() || letter + 1 == word.size()) {
                take(*option, at, letter);
            } else {
                result_.uses.push_back({option->flag, word.substr(letter + 1), at, 1, letter});
                return;
            }
        }
    }

    /// A switch, or an option whose value is the next word. Another of our options is no value.
    void take(const Option& option, std::size_t at, std::size_t letter) {
        if (option.placeholder.empty()) {
            result_.uses.push_back({option.flag, "", at, 1, letter});
        } else if (next_ < end_ && find_option(syntax_.options, words_[next_]) == nullptr) {
            result_.uses.push_back({option.flag, words_[next_++], at, 2, letter});
        } else {
            result_.unfinished = next_ == words_.size() ? std::optional(option) : std::nullopt;
            refuse_valueless(option);
        }
    }

    void read_operand(const std::string& word) {
        result_.operands.push_back(word);
        if (result_.operands.size() <= syntax_.operands.second) {
            return;
        }
        if (syntax_.takes_command && !has_dashes()) {
            // Whatever follows is the server's, even if it looks like an option of ours.
            refuse(fmt::format("put -- before the server's command: mcpvisor {} -- {} …",
                               syntax_.name, result_.operands.size() == 1 ? word : "COMMAND"),
                   "");
            return;
        }
        const auto* last =
            result_.uses.empty() ? nullptr : find_option(syntax_.options, result_.uses.back().flag);
        const bool follows_value = last != nullptr && !last->placeholder.empty();
        refuse(fmt::format(
            "'{}' was not expected{}", word,
            follows_value ? fmt::format(": {} takes one value at a time", last->flag) : ""));
    }

    void count_operands() {
        const auto [fewest, most] = syntax_.operands;
        if (result_.operands.size() < fewest) {
            refuse(fmt::format("usage: mcpvisor {} {}", syntax_.name, syntax_.usage));
        } else if (result_.operands.size() > most) {
            refuse(fmt::format("'{}' was not expected", result_.operands[most]));
        }
    }

    bool is_decided() const { return result_.wants_help || result_.misuse; }
    void ask_for_help() { result_.wants_help = !result_.misuse; }

    void refuse_unknown(std::string_view word) {
        if (is_decided()) {
            return;
        }
        Strings flags;
        for (const Option& option : syntax_.options) {
            flags.emplace_back(option.flag);
        }
        const auto flag = word.substr(0, word.find('='));
        const auto meant = closest(flag, flags);
        refuse(fmt::format("there is no option {}{}", flag,
                           meant ? fmt::format(" (did you mean {}?)", *meant) : ""));
    }

    void refuse_valueless(const Option& option) {
        refuse(fmt::format("{0} needs a value: {0} {1}", option.flag, option.placeholder));
    }

    void refuse(const std::string& cause) {
        refuse(cause, fmt::format("see mcpvisor {} --help", syntax_.name));
    }

    void refuse(const std::string& cause, const std::string& fix) {
        if (!is_decided()) {
            // A complaint quotes words, and clients keep our stderr in their logs.
            secrets::Redactor redactor;
            redactor.learn_arguments({words_.begin(), words_.end()});
            result_.misuse = {redactor.redact(cause), fix};
        }
    }

    const Syntax& syntax_;
    std::span<const std::string> words_;
    std::size_t next_;
    std::size_t end_;  ///< of the options
    Arguments result_;
};

}  // namespace

const Option* find_option(const Options& options, std::string_view word) {
    const auto found = std::ranges::find_if(options, [&](const Option& option) {
        return word.substr(0, word.find('=')) == option.flag ||
               (option.letter != 0 && word == std::string{'-', option.letter});
    });
    return found == options.end() ? nullptr : &*found;
}

Arguments read_arguments(const Syntax& syntax, std::span<const std::string> words,
                         std::size_t first) {
    ensure(first <= words.size());
    return ArgumentReader(syntax, words, first).read();
}

std::vector<std::optional<std::string>> without_options(
    std::span<const std::string> words, const Arguments& arguments,
    const std::vector<std::string_view>& flags) {
    std::vector<std::optional<std::string>> left(words.begin(), words.end());
    // From the end, so that the letters before it in a cluster keep their places.
    for (const auto& use : std::views::reverse(arguments.uses)) {
        if (std::ranges::count(flags, use.flag) == 0) {
            continue;
        }
        auto rest = left.at(use.word).value_or("");
        rest.erase(use.letter, use.letter > 0 && use.value.empty() ? 1 : std::string::npos);
        left[use.word] = rest.size() > 1 ? std::optional(rest) : std::nullopt;
        if (use.words == 2) {
            left.at(use.word + 1).reset();
        }
    }
    return left;
}

}  // namespace mcpvisor::config
