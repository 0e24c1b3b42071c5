#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/config/arguments.hpp"
#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/mcp/method.hpp"
#include "output.hpp"

namespace mcpvisor::cli {

using config::Arguments;
using config::config_option;
using config::era_option;
using config::Option;
using config::Options;
using config::reading;

struct Command {
    std::string_view name;
    std::string_view summary;
    std::vector<std::string_view> usages;  ///< each without "mcpvisor NAME"
    Options options;
    std::vector<std::pair<std::string_view, std::string_view>> examples;  ///< a comment and a line
    std::pair<std::size_t, std::size_t> operands{0, 0};                   ///< fewest and most
    bool takes_command = false;
    bool may_take_command = false;  ///< see `config::Syntax`
    /// Another command's options, which it takes too: after `--`, or unlisted among its own.
    Options passed_on{};
    ExitStatus (*run)(const Arguments&) = nullptr;

    config::Syntax syntax() const {
        config::Syntax all{name,          options + passed_on, operands,
                           takes_command, usages.front(),      may_take_command};
        all.passes_options_on = !passed_on.empty();
        return all;
    }
};

// Options that several commands take

inline constexpr Option json_option{"--json", "", "Print JSON"};
inline constexpr Option no_wait_option{"--no-wait", "",
                                       "Give the command, and don't wait for its outcome"};
inline constexpr Option timeout_option{"--timeout", "TIME",
                                       "How long to wait for the outcome [150s]"};

inline bool wants_json(const Arguments& arguments) {
    return arguments.has(json_option.flag);
}

inline Duration timeout_of(const Arguments& arguments) {
    return reading("--timeout",
                   [&] { return parse_duration(arguments.last("--timeout").value_or("150s")); });
}

/// The files that `--config` names, or the like, as clean paths.
inline Strings paths_of(const Arguments& arguments, std::string_view flag = config_option.flag) {
    Strings paths = arguments.all(flag);
    for (auto& one : paths) {
        one = path::resolve(io::working_folder(), one);
    }
    return paths;
}

/// Unknown if there is no `--era`.
mcp::Era era_of(const Arguments& arguments);

// A server that is given by its command

/// The one that the options and the command describe, run from here.
config::Definition read_definition(const Arguments& arguments);
/// The server options that count for one that runs only for a request or a probe.
Options one_off_options();
/// Such a server; nothing if there is no command.
std::optional<config::Definition> read_one_off(const Arguments& arguments);

/// Stores our own refusal of a client's `run` or `connect`, which that client drops as it would a
/// server that failed. For any other command it does nothing.
void record_refusal(std::string_view command, const Arguments& arguments, Failure why);

// The commands

/// The hidden `__complete LINE [END]`, behind the shells' completions. Its first line is "files",
/// "programs" or "words"; each further one is a word, a tab and a description. Bash replaces only
/// the END of the line and quotes nothing, so with END each is what to type in its place.
std::string complete(std::span<const Command> commands, const Strings& words);

Command run_command();
Command connect_command();
Command serve_command();
Command rpc_command();
Command status_command();
Command start_command();
Command stop_command();
Command sleep_command();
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
Command uninstall_command();
Command trace_command();
Command metrics_command();
Command usage_command();
Command check_command();
Command adopt_command();
Command doctor_command();

}  // namespace mcpvisor::cli
