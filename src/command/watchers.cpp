#include <algorithm>

#include "follow.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/command/manifest.hpp"

// Programs that restart the server themselves. What they run is also the command to use instead.
namespace mcpvisor::command {
namespace {

/// The watcher runs the shell's `line`, if there is one, followed by `arguments`.
Target behind_watcher(const Command& command, const std::string& line, Words arguments) {
    auto inside = command;
    inside.provided = true;
    auto target = follow_shell_script(inside, line + R"( "$@")", arguments);
    Strings plain;
    std::ranges::transform(lex_shell(line).tokens, std::back_inserter(plain), &Token::text);
    plain.insert(plain.end(), arguments.begin(), arguments.end());
    if (std::ranges::any_of(lex_shell(line).tokens, &Token::is_operator)) {
        plain = {"sh", "-c", line};
    }
    const std::string name(path::name(command.words[0]));
    const bool has_verb = name == "cargo" || name == "dotnet";
    target.warnings.push_back({Warning::Kind::watcher, has_verb ? name + " watch" : name, plain});
    return target;
}

}  // namespace

Target follow_watcher(const Command& command, const Options& options) {
    const auto name = path::name(command.words[0]);
    const auto operand = options.operand();
    if (name == "node-dev" || name == "ts-node-dev" || name == "tsnd") {
        return behind_watcher(command, name == "node-dev" ? "node" : "ts-node", options.operands);
    }
    if (name == "air" || name == "dotnet") {
        return behind_watcher(command, name == "air" ? "go run ." : "dotnet run", {});
    }
    if (name == "cargo" && options.has({"-x --exec"})) {
        return behind_watcher(command, "cargo " + options.value({"-x --exec"}), {});
    }
    if (name == "tsc-watch") {
        return options.has({"--onSuccess"})
                   ? behind_watcher(command, "tsc && " + options.value({"--onSuccess"}), {})
                   : Target{};
    }
    if (name == "watchfiles" && !contains(operand, " ") && !path::has_folder(operand) &&
        language_of(operand) == nullptr) {
        const auto module = operand.substr(0, operand.rfind('.'));  // of a function
        return behind_watcher(command, "python -m", Strings{module});
    }
    // The operands of watchfiles after its line are paths to watch.
    const bool is_line = name == "watchfiles" || contains(operand, " ");
    return is_line ? behind_watcher(command, operand, {})
                   : behind_watcher(command, "", options.operands);
}

Target follow_nodemon(const Command& command, const Options& options) {
    // It takes its own options after the script too.
    const auto script = options.operand();
    const auto later = options.after_operand(find_tool("nodemon")->syntax);
    auto line = (later.has({"-x --exec"}) ? later : options).value({"-x --exec"});
    for (const auto& configured :
         {manifest_text(command.cwd,
                        options.has({"--config"}) ? options.value({"--config"}) : "nodemon.json",
                        "exec", command.files),
          manifest_text(command.cwd, "package.json", "nodemonConfig.exec", command.files)}) {
        line = line.empty() ? configured : line;
    }
    Strings arguments(later.operands.begin(), later.operands.end());
    if (!script.empty() || line.empty()) {
        arguments.insert(arguments.begin(), script.empty() ? "." : script);
    }
    if (line.empty()) {
        line = script.ends_with(".ts") ? "ts-node" : "node";
        line = script.ends_with(".py") ? "python" : line;
    }
    return behind_watcher(command, line, arguments);
}

}  // namespace mcpvisor::command
