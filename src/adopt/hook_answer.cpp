#include <algorithm>
#include <chrono>

#include "hook.hpp"
#include "launch_match.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/config/entry.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/config/plugins.hpp"
#include "mcpvisor/config/target.hpp"
#include "mcpvisor/config/wrapper.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/platform/self.hpp"
#include "own_program.hpp"

// What the hook's script is told to do with a command that may be a server.
namespace mcpvisor::adopt {
namespace {

/// A client speaks at once, unless the machine is overloaded.
constexpr Duration patience_with_client = 2s;

/// The words of a line that is nothing but one command, as Claude Code spells a server's.
Strings plain_command(const std::string& line) {
    const auto [tokens, open_quote] = command::lex_shell(line);
    const bool is_plain = !tokens.empty() && open_quote == '\0' &&
                          std::ranges::none_of(tokens, &command::Token::is_operator) &&
                          !contains(path::first_step(tokens.front().spelling), "=");
    return is_plain ? command::texts_of(tokens) : Strings{};
}

bool is_json_rpc(std::string_view opening) {
    const auto line = opening.substr(0, opening.find('\n'));
    return line.starts_with('{') && contains(line, R"("jsonrpc")") &&
           !contains(line, R"("hook_event_name")");
}

/// The parts of ~/.claude.json that have this folder's servers. The file may have megabytes of
/// history, which the scanner passes over far sooner than a parser.
std::vector<document::Document> read_users_servers(const config::Definition& server) {
    const auto file = config::locate(config::claude_home, server.inherited, ".claude.json");
    const auto text = io::read_file(file, 256 * mib).value_or("");
    std::vector<document::Document> parts;
    const auto take = [&](std::string_view servers) {
        parts.push_back(document::parse_or_empty(file, json::object({{"mcpServers", servers}})));
    };
    std::string_view users;
    json::each_member(text, [&](std::string_view key, std::string_view value) {
        users = key == "mcpServers" ? value : users;
        json::each_member(key == "projects" ? value : "{}",
                          [&](std::string_view folder, std::string_view project) {
                              if (path::is_within(server.cwd, folder)) {
                                  take(json::member(project, "mcpServers"));
                              }
                          });
    });
    take(users);
    return parts;
}

/// Claude Code doesn't say which server it launches, so its files are searched.
std::string name_of_server(const config::Definition& server, const config::Context& context) {
    const Disk& disk = io::real_disk();
    std::vector<document::Document> files;
    if (const auto plugin = variable(server.inherited, "CLAUDE_PLUGIN_ROOT");
        path::is_absolute(plugin)) {
        files = config::read_claude_plugin(path::clean(plugin), context, disk);
    }
    if (auto name = entry_that_launched(server, files); !name.empty()) {
        return name;
    }
    files = read_users_servers(server);
    for (auto folder = server.cwd; !path::is_root(folder); folder = path::parent(folder)) {
        files.insert(files.end() - 1, config::read_or_empty(path::join(folder, ".mcp.json"), disk));
    }
    const auto name = entry_that_launched(server, files);
    return name.empty() ? config::infer_name(server, disk) : name;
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
    const auto hook = HookRecord::load(script);
    if (!hook || config::runs_mcpvisor(words, {disk, server.cwd, server.inherited}) ||
        config::elsewhere_by_program(server, disk)) {
        return {};
    }
    const auto name = name_of_server(server, context);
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
