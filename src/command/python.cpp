#include "follow.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/project_files.hpp"

namespace mcpvisor::command {
namespace {

/// Finds a module in the first of `folders` to have it. A package stands for its `package_file`.
Target find_module(std::string_view module, std::string_view package_file, const Strings& folders,
                   const ProjectFiles& files) {
    const auto names = split(module, ".");
    if (names.empty() || module.starts_with('.') || path::is_absolute(module)) {
        return {};
    }
    for (const auto& folder : folders) {
        auto stem = folder;
        for (const auto name : names) {
            stem = path::join(stem, name);
        }
        for (const auto& file : {path::join(stem, package_file), stem + ".py"}) {
            if (!files.is_file(file)) {
                continue;
            }
            auto target = script_at(file, &languages::python, files);
            const auto top_package = files.locate(folder, path::first_step(names.front()));
            if (path::is_within(target.root, top_package)) {
                target.root = top_package;
            }
            return target;
        }
    }
    return {};
}

Strings import_folders(const Command& command) {
    Strings folders{command.cwd};
    for (const auto folder : path::split_list(variable(command.environment, "PYTHONPATH"))) {
        folders.push_back(command.locate(folder));
    }
    // A src/ layout is importable through an editable install.
    const auto& project = command.project.empty() ? command.cwd : command.project;
    folders.insert(folders.end(), {path::join(project, "src"), project});
    return folders;
}

Target follow_module(const Command& command, const Options& options) {
    const auto module = options.value({"-m --module"});
    auto target = find_module(module, "__main__.py", import_folders(command), command.files);
    if (!target.entry.empty()) {
        return target;
    }
    if (find_tool(module)) {
        return follow(command.then_provided(module, options.operands));
    }
    return {.package = module.substr(0, module.find('.'))};
}

/// The Python project that a requirement such as `.[extra]` names by its path; or empty.
std::string local_project(std::string_view requirement, const Command& command) {
    if (const auto url = requirement.find("file://");
        url != std::string_view::npos && !contains(requirement, "git+")) {
        requirement.remove_prefix(url + std::string_view("file://").size());
    }
    const auto folder = command.locate(requirement.substr(0, requirement.find('[')));
    const auto holds = [&](const char* file) {
        return command.files.is_file(path::join(folder, file));
    };
    const bool is_path = requirement.starts_with('.') || path::has_folder(requirement);
    return is_path && (holds("pyproject.toml") || holds("setup.py")) ? folder : "";
}

/// uv installs a project again only when its pyproject.toml changes, even with --refresh.
Warning cached_copy(std::string culprit, const std::string& project, Words program) {
    Strings replacement{"uv", "run", "--project", project};
    replacement.insert(replacement.end(), program.begin(), program.end());
    return {Warning::Kind::cached_copy, std::move(culprit), replacement};
}

}  // namespace

Target follow_python(const Command& command, const Options& options) {
    if (options.has({"-m --module"})) {
        return follow_module(command, options);
    }
    if (options.operands.empty()) {
        return {};
    }
    const auto main = path::join(command.locate(options.operand()), "__main__.py");
    return script_named(command.files.is_file(main) ? main : options.operand(), command,
                        options.arguments());
}

/// `mcp run FILE[:OBJECT]`
Target follow_sdk(const Command& command, const Options& options) {
    const auto file = options.operand().substr(0, options.operand().find(':'));
    auto target = file.ends_with(".py") ? script_named(file, command) : Target{};
    // Its own flags may follow the file.
    if (auto plain = command.words; std::erase(plain, "--reload") > 0) {
        target.warnings.push_back({Warning::Kind::watcher, "fastmcp --reload", plain});
    }
    return target;
}

/// `uv run`, `poetry run`: a script, a module or any program, in a project's environment.
Target follow_project_run(const Command& command, const Options& options) {
    auto outer = command;
    outer.provided = true;
    const auto start = command.locate(options.value({"--project"}));
    const auto member = options.has({"--package"})
                            ? find_member(start, options.value({"--package"}), command.files)
                            : "";
    outer.project = command.files.nearest_with("pyproject.toml", member.empty() ? start : member);
    if (options.has({"-m --module -s --script"})) {
        return follow_python(outer, options);
    }
    if (options.operands.empty()) {
        return {};
    }
    const auto& word = options.operands[0];
    if (const auto task = follow_task(outer, word, options.arguments())) {
        return *task;
    }
    if (auto target = console_script(word, outer.project, command.files); !target.entry.empty()) {
        return target;
    }
    if (word.ends_with(".py")) {
        return script_named(word, outer);
    }
    return follow(outer.then(options.operands));
}

/// `uvx`, `pipx run`: an installed copy, even of a local project.
Target follow_python_package(const Command& command, const Options& options) {
    auto inner = command.then(options.operands);
    const auto source =
        options.has({"--from --spec"}) ? options.value({"--from --spec"}) : options.operand();
    const auto editable = local_project(options.value({"--with-editable"}), command);
    const auto project = editable.empty() ? local_project(source, command) : editable;
    if (inner.words.empty() || (project.empty() && contains(inner.words.front(), ":"))) {
        return {};
    }
    auto& package = inner.words.front();
    package = local_project(package, command).empty()
                  ? package.substr(0, package.find_first_of("@=<>~![ "))
                  : declared_name(project, command.files);
    if (find_tool(package) != nullptr) {
        inner.provided = true;
        inner.project = editable;
        return follow(inner);
    }
    Target target{.package = command.doubtful ? "" : package};
    if (project.empty()) {
        target.inner = guess_wrapped(inner);
    } else if (!editable.empty() || options.has({"-n --no-cache -e --editable"})) {
        target.inner = {console_script(package, project, command.files)};
    } else {
        target.warnings = {
            cached_copy(std::string(path::name(command.words[0])), project, inner.words)};
    }
    return target;
}

Target follow_uv(const Command& command, const Options& options) {
    if (options.has({"tool"})) {
        return follow_python_package(command, options);
    }
    auto target = follow_project_run(command, options);
    if (const auto copied = local_project(options.value({"-w --with"}), command);
        !copied.empty() && !options.has({"-n --no-cache"})) {
        target.warnings.push_back(cached_copy("uv run --with", copied, options.operands));
    }
    const auto project = command.files.nearest_with("pyproject.toml", target.root);
    if (options.has({"--no-editable"}) && !options.has({"-n --no-cache"}) && !project.empty()) {
        target.warnings.push_back(cached_copy("uv run --no-editable", project, options.operands));
    }
    return target;
}

Target module_named(const std::string& module, const Command& command) {
    return find_module(module, "__init__.py", import_folders(command), command.files);
}

Target console_script(std::string_view name, const std::string& project,
                      const ProjectFiles& files) {
    if (project.empty()) {
        return {};
    }
    const auto manifest = read_manifest(project, "pyproject.toml", files);
    const auto scripts = document::Field(manifest).first_of("project.scripts tool.poetry.scripts");
    const auto reference = scripts[name].raw_text();
    return find_module(reference.substr(0, reference.find_first_of(": ")), "__init__.py",
                       {path::join(project, "src"), project}, files);
}

}  // namespace mcpvisor::command
