#include "mcpvisor/command/hand_over.hpp"

#include <algorithm>

#include "follow.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/command/project_files.hpp"
#include "mcpvisor/command/tool.hpp"
#include "npm.hpp"

namespace mcpvisor::command {
namespace {

/// The event of the last thing that npm runs, if that is the server. Otherwise empty.
std::string last_event(const Command& command) {
    const auto program = path::name(command.words.front());
    const auto invocation = read_invocation(command.words);
    if ((program != "npx" && program != "npm") || !invocation) {
        return {};
    }
    const Options& options = invocation->options;
    // Unlike npx, npm takes its own flags after the name too.
    const auto later =
        program == "npm" ? options.after_operand(invocation->tool->syntax) : Options{};
    const auto is_plain = [](const Options& some) {
        return !some.doubtful && !some.has({"-c --call -w --workspace -C --prefix"});
    };
    if (!is_plain(options) || !is_plain(later)) {
        return {};
    }
    if (invocation->tool->follow == follow_node_package) {
        return options.operands.empty() ? "" : "npx";
    }
    const auto name = options.has({"start"}) ? "start" : options.operand();
    const auto manifest = read_manifest(command.files.any_with("package.json", command.cwd),
                                        "package.json", command.files);
    const auto scripts = document::Field(manifest)["scripts"];
    return scripts[name] && !scripts["post" + name] ? name : "";
}

/// What our own setting would hide. Nothing if there is any doubt of it.
std::optional<std::string> users_shell(const Command& command,
                                       const NpmInstallation& installation) {
    const auto& environment = command.environment;
    for (const auto& [name, value] : environment) {
        if (name != HandOver::shell_variable &&
            WordList{"npm_config_script_shell npm_config_script-shell npm_config_userconfig "
                     "npm_config_globalconfig npm_config_workspace*"}
                .has(lowercase(name))) {
            return std::nullopt;
        }
    }
    if (const auto given = variable(environment, HandOver::shell_variable); !given.empty()) {
        return std::string(given);
    }
    const auto& files = command.files;
    const auto users = path::join(variable(environment, "HOME"), ".npmrc");
    const auto own = path::join(command.cwd, ".npmrc");
    const auto all = npmrc_files(command, installation);
    const bool is_project = files.is_file(path::join(command.cwd, "package.json"));
    const auto has_setting = [&](const std::string& file) {
        return file != users && (file != own || !is_project) &&
               setting_in(file, shell_key, command) != "";
    };
    if (!all || std::ranges::any_of(*all, has_setting)) {
        return std::nullopt;
    }
    const auto projects = is_project ? setting_in(own, shell_key, command) : "";
    return projects == "" ? setting_in(users, shell_key, command) : projects;
}

}  // namespace

std::optional<HandOver> plan_hand_over(const Command& command) {
    auto event = last_event(command);
    const auto installation = event.empty() ? std::nullopt : find_npm(command);
    const auto shell = installation ? users_shell(command, *installation) : std::nullopt;
    return shell ? std::optional(HandOver{std::move(event), *shell}) : std::nullopt;
}

std::optional<std::string> script_in(const Strings& arguments, std::string_view expected) {
    const bool is_known = arguments.size() == 2 && arguments[0] == "-c" && !expected.empty() &&
                          arguments[1].starts_with(expected);
    return is_known ? std::optional(arguments[1]) : std::nullopt;
}

std::string with_exec(const std::string& script) {
    const auto [tokens, open_quote] = lex_shell(script);
    const bool is_simple = !tokens.empty() && !contains(tokens.front().text, "=") &&
                           !WordList{"exec cd . command eval time !"}.has(tokens.front().text) &&
                           std::ranges::none_of(tokens, &Token::is_operator);
    return is_simple ? "exec " + script : script;
}

}  // namespace mcpvisor::command
