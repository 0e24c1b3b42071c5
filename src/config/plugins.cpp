#include "mcpvisor/config/plugins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/wildcards.hpp"
#include "mcpvisor/config/locations.hpp"

namespace mcpvisor::config {
namespace {

constexpr std::size_t largest_manifest = 4 * mib;

constexpr std::string_view claude_manifest = ".claude-plugin/plugin.json";

/// A list's items, or else the field itself.
std::vector<Field> each_of(const Field& field) {
    return field.is(Node::Kind::list) ? field.items() : std::vector{field};
}

/// Claude Code and Codex lay a plugin out alike. A manifest holds servers, or names their files.
std::vector<Document> read_plugin(const std::string& folder, std::vector<Document> manifests,
                                  const Disk& disk) {
    Strings files{path::join(folder, ".mcp.json")};
    for (const auto& manifest : manifests) {
        for (const auto& named : each_of(Field(manifest)["mcpServers"])) {
            if (const auto file = path::resolve(folder, named.raw_text());
                named.is(Node::Kind::string) && !includes(files, file)) {
                files.push_back(file);
            }
        }
    }
    for (const auto& file : files) {
        manifests.push_back(read_or_empty(file, disk));
    }
    return manifests;
}

/// Those that are switched on for the workspace, or for the project that they were installed in.
class ClaudePlugins {
public:
    struct Plugin {
        std::string id;
        std::string folder;
        std::vector<Document> manifests;
    };

    ClaudePlugins(const Context& context, const Disk& disk)
        : context_(context), disk_(disk), home_(locate(claude_folder, context.environment)) {}

    std::vector<Plugin> list() const {
        std::vector<Plugin> plugins;
        const auto installed =
            read_or_empty(path::join(home_, "plugins/installed_plugins.json"), disk_);
        for (const auto& versions : Field(installed)["plugins"].children()) {
            for (const auto& one : each_of(versions)) {
                const auto project =
                    path::resolve(context_.workspace, one["projectPath"].raw_text());
                if (path::is_absolute(one["installPath"].raw_text()) &&
                    is_enabled(versions.name(), project, false)) {
                    plugins.push_back(
                        from_market(versions.name(), path::clean(one["installPath"].raw_text())));
                }
            }
        }
        for (const auto& top : {home_, path::join(context_.workspace, ".claude")}) {
            for (const auto& file :
                 find_paths(top, path::join("skills/*", claude_manifest), disk_)) {
                const auto manifest = read_or_empty(file, disk_);
                const auto id = Field(manifest)["name"].raw_text() + "@skills-dir";
                if (is_enabled(id, context_.workspace, true)) {
                    plugins.push_back({id, path::resolve(file, "../.."), {manifest}});
                }
            }
        }
        return plugins;
    }

private:
    bool is_enabled(const std::string& id, const std::string& project, bool is_on) const {
        for (const auto& file : claude_settings_files(project, context_.environment, disk_)) {
            const auto settings = read_or_empty(file, disk_);
            if (const auto choice = Field(settings)["enabledPlugins"][id]) {
                is_on = choice.raw_text() != "false";
            }
        }
        return is_on;
    }

    /// Its entry in the marketplace is a manifest too. One from a folder runs from there.
    Plugin from_market(const std::string& id, const std::string& cached) const {
        Plugin plugin{id, cached, {}};
        const auto at = id.rfind('@');
        const auto markets =
            read_or_empty(path::join(home_, "plugins/known_marketplaces.json"), disk_);
        const auto market = Field(markets)[id.substr(at + 1)];
        const auto top = path::resolve(home_, market["installLocation"].raw_text());
        const auto catalog =
            read_or_empty(path::join(top, ".claude-plugin/marketplace.json"), disk_);
        for (const auto& entry : Field(catalog)["plugins"].children()) {
            if (entry["name"].raw_text() != id.substr(0, at)) {
                continue;
            }
            plugin.manifests.push_back(
                document::parse_or_empty(catalog.file, std::string(entry.spelling())));
            if (market["source"]["source"].raw_text() == "directory" &&
                entry["source"].is(Node::Kind::string)) {
                plugin.folder = path::resolve(top, entry["source"].raw_text());
            }
        }
        plugin.manifests.push_back(
            read_or_empty(path::join(plugin.folder, claude_manifest), disk_));
        return plugin;
    }

    const Context& context_;
    const Disk& disk_;
    std::string home_;
};

class PluginSearch {
public:
    PluginSearch(const Context& context, const Disk& disk) : context_(context), disk_(disk) {}

    std::vector<PluginServer> run() && {
        search_claude_code();
        search_codex();
        search_gemini();
        search_claude_desktop(config_home);
        search_claude_desktop(mac_support);
        search_editor("VS Code", ".vscod*/extensions/*/package.json");
        search_editor("Cursor", ".cursor*/extensions/*/package.json");
        return std::move(found_);
    }

private:
    std::string place(std::string_view choices, std::string_view name = {}) const {
        return locate(choices, context_.environment, name);
    }

    Strings paths(std::string_view choices, std::string_view pattern) const {
        return place(choices).empty() ? Strings{} : find_paths(place(choices), pattern, disk_);
    }

    /// Several versions of one may be installed.
    void add(PluginServer server) {
        const auto is_same = [&](const PluginServer& other) {
            return other.client == server.client && other.origin == server.origin &&
                   other.name == server.name;
        };
        if (std::ranges::none_of(found_, is_same)) {
            found_.push_back(std::move(server));
        }
    }

    void add(std::string_view client, const std::string& origin,
             const std::vector<Document>& documents) {
        for (const auto& document : documents) {
            for (const auto& entry : plugin_entries(document)) {
                add({client, origin, document.file, entry.name(), !entry["command"]});
            }
        }
    }

    void search_claude_code() {
        if (place(claude_folder).empty()) {
            return;
        }
        for (auto& [id, folder, manifests] : ClaudePlugins(context_, disk_).list()) {
            add(claude_code, "plugin " + id, read_plugin(folder, std::move(manifests), disk_));
        }
    }

    void search_codex() {
        constexpr std::string_view home = "$CODEX_HOME|$HOME/.codex";
        const auto config = read_or_empty(place(home, "config.toml"), disk_);
        for (const auto& version : paths(home, "plugins/cache/*/*/*")) {
            const auto plugin = path::parent(version);
            const auto id =
                fmt::format("{}@{}", path::name(plugin), path::name(path::parent(plugin)));
            if (const auto table = Field(config)["plugins"][id];
                table && table["enabled"].raw_text() != "false") {
                add("Codex", "plugin " + id,
                    read_plugin(
                        version,
                        {read_or_empty(path::join(version, ".codex-plugin/plugin.json"), disk_)},
                        disk_));
            }
        }
    }

    /// The last rule for the workspace counts. One that opens with `!` switches it off.
    bool is_enabled_in_gemini(const Field& rules) const {
        bool is_enabled = true;
        for (const auto& rule : rules.children()) {
            const bool is_off = rule.raw_text().starts_with('!');
            if (matches_wildcards(rule.raw_text().substr(is_off ? 1 : 0),
                                  context_.workspace + path::separator)) {
                is_enabled = !is_off;
            }
        }
        return is_enabled;
    }

    void search_gemini() {
        constexpr std::string_view home = "$GEMINI_CLI_HOME|$HOME";
        const auto switches =
            read_or_empty(place(home, ".gemini/extensions/extension-enablement.json"), disk_);
        for (const auto& folder : paths(home, ".gemini/extensions/*")) {
            const auto note =
                read_or_empty(path::join(folder, ".gemini-extension-install.json"), disk_);
            const auto source = Field(note)["type"].raw_text() == "link"
                                    ? path::resolve(folder, Field(note)["source"].raw_text())
                                    : folder;
            const std::string name(path::name(folder));
            if (is_enabled_in_gemini(Field(switches)[name]["overrides"])) {
                add("Gemini CLI", "extension " + name,
                    {read_or_empty(path::join(source, "gemini-extension.json"), disk_)});
            }
        }
    }

    void search_claude_desktop(std::string_view home) {
        for (const auto& file : paths(home, "Claude/Claude Extensions/*/manifest.json")) {
            const std::string id(path::name(path::parent(file)));
            const auto manifest = read_or_empty(file, disk_);
            const auto settings = read_or_empty(
                path::join(place(home, "Claude/Claude Extensions Settings"), id + ".json"), disk_);
            if (Field(manifest)["server"] && Field(settings)["isEnabled"].raw_text() != "false") {
                add({"Claude Desktop", "extension " + id, file,
                     Field(manifest)["name"].raw_text()});
            }
        }
    }

    /// Such an extension defines its servers as it runs, so only their provider has a name.
    void search_editor(std::string_view client, std::string_view manifests) {
        constexpr std::string_view key = "mcpServerDefinitionProviders";
        for (const auto& file : paths("$HOME", manifests)) {
            std::string text;
            try {
                text = disk_.read(file, largest_manifest).value_or("");
            } catch (const Error&) {
                continue;
            }
            const auto document = document::parse_or_empty(file, contains(text, key) ? text : "");
            const Field manifest(document);
            for (const auto& provider : manifest["contributes"][key].children()) {
                add({client,
                     fmt::format("extension {}.{}", manifest["publisher"].raw_text(),
                                 manifest["name"].raw_text()),
                     file, provider["id"].raw_text()});
            }
        }
    }

    const Context& context_;
    const Disk& disk_;
    std::vector<PluginServer> found_;
};

}  // namespace

std::vector<PluginServer> find_plugin_servers(const Context& context, const Disk& disk) {
    return PluginSearch(context, disk).run();
}

std::vector<Document> read_claude_plugin(const std::string& folder, const Context& context,
                                         const Disk& disk) {
    auto documents =
        read_plugin(folder, {read_or_empty(path::join(folder, claude_manifest), disk)}, disk);
    // A marketplace's catalog is large, and seldom needed.
    if (std::ranges::all_of(documents,
                            [](const auto& one) { return plugin_entries(one).empty(); })) {
        for (auto& plugin : ClaudePlugins(context, disk).list()) {
            if (plugin.folder == folder) {
                return read_plugin(folder, std::move(plugin.manifests), disk);
            }
        }
    }
    return documents;
}

std::vector<Field> plugin_entries(const Document& document) {
    const Field root(document);
    const bool is_manifest = root["name"].is(Node::Kind::string);
    auto entries = (is_manifest || root["mcpServers"] ? root["mcpServers"] : root).children();
    std::erase_if(entries,
                  [](const Field& entry) { return !entry.first_of("command url httpUrl"); });
    return entries;
}

}  // namespace mcpvisor::config
