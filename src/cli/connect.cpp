#include "mcpvisor/app/connect.hpp"

#include <fmt/core.h>

#include "mcpvisor/control/protocol.hpp"
#include "mcpvisor/io/environment.hpp"
#include "server_options.hpp"
#include "supervisor_options.hpp"

namespace mcpvisor::cli {
namespace {

void check_usage(const Arguments& arguments) {
    const auto misuse = [](std::string_view text) {
        return Error(std::string(text), ExitStatus::usage);
    };
    if (arguments.command.has_value() == !arguments.operands.empty()) {
        throw misuse(
            "give either a server's name, or -- and its command; see mcpvisor connect --help");
    }
    if (arguments.command && arguments.has(config_option.flag)) {
        throw misuse("-c goes with a server's name, not with a command");
    }
    for (const Option& option : server_options()) {
        if (!arguments.command && arguments.has(option.flag)) {
            throw misuse(
                fmt::format("{} goes with a command; for a named server, set it in the config file",
                            option.flag));
        }
    }
}

/// The settings go as they were typed, and the daemon reads them by the same table. One that
/// changes nothing stays here if an older daemon would refuse it.
std::string settings_of(const Arguments& arguments, const config::Settings& chosen) {
    std::string settings = json::object({{"watch", arguments.has("--no-watch") ? "[]" : ""}});
    for (const config::Key& key : config::keys()) {
        if (arguments.has(key.flag) && (key.is_set == nullptr || key.is_set(chosen))) {
            settings =
                json::with(settings, {key.name}, control::json_of(values_of(key, arguments)));
        }
    }
    return settings;
}

ExitStatus connect(const Arguments& arguments) {
    check_usage(arguments);
    const auto given = arguments.command
                           ? std::optional(read_definition(arguments, io::own_environment()))
                           : std::nullopt;
    return app::connect({given ? given->name : arguments.operands.front(), config_files(arguments),
                         given, given ? settings_of(arguments, given->settings) : ""},
                        least_shown(arguments));
}

}  // namespace

Command connect_command() {
    return {
        .name = "connect",
        .summary = "Like run, but the server lives in the daemon and is shared",
        .usages = {"[OPTIONS] -- COMMAND [ARGUMENT]...", "NAME [-c FILE]..."},
        .options = Options{config_option} + server_options() + verbosity_options(),
        .examples = {{"Every window in this folder gets the same process",
                      "mcpvisor connect -- npx -y @modelcontextprotocol/server-everything"},
                     {"A server from a project's config", "mcpvisor connect weather -c .mcp.json"}},
        .operands = {0, 1},
        .takes_command = true,
        .run = connect};
}

}  // namespace mcpvisor::cli
