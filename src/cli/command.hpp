#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/text.hpp"

namespace mcpvisor::cli {

struct Option {
    std::string_view flag;
    std::string_view placeholder;  ///< empty for a switch
    std::string_view help;
    char letter = 0;
};

using Options = std::vector<Option>;

/// What was typed after a command's name.
struct Arguments {
    std::map<std::string_view, Strings> options;  ///< by flag; a switch's values are empty
    Strings operands;
    std::optional<Strings> command;  ///< what follows `--`

    bool has(std::string_view flag) const { return options.contains(flag); }
    Strings all(std::string_view flag) const { return has(flag) ? options.at(flag) : Strings{}; }
    std::optional<std::string> last(std::string_view flag) const {
        return has(flag) ? std::optional(options.at(flag).back()) : std::nullopt;
    }
};

struct Command {
    std::string_view name;
    std::string_view summary;
    std::vector<std::string_view> usages;  ///< each without "mcpvisor NAME"
    Options options;
    std::vector<std::pair<std::string_view, std::string_view>> examples;  ///< a comment and a line
    std::pair<std::size_t, std::size_t> operands{0, 0};                   ///< fewest and most
    bool takes_command = false;
    ExitStatus (*run)(const Arguments&) = nullptr;
};

/// By `--flag`, `--flag=VALUE` or `-f`.
const Option* find_option(const Command& command, std::string_view word);

/// Returns nothing if help was asked for. Throws an `Error` for bad usage.
std::optional<Arguments> parse(const Command& command, const Strings& words);

std::string help_for(const Command& command);
std::string help_for_all(std::span<const Command> commands);

/// The hidden `__complete LINE [END]`, behind the shells' completions. Its first line is "files",
/// "programs" or "words"; each further one is a word, a tab and a description. Bash replaces only
/// the END of the line and quotes nothing, so with END each is what to type in its place.
std::string complete(std::span<const Command> commands, const Strings& words);

/// Runs `read`, and puts the flag in front of any complaint about its value.
template <typename Read>
auto reading(std::string_view flag, Read read) {
    try {
        return read();
    } catch (const Error& error) {
        throw Error(std::string(flag) + ": " + error.what(), ExitStatus::usage);
    }
}

inline Options operator+(Options first, const Options& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// Writes to stdout. Throws if it can't.
void print(std::string_view text);
/// Writes to stderr, with our name in front of each line.
void complain(std::string_view text);

Command run_command();
Command connect_command();
Command serve_command();
Command rpc_command();
Command status_command();
Command start_command();
Command stop_command();
Command restart_command();
Command wait_command();
Command logs_command();
Command events_command();
Command reload_command();
Command shutdown_command();
Command tools_command();
Command call_command();
Command resources_command();
Command prompts_command();
Command install_command();
Command trace_command();
Command metrics_command();
Command check_command();
Command adopt_command();
Command doctor_command();

}  // namespace mcpvisor::cli
