#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/event.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/config/settings.hpp"

// The one reader of mcpvisor's own command line, whether it is typed, completed or in a config.
// It takes `--flag VALUE`, `--flag=VALUE`, `-f VALUE`, `-fVALUE` and clusters such as `-qf VALUE`,
// before or after operands. The first `--` ends the options. No flag may be abbreviated, since a
// later one could make the abbreviation ambiguous.
namespace mcpvisor::config {

/// It comes before an unknown flag in the error. `ProgramTrials` looks for it in what another
/// release prints, so it must not be reworded.
inline constexpr std::string_view no_such_option = "there is no option ";

struct Option {
    std::string_view flag;
    std::string_view placeholder;  ///< empty for a switch
    std::string_view help;
    char letter = 0;
};

using Options = std::vector<Option>;

inline Options operator+(Options first, const Options& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// By `--flag`, `--flag=VALUE` or `-f`; null if there is none.
const Option* find_option(const Options& options, std::string_view word);

/// What one of our commands takes.
struct Syntax {
    std::string_view name;
    Options options;
    std::pair<std::size_t, std::size_t> operands{0, 0};  ///< fewest and most
    bool takes_command = false;
    std::string_view usage{};  ///< shown if operands are missing
    /// A command may follow `--`, in place of any first operand. No program's name begins with a
    /// dash, so behind such a word the rest are operands.
    bool may_take_command = false;
    /// Options may follow `--`, and are given as its command. Any other word there is an operand.
    bool passes_options_on = false;
};

/// What follows a command's name. Positions are among the words that were read.
struct Arguments {
    /// One use of an option.
    struct Use {
        std::string_view flag;
        std::string value;   ///< empty for a switch
        std::size_t word;    ///< the first that it covers
        std::size_t words;   ///< two if its value stands apart
        std::size_t letter;  ///< where in that word its letter is; 0 for a long flag
    };

    std::vector<Use> uses;
    std::map<std::string_view, Strings> options;  ///< their values, by flag
    Strings operands;
    std::optional<std::size_t> dashes;  ///< where `--` is
    std::optional<Strings> command;     ///< what follows it, if a command is taken
    std::optional<Option> unfinished;   ///< the last word's option, if its value is yet to come

    // Whichever comes first rules out the other.
    bool wants_help = false;
    std::optional<Failure> misuse;  ///< with secrets masked

    bool has(std::string_view flag) const { return options.contains(flag); }
    Strings all(std::string_view flag) const { return has(flag) ? options.at(flag) : Strings{}; }
    std::optional<std::string> last(std::string_view flag) const {
        return has(flag) ? std::optional(options.at(flag).back()) : std::nullopt;
    }
};

/// Reads `words` from position `first`. It goes on past a misuse, and never throws.
Arguments read_arguments(const Syntax& syntax, std::span<const std::string> words,
                         std::size_t first = 0);

/// What is left of each of the `words` that gave `arguments`, once every use of `flags` is taken
/// out: without `--watch`, `-qw dist` leaves `-q` and nothing.
std::vector<std::optional<std::string>> without_options(std::span<const std::string> words,
                                                        const Arguments& arguments,
                                                        const std::vector<std::string_view>& flags);

/// Runs `read`, and puts the flag in front of any complaint about its value.
template <typename Read>
auto reading(std::string_view flag, Read read) {
    try {
        return read();
    } catch (const Error& error) {
        const auto [cause, fix] = error.failure();
        throw Error(std::string(flag) + ": " + cause, fix, ExitStatus::usage);
    }
}

// The options of `run` and `connect`, and what they mean. What is misused throws an `Error`.

inline constexpr Option config_option{
    "--config", "FILE", "A client's config file, laid over the user's own; repeatable", 'c'};

inline constexpr Option era_option{"--era", "legacy|modern",
                                   "The only era that mcpvisor's own client speaks [either]"};

/// Those that describe a server: `--name`, and a flag for each of `keys()`.
Options server_options();
Options http_options();
Options span_options();
Options verbosity_options();

Syntax run_syntax();
Syntax connect_syntax();

/// What the server's options choose. It is checked, so `parse_settings` takes it.
RawSettings settings_given(const Arguments& arguments);
/// Empty if there is no `--name`.
std::string name_given(const Arguments& arguments);
Severity least_shown(const Arguments& arguments);
/// `connect` takes a name with files, or else a command with the server's options.
void check_connect(const Arguments& arguments);
/// Files go with a name, and the server's options with a command.
void check_name_or_command(const Arguments& arguments);

}  // namespace mcpvisor::config
