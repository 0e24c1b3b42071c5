#include <algorithm>
#include <array>

#include "follow.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/project_files.hpp"

// Commands that a project keeps under names: package scripts, tasks and recipes.
namespace mcpvisor::command {
namespace {

struct TaskFile {
    WordList programs;
    WordList files;
    std::string_view table;
};

constexpr std::array task_files{
    TaskFile{{"deno"}, {"deno.json deno.jsonc"}, "tasks"},
    TaskFile{{"npm pnpm yarn yarnpkg bun deno node"}, {"package.json"}, "scripts"},
    TaskFile{{"composer"}, {"composer.json"}, "scripts"},
    TaskFile{{"pdm"}, {"pyproject.toml"}, "tool.pdm.scripts"},
    TaskFile{{"rye"}, {"pyproject.toml"}, "tool.rye.scripts"},
    TaskFile{{"poe"}, {"pyproject.toml"}, "tool.poe.tasks"},
    TaskFile{{"hatch"},
             {"hatch.toml pyproject.toml"},
             "envs.default.scripts tool.hatch.envs.default.scripts"},
    TaskFile{{"pixi"}, {"pixi.toml pyproject.toml"}, "tasks tool.pixi.tasks"},
    TaskFile{{"pipenv"}, {"Pipfile"}, "scripts"},
    TaskFile{{"mise"}, {"mise.toml .mise.toml"}, "tasks"},
};

/// A task is a line, a list of lines, or a table with one of these or with `cmd`, a list of words.
std::string script_of(const document::Field& task) {
    const auto body = task.first_of("cmd command shell run");
    return join(texts_of(body ? body : task), task["cmd"] ? " " : "\n");
}

Target follow_defined(Command command, const document::Field& tasks, const std::string& name,
                      Words arguments) {
    const auto task = tasks[name];
    auto& environment = command.environment;
    environment["PATH"] = path::join_list(
        {path::join(command.cwd, "node_modules/.bin"), std::string(search_path(environment))});
    command.cwd = command.locate(task.first_of("cwd dir working_dir").raw_text());
    command.provided = true;
    if (const auto call = task["call"].raw_text(); !call.empty()) {
        return module_named(call.substr(0, call.find(':')), command);
    }
    // The names of the tasks that run first tell whether one is a build.
    const auto before = script_of(tasks["pre" + name]) + "\n" +
                        join(texts_of(task.first_of("depends depends-on dependencies deps")), "\n");
    const auto script = "(\n" + before + "\n)\n" + std::string(trim(script_of(task))) + R"( "$@")";
    return follow_shell_script(command, script, arguments);
}

/// With the value of each `$(NAME)` or `{{NAME}}` that the file plainly sets.
std::string with_variables(std::string script, std::string_view file) {
    for (const auto line : split(file, "\r\n")) {
        const auto sign = line.find('=');
        const auto name = split(line.substr(0, sign), " :?");
        if (sign == std::string_view::npos || line.starts_with('\t') || name.size() != 1) {
            continue;
        }
        const auto value = trim(line.substr(sign + 1));
        for (const auto& use :
             {"$(" + std::string(name[0]) + ")", "{{" + std::string(name[0]) + "}}"}) {
            if (const auto at = script.find(use); at != std::string::npos) {
                script.replace(at, use.size(), value);
            }
        }
    }
    return script;
}

/// The lines of a Makefile's or a justfile's recipe, after those that name what it needs. With no
/// name it is the first.
std::string recipe_in(std::string_view text, std::string_view name) {
    std::string script;
    for (const auto line : split(text, "\r\n")) {
        const auto colon = line.find(':');
        const auto head = split(line.substr(0, colon), " @");
        if (line.starts_with('\t') || line.starts_with(' ')) {
            const auto start = std::min(line.find_first_not_of(" \t@-+"), line.size());
            script += script.empty() ? "" : std::string(line.substr(start)) + "\n";
        } else if (!script.empty() && !line.starts_with('#')) {
            break;
        } else if (colon != std::string_view::npos && !contains(line, ":=") && !head.empty() &&
                   (name.empty() ? !head.front().starts_with('.') && !contains(line, "=") &&
                                       !line.starts_with('#')
                                 : head.front() == name)) {
            script = std::string(line.substr(colon + 1)) + "\n";
        }
    }
    return script;
}

}  // namespace

std::optional<Target> follow_task(const Command& command, const std::string& name,
                                  Words arguments) {
    for (const auto& [programs, files, table] : task_files) {
        for (const auto file :
             split(programs.has(path::name(command.words[0])) ? files.words : "", " ")) {
            auto inside = command;
            inside.cwd = command.files.any_with(file, command.cwd);
            const auto manifest = read_manifest(inside.cwd, file, command.files);
            if (const auto tasks = document::Field(manifest).first_of(table); tasks[name]) {
                return follow_defined(inside, tasks, name, arguments);
            }
        }
    }
    return std::nullopt;
}

Target follow_task_runner(const Command& command, const Options& options) {
    return follow_task(command, options.operand(), options.arguments()).value_or(Target{});
}

Target follow_recipe(const Command& command, const Options& options) {
    const bool is_just = command.words[0].ends_with("just");
    const auto named = options.value({"-f --file --justfile"});
    const auto usual = is_just ? Strings{"justfile", "Justfile", ".justfile"}
                               : Strings{"GNUmakefile", "makefile", "Makefile"};
    for (const auto& name : named.empty() ? usual : Strings{named}) {
        if (const auto file = command.locate(name); command.files.is_file(file)) {
            auto inside = command;
            inside.cwd = is_just ? path::parent(file) : command.cwd;
            inside.provided = inside.doubtful = true;  // its variables are unknown
            const auto text = command.files.read(file, largest_manifest);
            return {.inner = {follow_shell_script(
                        inside, with_variables(recipe_in(text, options.operand()), text))}};
        }
    }
    return {};
}

}  // namespace mcpvisor::command
