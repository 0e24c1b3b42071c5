#include "mcpvisor/command/hand_over.hpp"

#include <algorithm>

#include "follow.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/command/project_files.hpp"
#include "mcpvisor/command/tool.hpp"

namespace mcpvisor::command {
namespace {

/// Earlier ones run scripts from files that they then delete, or as another user than ours.
constexpr std::string_view oldest_npm = "9.1";
constexpr std::string_view shell_key = "script-shell";

/// What the command line or a script's `#!` line would run for `name`, through every link.
std::string real_program(const std::string& name, const Command& command) {
    const auto found = find_program(command.files.disk(), name, command.cwd, command.environment);
    return found ? command.files.locate(command.cwd, *found) : "";
}

/// Where npm and Node are installed.
struct Installation {
    std::string npm;  ///< its package's folder
    std::string node;
};

/// Nothing unless the program is npm's own, and is run by Node itself. A shim of either name may
/// confine what it starts, or hide our shell from it.
std::optional<Installation> find_installation(const Command& command) {
    const auto& files = command.files;
    const auto script = real_program(command.words.front(), command);
    const std::string npm(path::parent(path::parent(script)));
    const auto manifest = [&](auto key) { return manifest_text(npm, "package.json", key, files); };
    if (!WordList{"npx-cli.js npm-cli.js"}.has(path::name(script)) || manifest("name") != "npm" ||
        is_older_version(manifest("version"), oldest_npm)) {
        return std::nullopt;
    }
    const auto start = files.read(script, kib);
    const auto interpreter = split(std::string_view(start).substr(0, start.find('\n')), "#! ");
    const auto node =
        interpreter.empty() ? "" : real_program(std::string(interpreter.back()), command);
    const bool is_node = path::name(node).starts_with("node") && files.read(node, 2) != "#!";
    return is_node ? std::optional(Installation{npm, node}) : std::nullopt;
}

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

/// The value of `key` in an .npmrc: empty if it has none, and nothing if it isn't plain.
std::optional<std::string> setting_in(const std::string& file, std::string_view key,
                                      const Command& command) {
    std::string value;
    const auto text = command.files.read(file, largest_manifest);
    for (const auto line : split(text, "\r\n")) {
        const auto words = split(line, " \t=");
        if (words.empty() || split(words[0], "\"'[") != std::vector{key}) {
            continue;
        }
        if (words.size() != 2 || words[0] != key) {
            return std::nullopt;
        }
        value = words[1];
    }
    for (const std::string_view home : {"~/", "${HOME}/"}) {
        if (key != shell_key && value.starts_with(home)) {
            value = path::join(variable(command.environment, "HOME"), value.substr(home.size()));
        }
    }
    return value.find_first_of("$~\"'#;\\") == std::string::npos ? std::optional(value)
                                                                 : std::nullopt;
}

/// The further .npmrc files that these lead npm to. Nothing if that isn't plain.
std::optional<Strings> files_named_in(const Strings& known, const Command& command) {
    Strings named;
    for (const auto& file : known) {
        for (const std::string_view key : {"prefix", "globalconfig", "userconfig"}) {
            const auto value = setting_in(file, key, command);
            if (!value) {
                return std::nullopt;
            }
            if (!value->empty()) {
                named.push_back(path::resolve(
                    command.cwd, key == "prefix" ? path::join(*value, "etc/npmrc") : *value));
            }
        }
    }
    return named;
}

/// What our own setting would hide. Nothing if there is any doubt of it.
std::optional<std::string> users_shell(const Command& command, const Installation& installation) {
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
    Strings others{path::join(installation.npm, "npmrc")};  // which npm may or may not read
    for (auto folder = command.cwd; !path::is_root(folder) && !folder.empty();) {
        folder = std::string(path::parent(folder));
        others.push_back(path::join(folder, ".npmrc"));
    }
    for (const auto& prefix :
         {files.locate(installation.node, "../.."), std::string(path::root(installation.node)),
          std::string(variable(environment, "PREFIX")),
          std::string(variable(environment, "npm_config_prefix")),
          std::string(variable(environment, "NPM_CONFIG_PREFIX"))}) {
        others.push_back(path::join(prefix, "etc/npmrc"));
    }
    auto known = others;
    known.insert(known.end(), {users, own});
    const auto named = files_named_in(known, command);
    if (!named) {
        return std::nullopt;
    }
    others.insert(others.end(), named->begin(), named->end());
    const bool is_project = files.is_file(path::join(command.cwd, "package.json"));
    if (!is_project) {
        others.push_back(own);
    }
    const auto has_setting = [&](const std::string& file) {
        return file != users && setting_in(file, shell_key, command) != "";
    };
    if (std::ranges::any_of(others, has_setting)) {
        return std::nullopt;
    }
    const auto projects = is_project ? setting_in(own, shell_key, command) : "";
    return projects == "" ? setting_in(users, shell_key, command) : projects;
}

}  // namespace

std::optional<HandOver> plan_hand_over(const Command& command) {
    auto event = last_event(command);
    const auto installation = event.empty() ? std::nullopt : find_installation(command);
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
