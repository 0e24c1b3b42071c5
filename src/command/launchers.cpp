#include <algorithm>
#include <utility>

#include "follow.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/command/project_files.hpp"

namespace mcpvisor::command {
namespace {

/// The folder of a Go package that is given by its path on disk or within the current module.
std::string go_package_folder(const std::string& package, const Command& command) {
    if (package.starts_with('.') || path::is_absolute(package)) {
        return command.locate(package);
    }
    const auto root = command.files.nearest_with("go.mod", command.cwd);
    const auto module = root.empty() ? "" : go_module(root, command.files);
    if (module.empty() || contains(package, "@") || !path::is_within(package, module)) {
        return {};
    }
    return command.files.locate(root, path::relative(package, module));
}

/// The watcher runs the shell's `line`, if there is one, followed by `arguments`.
Target behind_watcher(const Command& command, const std::string& line, Words arguments) {
    auto inside = command;
    inside.provided = true;
    auto target = follow_shell_line(inside, line, arguments);
    const auto tokens = lex_shell(line).tokens;
    auto plain = texts_of(tokens);
    plain.insert(plain.end(), arguments.begin(), arguments.end());
    if (std::ranges::any_of(tokens, &Token::is_operator)) {
        plain = {"sh", "-c", line};
    }
    const std::string name(path::name(command.words[0]));
    const bool has_verb = name == "cargo" || name == "dotnet";
    target.warnings.push_back({Warning::Kind::watcher, has_verb ? name + " watch" : name, plain});
    return target;
}

}  // namespace

Target follow_shell_line(const Command& command, std::string_view line, Words arguments) {
    auto last = command.then({});
    Strings words;
    const auto finish = [&] {
        const auto start = std::ranges::find_if(
            words, [](const std::string& word) { return word != "exec" && !contains(word, "="); });
        if (words.size() == 2 && words.front() == "cd") {
            last.cwd = last.locate(words.back());
            last.doubtful |= words.back().find_first_of("$`~") != std::string::npos;
        } else if (start != words.end() && *start != "tee") {
            last.is_wrapped |= !last.words.empty();
            last.words.assign(start, words.end());
        }
        words.clear();
    };
    bool is_redirection = false;
    for (const auto& token : lex_shell(line).tokens) {
        const bool redirects =
            token.is_operator && token.text.find_first_of("<>") != std::string::npos;
        if (token.is_operator && !redirects) {
            finish();
        } else if (!std::exchange(is_redirection, redirects) && !redirects) {
            words.push_back(token.text);
        }
    }
    words.insert(words.end(), arguments.begin(), arguments.end());
    finish();
    return follow(last);
}

Target follow_script(const Command& command, const Options& options) {
    return script_named(options.operand(), command, options.arguments());
}

Target follow_wrapped(const Command& command, const Options& options) {
    if (options.doubtful) {
        return {.inner = guess_wrapped(command)};
    }
    auto inner = command.then(options.operands);
    inner.provided = true;
    return follow(inner);
}

/// `timeout 5 COMMAND`, `mise exec node@22 go@1 -- COMMAND`, `sops exec-env FILE 'LINE'`
Target follow_past_operand(const Command& command, const Options& options) {
    const auto start = std::ranges::find_if(options.operands, [](const std::string& word) {
        return word == "--" || find_tool(word) != nullptr;
    });
    const bool is_past_dashes = *(options.operands.data() - 1) == "--";
    auto rest = options;
    if (start != options.operands.end() && *start == "--" && !is_past_dashes) {
        rest.operands = {start + 1, options.operands.end()};
    } else if (start != options.operands.begin() && !is_past_dashes) {
        rest.operands = options.arguments();
    }
    const bool is_line = rest.operands.size() == 1 && contains(rest.operand(), " ");
    auto inside = command;
    inside.provided = true;
    return is_line ? follow_shell_line(inside, rest.operand()) : follow_wrapped(command, rest);
}

Target follow_env(const Command& command, const Options& options) {
    auto inner = command.then(options.operands);
    if (options.has({"-i --ignore-environment"})) {
        inner.environment.clear();
    }
    auto& words = inner.words;
    auto word = words.begin();
    for (; word != words.end() && contains(*word, "="); ++word) {
        const auto equals = word->find('=');
        inner.environment[word->substr(0, equals)] = word->substr(equals + 1);
    }
    words.erase(words.begin(), word);
    return follow(inner);
}

Target follow_shell(const Command& command, const Options& options) {
    const auto word = options.operand();
    auto shell = command;
    // Its profile may extend `PATH`.
    shell.provided = command.provided || options.has({"-l --login -i"});
    if (options.has({"-c"})) {
        return follow_shell_line(shell, word);
    }
    // A shell looks for a bare name on `PATH` too.
    shell.doubtful = command.doubtful ||
                     (!path::has_folder(word) && !command.files.is_file(command.locate(word)) &&
                      find_program(command.files.disk(), word, command.cwd, command.environment));
    return follow_script(shell, options);
}

Target follow_conda(const Command& command, const Options& options) {
    auto target = follow_wrapped(command, options);
    if (!options.has({"-s --no-capture-output --live-stream"})) {
        target.warnings.push_back({Warning::Kind::no_stdin, "conda run"});
    }
    return target;
}

Target follow_container(const Command& command, const Options& options) {
    const bool is_compose = options.has({"compose"}) || command.words[0].ends_with("compose");
    if (command.doubtful || is_compose || !options.has({"run"})) {
        return {};
    }
    constexpr char registry_end = '/';  // a colon before it is a port's
    const auto image = options.operand();
    return {.package = image.substr(0, image.find_first_of(":@", image.rfind(registry_end) + 1))};
}

Target follow_task(const Command& command, const Options& /*options*/) {
    Target task{.root = command.files.is_shared(command.cwd) ? "" : command.cwd, .is_task = true};
    for (const auto name :
         split("Makefile makefile GNUmakefile justfile Justfile mise.toml", " ")) {
        if (const auto file = command.locate(name); command.files.is_file(file)) {
            task.side_files.push_back(file);
        }
    }
    return task;
}

// Go and Cargo compile a whole project as they start, so its root matters more than any one file.
Target follow_go(const Command& command, const Options& options) {
    if (options.operands.empty()) {
        return {};
    }
    const auto& word = options.operands[0];
    Target target;
    if (word.ends_with(".go")) {
        target = script_named(word, command);
    } else if (const auto folder = go_package_folder(word, command);
               !folder.empty() && command.files.is_folder(folder)) {
        target = {.root = folder, .language = &languages::go};
    } else if (!command.doubtful) {
        return {.package = word.substr(0, word.find('@'))};
    }
    if (const auto module = command.files.nearest_with("go.mod", target.root); !module.empty()) {
        target.root = module;
    }
    return target;
}

Target follow_cargo(const Command& command, const Options& options) {
    const auto start = command.locate(options.value({"--manifest-path"}));
    return {.root = command.files.nearest_with("Cargo.toml", start), .language = &languages::rust};
}

/// `java -jar FILE`, `java -cp PATH CLASS`, `java FILE.java`
Target follow_java(const Command& command, const Options& options) {
    const auto& files = command.files;
    if (options.has({"-jar"}) || language_of(options.operand()) == &languages::java) {
        return follow_script(command, options);
    }
    auto list = options.value({"-cp -classpath --class-path"});
    list = list.empty() ? variable(command.environment, "CLASSPATH") : list;
    auto main = options.operand();
    std::ranges::replace(main, '.', path::separator);
    Target target{.language = &languages::jvm};
    for (const auto item : path::split_list(list.empty() ? std::string_view(".") : list)) {
        const auto place = command.locate(item);
        if (files.is_installed(place) || files.is_shared(place)) {
            continue;
        }
        target.load_path.push_back(place);
        const auto file = place.ends_with(".jar") ? place : path::join(place, main + ".class");
        if (!target.entry.ends_with(".class") && files.is_file(file) &&
            (target.entry.empty() || file != place)) {
            target.entry = file;
            target.root = file == place ? path::parent(place) : place;
        }
    }
    return target.entry.empty() ? Target{} : target;
}

/// A program that restarts the server itself. What it runs is also the command to use instead.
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
