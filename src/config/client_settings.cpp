#include <algorithm>
#include <cctype>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/config/entry.hpp"
#include "mcpvisor/config/locations.hpp"

namespace mcpvisor::config {
namespace {

void add_names(std::set<std::string>& names, const Field& list) {
    for (const auto& item : list.one_or_more()) {
        names.insert(item.text());
    }
}

/// Nobody named this file, so a fault in it doesn't spoil the one that was named.
void consult(const std::string& file, Reader& reader, const auto& take) {
    try {
        if (const auto document = file.empty() ? std::nullopt : reader.document(file)) {
            take(Field(*document));
        }
    } catch (const Fault& fault) {
        reader.warn(fault.problem());
    }
}

/// What Claude Code fills in for a plugin. One that is not installed has "inline" for its market.
Environment plugin_variables(const std::string& file, Reader& reader) {
    const auto& workspace = reader.context().workspace;
    const auto& environment = reader.context().environment;
    const auto plugins = locate(claude_folder, environment, "plugins");
    std::string root(path::parent(file));
    root = path::name(root) == ".claude-plugin" ? std::string(path::parent(root)) : root;
    const auto manifest = path::join(root, ".claude-plugin/plugin.json");
    std::string id(path::name(root));
    if (!plugins.empty() && path::is_within(root, path::join(plugins, "cache"))) {
        const auto plugin = path::parent(root);  // MARKET/PLUGIN/VERSION
        id = std::string(path::name(plugin)).append("-").append(path::name(path::parent(plugin)));
    } else if (reader.disk().kind(std::string(path::parent(manifest))) == Disk::Kind::folder) {
        consult(manifest, reader,
                [&](const Field& plugin) { id = plugin["name"] ? plugin["name"].text() : id; });
        id += "-inline";
    } else {
        return {};
    }
    std::ranges::replace_if(
        id, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '-');
    Environment variables{{"CLAUDE_PLUGIN_ROOT", root}, {"CLAUDE_PROJECT_DIR", workspace}};
    if (!plugins.empty()) {
        variables.emplace("CLAUDE_PLUGIN_DATA", path::join(path::join(plugins, "data"), id));
    }
    return variables;
}

bool has_dollar(const Field& field) {
    return contains(field.raw_text(), "$") || std::ranges::any_of(field.children(), has_dollar);
}

/// Gemini CLI reads only the first that it finds, from the workspace up and then in its home.
std::string gemini_env_file(const std::string& home, const Reader& reader) {
    Strings folders{reader.context().workspace};
    while (!path::is_root(folders.back())) {
        folders.push_back(path::resolve(folders.back(), ".."));
    }
    folders.push_back(home.empty() ? folders.back() : home);
    for (const auto& folder : folders) {
        for (const auto* name : {".gemini/.env", ".env"}) {
            auto file = path::join(folder, name);
            // A folder of that name, as for a virtual environment, ends the search too.
            if (const auto kind = reader.disk().kind(file); kind != Disk::Kind::missing) {
                return kind == Disk::Kind::file ? file : "";
            }
        }
    }
    return path::join(folders.front(), ".env");  // so that a new one is noticed
}

}  // namespace

ClientSettings::ClientSettings(const Field& root, const Dialect& dialect, Reader& reader)
    : environment_(reader.context().environment) {
    if (const auto project = project_of(root, dialect, reader)) {
        add_names(off_, (*project)["disabledMcpServers"]);
    }
    add_names(off_, root["disabledMcpServers"]);
    if (dialect.has(Trait::claude_settings)) {
        read_claude_settings(root, dialect, reader);
    }
    if (dialect.has(Trait::gemini_settings)) {
        read_gemini_settings(root, reader);
    }
}

bool ClientSettings::is_off(const std::string& name) const {
    return off_.contains(name) || off_in_any_case_.contains(lowercase(name)) ||
           (!allowed_.empty() && !allowed_.contains(name));
}

void ClientSettings::read_claude_settings(const Field& root, const Dialect& dialect,
                                          Reader& reader) {
    const bool is_users = dialect.has(Trait::projects);
    const auto take = [&](const Field& settings) {
        if (!is_users) {
            add_names(off_, settings["disabledMcpjsonServers"]);
        }
        for (const auto& variable :
             settings == root ? std::vector<Field>{} : settings["env"].members()) {
            environment_[variable.name()] = variable.text();
        }
    };
    take(root);
    const auto& workspace = reader.context().workspace;
    const auto& environment = reader.context().environment;
    const auto project = is_users ? workspace : std::string(path::parent(root.file()));
    for (const auto& file : claude_settings_files(project, environment, reader.disk())) {
        consult(file, reader, take);
    }
    const auto plugin = is_users ? Environment{} : plugin_variables(root.file(), reader);
    for (const auto& [name, value] : plugin) {
        environment_[name] = value;
    }
    if (plugin.empty() && is_flat(root, dialect)) {
        reader.warn(root.problem("Claude Code reads servers at the top only in a plugin",
                                 "put them inside mcpServers"));
    }
}

void ClientSettings::read_gemini_settings(const Field& root, Reader& reader) {
    add_names(off_, root["mcp"]["excluded"]);
    add_names(allowed_, root["mcp"]["allowed"]);
    constexpr std::string_view home = "$GEMINI_CLI_HOME|$HOME";
    consult(locate(home, environment_, ".gemini/mcp-server-enablement.json"), reader,
            [&](const Field& all) {
                for (const auto& server : all.members()) {
                    if (!server["enabled"].flag(true)) {
                        off_in_any_case_.insert(lowercase(server.name()));
                    }
                }
            });
    const auto file =
        has_dollar(root["mcpServers"]) ? gemini_env_file(locate(home, environment_), reader) : "";
    try {
        if (auto variables = file.empty() ? std::nullopt : reader.env_file(file)) {
            environment_.merge(*variables);
        }
    } catch (const Fault& fault) {
        reader.warn(fault.problem());
    }
}

}  // namespace mcpvisor::config
