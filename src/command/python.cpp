#include <algorithm>
#include <iterator>

#include "follow.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/package.hpp"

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
            target.load_path = {folder};
            const auto top_package = files.locate(folder, path::first_step(names.front()));
            if (path::is_within(target.root, top_package)) {
                target.root = top_package;
            }
            return target;
        }
    }
    return {};
}

/// What an editable install adds to the path: a line of a .pth file, or the parent of a package in
/// the finder that setuptools writes.
void add_editable_folders(const std::string& file, const ProjectFiles& files, Strings& folders) {
    const bool is_finder = path::name(file).starts_with("__editable__") && file.ends_with(".py");
    if (!is_finder && !file.ends_with(".pth")) {
        return;
    }
    const auto text = files.read(file, largest_manifest);
    for (const auto word : split(text, is_finder ? "'" : "\r\n")) {
        const auto folder = path::is_absolute(word) && !contains(word, "\n")
                                ? files.locate(path::top, is_finder ? path::parent(word) : word)
                                : "";
        if (files.is_folder(folder) && !files.is_installed(folder) && !includes(folders, folder)) {
            folders.push_back(folder);
        }
    }
}

/// Where the command's Python finds modules: the user's own folders, and a virtual environment's.
Strings load_path_of(const Command& command) {
    const auto& files = command.files;
    const auto program =
        find_program(files.disk(), command.python.empty() ? command.words.front() : command.python,
                     command.cwd, command.environment);
    Strings folders;
    for (const auto& folder :
         module_folders(path::resolve(command.cwd, program.value_or("")), command)) {
        const auto prefix = path::parent(path::parent(path::parent(folder)));
        if (files.is_folder(folder) &&
            (!files.is_installed(folder) || files.is_file(path::join(prefix, "pyvenv.cfg")))) {
            folders.push_back(files.locate(path::top, folder));
        }
        for (const auto& name : files.disk().list(folder)) {
            add_editable_folders(path::join(folder, name), files, folders);
        }
    }
    return folders;
}

/// Only the user's own modules count.
Target own_module(std::string_view module, std::string_view package_file, Strings folders,
                  const Command& command) {
    const auto load_path = load_path_of(command);
    std::ranges::copy_if(load_path, std::back_inserter(folders),
                         [&](const auto& folder) { return !command.files.is_installed(folder); });
    auto target = find_module(module, package_file, folders, command.files);
    target.load_path.insert(target.load_path.end(), load_path.begin(), load_path.end());
    return target;
}

Target python_script(std::string_view word, const Command& command, Words arguments = {}) {
    auto target = script_named(word, command, arguments);
    if (!target.entry.empty() && !command.files.is_installed(target.entry)) {
        target.load_path = load_path_of(command);
    }
    return target;
}

Target follow_module(const Command& command, const Options& options) {
    const auto module = options.value({"-m --module"});
    // A launcher has yet to install its project.
    const auto& project = command.project.empty() ? command.cwd : command.project;
    auto target = own_module(module, "__main__.py",
                             {command.cwd, path::join(project, "src"), project}, command);
    if (!target.entry.empty()) {
        return target;
    }
    if (find_tool(module)) {
        auto inner = command.then_provided(module, options.operands);
        inner.python = command.words.front();
        return follow(inner);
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
    return python_script(command.files.is_file(main) ? main : options.operand(), command,
                         options.arguments());
}

/// `mcp run FILE[:OBJECT]`
Target follow_sdk(const Command& command, const Options& options) {
    auto file = options.operand().substr(0, options.operand().find(':'));
    if (const auto config = command.locate(file.empty() ? "fastmcp.json" : file);
        config.ends_with(".json")) {
        const std::string folder(path::parent(config));
        file = path::resolve(
            folder, manifest_text(folder, path::name(config), "source.path", command.files));
    }
    auto target = file.ends_with(".py") ? python_script(file, command) : Target{};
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
    if (auto target = console_script(word, outer.project, command.files); !target.entry.empty()) {
        return target;
    }
    if (word.ends_with(".py")) {
        return script_named(word, outer);
    }
    auto target = follow(outer.then(options.operands));
    // uv has no tasks.
    const bool may_be_task = !path::has_folder(word) && find_tool(word) == nullptr &&
                             target.root.empty() && !command.words[0].ends_with("uv");
    return may_be_task ? follow_task(outer, options) : target;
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

Target behind_stub(const std::string& stub, const Command& command) {
    auto inside = command;
    inside.python = stub;
    const auto module = module_of_stub(stub, command.files);
    auto target = module.empty() ? Target{} : own_module(module, "__init__.py", {}, inside);
    return target.entry.empty() ? Target{} : target;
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
