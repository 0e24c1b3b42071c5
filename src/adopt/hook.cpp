#include "hook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/config/reader.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "options.hpp"

namespace mcpvisor::adopt {
namespace {

// Where there is bash, it reads the script: dash would drop a server's variables that have such
// names as API-KEY. With -p, it takes no start-up file or option from its environment.
constexpr std::string_view script_text = R"script(#!{interpreter}
# Claude Code runs every command through this script, as its {variable}.
# Don't delete it: run `mcpvisor adopt --undo --hook claude-code`. It works without mcpvisor.
mcpvisor_says=other
if [ -z "${{CLAUDE_CODE_CHILD_SESSION-}}" ]; then
    mcpvisor_says=$({program} {command} "$0" "$1" 2>/dev/null) || mcpvisor_says=
fi
case $mcpvisor_says:$1 in
exec*) # a server
    eval "$mcpvisor_says $1" ;;
*'pwd -P >|'*) # the Bash tool
    exec "$SHELL" -c "$1" ;;
other:*) # a hook, or the status line
    exec /bin/sh -c "$1" ;;
*) # It may be a server, so no shell must stay in front of it.
    exec {fallback} -c "$1" ;;
esac
)script";
constexpr std::string_view bash = "/bin/bash -p";
constexpr std::string_view bash_without_profile = "/bin/bash --norc -p";
constexpr std::string_view plain_shell = "/bin/sh";

Strings words_in(const config::Field& list) {
    Strings words;
    std::ranges::transform(list.children(), std::back_inserter(words), &config::Field::raw_text);
    return words;
}

}  // namespace

std::string hook_script(const std::string& program, bool has_bash) {
    return fmt::format(script_text, fmt::arg("interpreter", has_bash ? bash : plain_shell),
                       fmt::arg("variable", prefix_variable),
                       fmt::arg("program", command::quote(program)),
                       fmt::arg("command", hook_command),
                       fmt::arg("fallback", has_bash ? bash_without_profile : plain_shell));
}

std::optional<HookOptions> HookOptions::load(const std::string& script) {
    const auto document = config::read_or_empty(file_of(script), io::real_disk());
    const config::Field root(document);
    if (root["version"].raw_text() != "1") {
        return std::nullopt;
    }
    HookOptions loaded{.options = words_in(root["options"]), .made = words_in(root["made"])};
    for (const auto& server : root["servers"].children()) {
        loaded.servers[server.name()] = server ? std::optional(words_in(server)) : std::nullopt;
    }
    return loaded;
}

std::optional<HookOptions> HookOptions::in_force(const config::Context& context) {
    const Disk& disk = io::real_disk();
    std::string script;
    for (const auto& file :
         config::claude_settings_files(context.workspace, context.environment, disk)) {
        const auto settings = config::read_or_empty(file, disk);
        if (const auto prefix = config::Field(settings)["env"][prefix_variable]) {
            script = prefix.raw_text();
        }
    }
    return path::ends_with(script, end_of_hooks_path) ? load(script) : std::nullopt;
}

std::string HookOptions::serialize() const {
    auto own = json::Value::object();
    for (const auto& [name, words] : servers) {
        own[name] = words ? json::Value(*words) : json::Value();
    }
    return json::write({{"version", 1}, {"options", options}, {"servers", own}, {"made", made}}) +
           '\n';
}

std::optional<Strings> HookOptions::of(const std::string& server) const {
    const auto found = servers.find(server);
    return found == servers.end() ? options : found->second;
}

void HookOptions::change(const Choices& choices) {
    for (const auto& name : choices.only) {
        servers[name] =
            choices.undo ? std::nullopt
                         : std::optional(with_changes(of(name).value_or(options), choices.options));
    }
    if (choices.only.empty()) {
        options = with_changes(options, choices.options);
        for (auto& [name, words] : servers) {
            words = words ? std::optional(with_changes(*words, choices.options)) : std::nullopt;
        }
    }
    std::erase_if(servers, [&](const auto& server) { return server.second == options; });
}

}  // namespace mcpvisor::adopt
