#include "follow.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/project_files.hpp"

namespace mcpvisor::command {
namespace {

/// The file that a JavaScript runtime finds by trying extensions; empty if there is none.
std::string complete_extension(const std::string& file, const ProjectFiles& files) {
    // TypeScript loaders take x.ts for x.js.
    const auto extension = path::extension(file);
    const bool is_javascript = languages::javascript.extensions.has(extension);
    const auto stem = file.substr(0, file.size() - (is_javascript ? extension.size() : 0));
    for (const auto* ending : {".js", ".ts", ".tsx", ".mjs", ".mts", ".cjs", ".cts", ".jsx"}) {
        if (auto candidate = stem + ending; files.is_file(candidate)) {
            return candidate;
        }
    }
    return {};
}

/// In the workspace's package that the options choose, if they do. Nothing if it isn't found.
std::optional<Command> in_member(Command command, const std::string& member) {
    command.cwd = member.empty() ? command.cwd : find_member(command.cwd, member, command.files);
    return command.cwd.empty() ? std::nullopt : std::optional(command);
}

std::string member_chosen(const Options& options) {
    return options.value({"-w --workspace -F --filter"});
}

/// One of the scripts in package.json, or of Deno's tasks.
Target package_task(const Command& command) {
    const auto project = command.files.any_with("package.json", command.cwd);
    return project.empty() ? follow_task(command, {}) : Target{.root = project, .is_task = true};
}

/// The script of the package in `folder` that `npx` runs under that name.
Target package_program(const std::string& folder, std::string_view name,
                       const ProjectFiles& files) {
    const auto manifest = read_manifest(folder, "package.json", files);
    const document::Field package(manifest);
    const auto programs = package["bin"].children();
    auto program = package["bin"][name];
    if (!program && (name.empty() || name == package["name"].raw_text())) {
        program = programs.empty() ? package["bin"] : programs.front();
    }
    return program.raw_text().empty()
               ? Target{}
               : script_at(files.locate(folder, program.raw_text()), &languages::javascript, files);
}

/// A tool, or a program of this project or its links. Nothing if it would have to be fetched.
std::optional<Target> follow_local(const Command& command, const std::string& name,
                                   Words arguments) {
    auto inner = command.then_provided(name == "dotenv-cli" ? "dotenv" : name, arguments);
    if (!path::has_folder(name) && find_tool(inner.words.front()) != nullptr) {
        return follow(inner);
    }
    const auto& files = command.files;
    const bool is_path = name.starts_with('.') || path::is_absolute(name);
    auto own = is_path
                   ? package_program(command.locate(name), "", files)
                   : package_program(files.nearest_with("package.json", command.cwd), name, files);
    if (!own.entry.empty()) {
        return own;
    }
    const auto program = is_path ? name : path::join("node_modules/.bin", name);
    const auto project = is_path ? command.cwd : files.any_with(program, command.cwd);
    inner.words.front() =
        path::join(files.locate(project, path::parent(program)), path::name(program));
    return project.empty() ? std::nullopt : std::optional(follow(inner));
}

}  // namespace

std::string resolve_module(const std::string& place, const ProjectFiles& files) {
    if (files.is_file(place)) {
        return place;
    }
    if (auto file = complete_extension(place, files); !file.empty()) {
        return file;
    }
    if (!files.is_folder(place)) {
        return place;
    }
    const auto index = complete_extension(path::join(place, "index"), files);
    const auto main = files.locate(place, manifest_text(place, "package.json", "main", files));
    if (main.size() > place.size() && path::is_within(main, place)) {
        if (auto file = resolve_module(main, files); files.is_file(file) || index.empty()) {
            return file;
        }
    }
    return index.empty() ? place : index;
}

Target follow_javascript(const Command& command, const Options& options) {
    if (options.has({"--run"})) {
        return package_task(command);
    }
    if (options.operands.empty()) {
        return {};
    }
    const auto place = command.locate(options.operand());
    const auto file = resolve_module(place, command.files);
    return script_named(file == place ? options.operand() : file, command, options.arguments());
}

/// A bare word is a subcommand or a script in package.json, whatever files there are.
Target follow_runtime(const Command& command, const Options& options) {
    const auto word = options.operand();
    const bool names_a_file = contains(word, ".") || path::has_folder(word);
    return names_a_file && !options.has({"task"}) ? follow_javascript(command, options)
                                                  : follow_package_script(command, options);
}

/// `npx`: what is at hand, or else a package to fetch.
Target follow_node_package(const Command& command, const Options& options) {
    const auto specifier = options.operand();
    const auto inside = in_member(command, member_chosen(options));
    if (specifier.empty() || contains(specifier, ":") || !inside) {
        return {};
    }
    const auto package = specifier.substr(0, specifier.find('@', 1));
    const auto local = follow_local(*inside, package, options.arguments());
    auto target = local ? *local : Target{.inner = guess_wrapped(inside->then(options.operands))};
    if (path::has_folder(package) || target.program.empty() || find_tool(package) == nullptr) {
        target.package = command.doubtful || !target.package.empty() ? target.package : package;
    }
    return target;
}

/// `npm start`, `pnpm dev`, `yarn workspace NAME tsx x.ts`, `deno task serve`
Target follow_package_script(const Command& command, const Options& options) {
    if (options.operand() == "workspace" && options.operands.size() > 2) {
        auto inside = in_member(command.then(options.operands.subspan(1)), options.operands[1]);
        if (inside) {
            inside->words.front() = command.words.front();
        }
        return inside ? follow(*inside) : Target{};
    }
    const bool is_npm = path::name(command.words[0]) == "npm";
    const auto name = options.has({"start"}) ? "start" : options.operand();
    // npm takes its own flags after the name too.
    const auto later =
        is_npm && !options.has({"start"})
            ? options.after_operand(find_tool("npm")->syntax)
            : Options{.operands = options.has({"start"}) ? options.operands : options.arguments()};
    auto outside = command;
    outside.cwd = command.locate(later.value({"-C --prefix"}));
    const auto inside = in_member(outside, member_chosen(options) + member_chosen(later));
    if (!inside || name.empty()) {
        return {};
    }
    // Unlike npm, the others also run a package's program by its name.
    auto task = package_task(*inside);
    const auto manifest = read_manifest(task.root, "package.json", command.files);
    const bool is_script = is_npm || document::Field(manifest)["scripts"][name];
    return is_script ? task : follow_local(*inside, name, later.operands).value_or(task);
}

}  // namespace mcpvisor::command
