#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "command.hpp"
#include "mcpvisor/adopt/adopt.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/control/survey.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::cli {
namespace {

/// A shell's command line up to the cursor, without its quoting. Nothing in it is expanded.
struct TypedLine {
    explicit TypedLine(std::string_view line) {
        // The $ stands for the cursor: it makes a last word, and a backslash before it vanishes.
        const auto marked = std::string(line) + '$';
        const auto lexed = command::lex(marked, {.escapable_in_quotes = "\"\\$`"});
        std::ranges::transform(lexed.tokens, std::back_inserter(finished), &command::Token::text);
        current = finished.back().substr(0, finished.back().size() - 1);
        finished.pop_back();
        open_quote = lexed.open_quote;
    }

    /// What to type next to add `text` to the current word. Nothing if an open quote can't hold it.
    std::optional<std::string> spelling_of(std::string_view text) const {
        if (open_quote != '\0') {
            const auto* special = open_quote == '"' ? "\"\\$`!" : "'";
            const bool fits = text.find_first_of(special) == std::string_view::npos;
            return fits ? std::optional(std::string(text)) : std::nullopt;
        }
        std::string spelling;
        for (const char letter : text) {
            const auto byte = static_cast<unsigned char>(letter);
            if (byte < 0x80 && std::isalnum(byte) == 0 && !contains("-_./+,%", {&letter, 1})) {
                spelling += '\\';
            }
            spelling += letter;
        }
        return spelling;
    }

    Strings finished;
    std::string current;
    char open_quote = '\0';
};

using Candidates = std::map<std::string, std::string>;  ///< each word, and what it is

struct Offer {
    std::string_view kind = "words";  ///< or "files" or "programs", which the shell finds itself
    Candidates words{};
};

/// What the usages call an operand, such as NAME; empty if the command takes no more.
std::string_view operand_name(const Command& command, std::size_t index) {
    for (const auto usage : command.usages) {
        std::vector<std::string_view> names;
        const auto words = split(usage, " [].");
        for (std::size_t at = 0; at < words.size() && words[at] != "--"; ++at) {
            if (const auto* option = find_option(command.options, words[at])) {
                at += option->placeholder.empty() ? 0 : 1;
            } else if (words[at] != "OPTIONS") {
                names.push_back(words[at]);
            }
        }
        if (!names.empty() && index < command.operands.second) {
            return names[std::min(index, names.size() - 1)];
        }
    }
    return {};
}

/// What the finished words of a command have said, misused or not.
struct Progress {
    const Command& command;
    Arguments arguments;
};

Candidates entry_names(const Strings& files, const config::Context& context) {
    Candidates names;
    try {
        for (const auto& file : files) {
            for (const auto& [name, state] : adopt::entry_states(file, context)) {
                names[name] = state;
            }
        }
    } catch (const Error& error) {
        complain(error.what());
    }
    return names;
}

Candidates server_names(const Strings& files, const config::Context& context) {
    Candidates names;
    const auto configured = config::load(files, context, io::real_disk());
    for (const auto& [name, entry] : configured.servers) {
        names[name] = entry.disabled ? "disabled" : "configured";
    }
    try {
        control::Client client({.is_passive = true, .patience = 300ms, .warn = complain});
        for (const auto& row : control::survey(client).rows) {
            names[row.listing.name] = json::unquote(json::member(row.json, "state"));
        }
    } catch (const Error& error) {
        complain(error.what());  // the configured ones are still worth having
    }
    return names;
}

Candidates names_for(const Progress& progress) {
    const config::Context context{io::working_folder(), io::own_environment()};
    const auto& [command, arguments] = progress;
    auto files = arguments.all(config_option.flag);
    for (std::size_t at = 0; at < arguments.operands.size(); ++at) {
        if (operand_name(command, at) == "FILE") {
            files.push_back(arguments.operands[at]);
        }
    }
    for (auto& file : files) {
        if (file.starts_with("~/")) {
            file.replace(0, 1, variable(context.environment, "HOME"));
        }
        file = path::resolve(context.workspace, file);
    }
    // A command that edits a file takes any of its entries, and no other name.
    auto names =
        command.name == "adopt" ? entry_names(files, context) : server_names(files, context);
    // No shell can be handed these as one line of plain text.
    std::erase_if(names, [](const auto& candidate) {
        return printable(candidate.first) != candidate.first || contains(candidate.first, "\t");
    });
    return names;
}

Offer offer_value(std::string_view placeholder, const Progress& progress) {
    if (placeholder == "NAME") {
        return {.words = names_for(progress)};
    }
    if (placeholder == "FILE" || placeholder == "PATH" || placeholder == "GLOB") {
        return {"files"};
    }
    if (placeholder == "PROGRAM" || placeholder == "COMMAND") {
        return {"programs"};
    }
    Offer offer;
    if (contains(placeholder, "|") && lowercase(placeholder) == placeholder) {
        for (const auto choice : split(placeholder, "|")) {
            offer.words.emplace(choice, "");
        }
    }
    return offer;
}

Offer offer_flags(const Command& command) {
    Offer offer{.words = {{"--help", "Show this help"}}};
    for (const Option& option : command.options) {
        offer.words.emplace(option.flag, option.help);
    }
    if (command.takes_command || command.may_take_command) {
        offer.words.emplace("--", "The server's command follows");
    }
    return offer;
}

Offer offer_joined_value(const Option& option, const Progress& progress) {
    const Offer values = offer_value(option.placeholder, progress);
    Offer offer{values.kind};
    for (const auto& [value, meaning] : values.words) {
        offer.words.emplace(fmt::format("{}={}", option.flag, value), meaning);
    }
    return offer;
}

Offer offer_within(const Progress& progress, std::string_view current) {
    const auto& [command, arguments] = progress;
    const auto operand = operand_name(command, arguments.operands.size());
    const bool is_dashed_name =
        command.may_take_command && arguments.command == Strings{} && current.starts_with('-');
    if (arguments.dashes && !command.passed_on.empty() &&
        (arguments.command || current.starts_with('-'))) {
        const Command inner{command.name, {}, {""}, command.passed_on, {}};
        return offer_within(
            {inner, read_arguments(inner.syntax(), arguments.command.value_or(Strings{}))},
            current);
    }
    if (arguments.command && !is_dashed_name) {
        return {arguments.command->empty() ? "programs" : "files"};
    }
    if (arguments.dashes) {
        return offer_value(operand, progress);
    }
    if (arguments.unfinished) {
        return offer_value(arguments.unfinished->placeholder, progress);
    }
    if (const auto* option = find_option(command.options, current);
        option != nullptr && contains(current, "=")) {
        return offer_joined_value(*option, progress);
    }
    if (current.starts_with('-') || operand.empty()) {
        return offer_flags(command);
    }
    auto offer = offer_value(operand, progress);
    // Before `--`, such a name would be taken for an option.
    std::erase_if(offer.words, [](const auto& word) { return word.first.starts_with('-'); });
    return offer;
}

Offer offer_for(std::span<const Command> commands, const TypedLine& line) {
    const Strings& words = line.finished;  // the first is our own name
    if (words.size() <= 1 && line.current.starts_with('-')) {
        return {.words = {{"--help", "Show the help"}, {"--version", "Show the version"}}};
    }
    if (words.size() <= 1 || (words.size() == 2 && words[1] == "help")) {
        Offer offer;
        for (const Command& command : commands) {
            offer.words.emplace(command.name, command.summary);
        }
        return offer;
    }
    const auto command = std::ranges::find(commands, words[1], &Command::name);
    if (command == commands.end()) {
        return {};
    }
    return offer_within({*command, read_arguments(command->syntax(), words, 2)}, line.current);
}

}  // namespace

std::string complete(std::span<const Command> commands, const Strings& words) {
    if (words.empty() || words.size() > 2 || !words.front().ends_with(words.back())) {
        throw Error("usage: mcpvisor __complete LINE [END-OF-LINE]", ExitStatus::usage);
    }
    const TypedLine line(words.front());
    const TypedLine kept(words.front().substr(0, words.front().size() - words.back().size()));
    const Offer offer = offer_for(commands, line);
    auto text = fmt::format("{}\n", offer.kind);
    for (const auto& [word, meaning] : offer.words) {
        if (!word.starts_with(line.current)) {
            continue;
        }
        if (words.size() == 1) {
            text += fmt::format("{}\t{}\n", word, printable(meaning));
        } else if (word.starts_with(kept.current)) {
            const auto spelling = kept.spelling_of(word.substr(kept.current.size()));
            text += spelling ? *spelling + "\n" : "";
        }
    }
    return text;
}

}  // namespace mcpvisor::cli
