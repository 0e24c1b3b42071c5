#include "npm_project.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::command {
namespace {

using document::Field;

/// Returns false for a list or an odd number, which not every npm spells alike.
bool flatten(const Field& field, const std::string& name, Environment& variables) {
    using enum document::Node::Kind;
    if (field.is(table)) {
        return std::ranges::all_of(field.children(), [&](const Field& child) {
            return flatten(child, fmt::format("{}_{}", name, child.name()), variables);
        });
    }
    const auto& text = field.raw_text();
    const bool is_nothing = !field || (text == "false" && !field.is(string));
    variables[name] = is_nothing ? "" : text;
    return is_nothing || field.is(string) || text == "true" || parse_integer<unsigned>(text);
}

bool add_manifest(const std::string& folder, const ProjectFiles& files, Environment& variables) {
    const auto manifest = read_manifest(folder, "package.json", files);
    const Field package(manifest);
    const auto commands = commands_of(package);
    const auto text = package.spelling();
    if (!commands || !package.is(document::Node::Kind::table) || !json::strict(text)) {
        return false;
    }
    for (const auto& [name, script] : *commands) {
        variables["npm_package_bin_" + name] = script;
    }
    return std::ranges::all_of(package.children(), [&](const Field& member) {
        return !WordList{"name version config engines"}.has(member.name()) ||
               flatten(member, "npm_package_" + member.name(), variables);
    });
}

}  // namespace

std::optional<Environment> commands_of(const Field& package) {
    const Field bin = package["bin"];
    Environment commands;
    if (bin.is(document::Node::Kind::table)) {
        for (const Field& command : bin.children()) {
            commands[std::string(path::name(command.name()))] = command.raw_text();
        }
    } else if (bin) {
        commands[std::string(path::name(package["name"].raw_text()))] = bin.raw_text();
    }
    for (auto& [name, script] : commands) {
        if (name.empty() || script.empty() || contains(name + script, "\\")) {
            return std::nullopt;
        }
        script = path::clean(script).substr(1);
    }
    return !bin && package["directories"]["bin"] ? std::nullopt : std::optional(commands);
}

std::optional<NpmProject> NpmProject::around(const std::string& cwd, const ProjectFiles& files) {
    NpmProject project;
    for (auto folder = cwd;; folder = std::string(path::parent(folder))) {
        project.bin_folders.push_back(path::join(folder, "node_modules/.bin"));
        const bool has_manifest = files.is_file(path::join(folder, "package.json"));
        if (!project.prefix.empty()) {
            if (has_manifest &&
                contains(files.read(path::join(folder, "package.json"), mib), R"("workspaces")")) {
                return std::nullopt;
            }
        } else if (has_manifest || files.is_folder(path::join(folder, "node_modules"))) {
            project.prefix = folder;
            if (has_manifest && !add_manifest(folder, files, project.variables)) {
                return std::nullopt;
            }
        }
        if (path::is_root(folder)) {
            break;
        }
    }
    project.prefix = project.prefix.empty() ? cwd : project.prefix;
    project.variables.insert({{"INIT_CWD", cwd},
                              {"npm_config_local_prefix", project.prefix},
                              {"npm_package_json", path::join(cwd, "package.json")}});
    return project;
}

}  // namespace mcpvisor::command
