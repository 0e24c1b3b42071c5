#include "mcpvisor/config/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <ranges>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/text.hpp"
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
            const bool has_dash = end_ + 1 < words_.size() && words_[end_ + 1].starts_with('-');
            const bool is_command = syntax_.takes_command || (has_dash ? syntax_.passes_options_on
                                                                       : syntax_.may_take_command);
            auto& rest = is_command ? result_.command.emplace() : result_.operands;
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
        auto [fewest, most] = syntax_.operands;
        if (result_.command && fewest > 0) {
            --fewest;
            --most;
        }
        if (result_.operands.size() < fewest && result_.command) {
            refuse("say what to ask of the server before the --");
        } else if (result_.operands.size() < fewest) {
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
        refuse(fmt::format("{}{}{}", no_such_option, flag,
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

Options server_options() {
    Options options{{"--name", "NAME", "What to call it [from its package or project]"}};
    for (const Key& key : keys()) {
        if (key.name == "watch") {
            options.push_back({key.flag, key.placeholder, key.help, 'w'});
            options.push_back({"--no-watch", "", "Watch nothing"});
        } else {
            options.push_back({key.flag, key.placeholder, key.help});
        }
    }
    return options;
}

Options http_options() {
    return {
        {"--http", "[HOST:]PORT", "Serve over HTTP; the host is 127.0.0.1, and port 0 picks one"},
        {"--no-auth", "", "Ask for no bearer token; on loopback only"},
        {"--allow-origin", "ORIGIN", "Let a web page from here connect; repeatable"},
        {"--allow-host", "HOST", "Answer to this name too; repeatable"}};
}

Options span_options() {
    return {{"--otlp-file", "PATH", "Append spans to this file, as OTLP/JSON"},
            {"--otlp-endpoint", "URL", "Post spans to this collector [from OTEL_* variables]"}};
}

Options verbosity_options() {
    return {{"--quiet", "", "Report only trouble", 'q'},
            {"--verbose", "", "Report every change of state", 'v'}};
}

Syntax run_syntax() {
    return {.name = "run",
            .options = server_options() + http_options() + span_options() + verbosity_options() +
                       Options{era_option},
            .takes_command = true};
}

Syntax connect_syntax() {
    return {.name = "connect",
            .options = Options{config_option} + server_options() + verbosity_options(),
            .operands = {0, 1},
            .takes_command = true};
}

RawSettings settings_given(const Arguments& arguments) {
    RawSettings raw;
    Settings trial;
    for (const Key& key : keys()) {
        if (!arguments.has(key.flag)) {
            continue;
        }
        raw[key.name] = key.arity == Key::Arity::none ? Strings{"true"} : arguments.all(key.flag);
        for (const auto& value : raw[key.name]) {
            reading(key.flag, [&] { key.apply(trial, value); });
        }
    }
    if (arguments.has("--no-watch") && !raw.try_emplace("watch").second) {
        throw Error("--watch and --no-watch contradict each other", "give one", ExitStatus::usage);
    }
    validate(trial);
    return raw;
}

std::string name_given(const Arguments& arguments) {
    const auto name = arguments.last("--name");
    if (name && trim(*name).empty()) {
        throw Error("--name: it is empty", "give a name or leave it out", ExitStatus::usage);
    }
    return name.value_or("");
}

Severity least_shown(const Arguments& arguments) {
    if (arguments.has("--quiet") && arguments.has("--verbose")) {
        throw Error("--quiet and --verbose contradict each other", "give one", ExitStatus::usage);
    }
    const auto usual = arguments.has("--verbose") ? Severity::detail : Severity::info;
    return arguments.has("--quiet") ? Severity::warning : usual;
}

void check_connect(const Arguments& arguments) {
    if (arguments.command.has_value() == !arguments.operands.empty()) {
        throw Error("give either a server's name, or -- and its command",
                    "see mcpvisor connect --help", ExitStatus::usage);
    }
    check_name_or_command(arguments);
}

void check_name_or_command(const Arguments& arguments) {
    if (arguments.command && arguments.has(config_option.flag)) {
        throw Error("-c goes with a server's name, not with a command", ExitStatus::usage);
    }
    for (const Option& option : server_options()) {
        if (!arguments.command && arguments.has(option.flag)) {
            throw Error(fmt::format("{} goes with a command", option.flag),
                        "for a named server, set it in the config file", ExitStatus::usage);
        }
    }
}

}  // namespace mcpvisor::config
