#include <algorithm>
#include <chrono>

#include "hook.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/config/entry.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/config/plugins.hpp"
#include "mcpvisor/config/target.hpp"
#include "mcpvisor/config/wrapper.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/self.hpp"
#include "own_program.hpp"

// What the hook's script is told to do with a command that may be a server.
namespace mcpvisor::adopt {
namespace {

using config::Field;

/// A client speaks at once, unless the machine is overloaded.
constexpr Duration patience_with_client = 2s;

/// The words of a line that is nothing but one command, as Claude Code spells a server's.
Strings plain_command(const std::string& line) {
    const auto [tokens, open_quote] = command::lex_shell(line);
    const bool is_plain = !tokens.empty() && open_quote == '\0' &&
                          std::ranges::none_of(tokens, &command::Token::is_operator);
    return is_plain ? command::texts_of(tokens) : Strings{};
}

bool is_json_rpc(std::string_view opening) {
    const auto line = opening.substr(0, opening.find('\n'));
    return line.starts_with('{') && contains(line, R"("jsonrpc")") &&
           !contains(line, R"("hook_event_name")");
}

/// Whether the entry may be what launched this. A word with a variable may have become anything.
bool may_have_launched(const Field& entry, const config::Definition& server) {
    const auto fits = [](const Field& written, std::string_view actual) {
        return written.raw_text() == actual || contains(written.raw_text(), "${");
    };
    const auto is_in_force = [&](const Field& given) {
        return fits(given, variable(server.inherited, given.name()));
    };
    return entry["command"] && fits(entry["command"], server.command) &&
           std::ranges::equal(entry["args"].children(), server.args, fits) &&
           std::ranges::all_of(entry["env"].children(), is_in_force);
}

/// Claude Code doesn't say which server it launches, so its files are searched.
std::string name_of_server(const config::Definition& server) {
    const Disk& disk = io::real_disk();
    std::string name;
    const auto is_among = [&](const std::vector<Field>& entries) {
        const auto found = std::ranges::find_if(
            entries, [&](const Field& entry) { return may_have_launched(entry, server); });
        name = found == entries.end() ? "" : found->name();
        return !trim(name).empty();
    };
    const auto is_in = [&](const document::Document& file) {
        return is_among(config::plugin_entries(file));
    };
    if (const std::string plugin(variable(server.inherited, "CLAUDE_PLUGIN_ROOT"));
        path::is_absolute(plugin) &&
        std::ranges::any_of(config::read_claude_plugin(path::clean(plugin), disk), is_in)) {
        return name;
    }
    for (auto folder = server.cwd; !path::is_root(folder); folder = path::parent(folder)) {
        if (is_in(config::read_or_empty(path::join(folder, ".mcp.json"), disk))) {
            return name;
        }
    }
    const auto users = config::read_or_empty(
        config::locate(config::claude_home, server.inherited, ".claude.json"), disk);
    const auto is_in_project = [&](const Field& project) {
        return path::is_within(server.cwd, project.name()) &&
               is_among(project["mcpServers"].children());
    };
    return std::ranges::any_of(Field(users)["projects"].children(), is_in_project) ||
                   is_among(Field(users)["mcpServers"].children())
               ? name
               : config::infer_name(server, disk);
}

/// Empty if it is to run as it is.
Strings prefix_for(const Strings& words, const std::string& script,
                   const config::Context& context) {
    const Disk& disk = io::real_disk();
    const config::Definition server{.name = {},
                                    .command = words.front(),
                                    .args = {words.begin() + 1, words.end()},
                                    .cwd = context.workspace,
                                    .inherited = context.environment};
    const auto hook = HookOptions::load(script);
    if (!hook || config::runs_mcpvisor(words, {disk, server.cwd, server.inherited}) ||
        config::elsewhere_by_program(server, disk)) {
        return {};
    }
    const auto name = name_of_server(server);
    const auto options = hook->of(name);
    if (!options) {
        return {};
    }
    Strings prefix{own_file(), "run", "--name=" + name};
    prefix.insert(prefix.end(), options->begin(), options->end());
    prefix.emplace_back("--");
    // They may be a later release's.
    const auto arguments = config::read_arguments(config::run_syntax(), prefix, 2);
    config::settings_given(arguments);
    return arguments.misuse ? Strings{} : prefix;
}

}  // namespace

std::string answer_hook(const std::string& script, const std::string& line,
                        const config::Context& context) {
    const auto words = plain_command(line);
    if (words.empty()) {
        return "other";
    }
    const auto opening =
        platform::peek_input(std::chrono::steady_clock::now() + patience_with_client);
    if (!opening || !is_json_rpc(*opening)) {
        return opening ? "other" : "unknown";
    }
    std::string answer = "exec";
    for (const auto& word : prefix_for(words, script, context)) {
        answer += " " + command::quote(word);
    }
    return answer;
}

}  // namespace mcpvisor::adopt
