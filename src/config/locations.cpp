#include "mcpvisor/config/locations.hpp"

#include <algorithm>

#include "mcpvisor/base/path.hpp"

namespace mcpvisor::config {

std::vector<Location> client_locations(const std::string& workspace,
                                       const Environment& environment) {
    const auto place = [&](std::string_view name, const std::string& usual) {
        const auto value = variable(environment, name);
        return value.starts_with('/') ? path::resolve("/", value) : usual;
    };
    const auto beneath = [](const std::string& folder, std::string_view name) {
        return folder.empty() ? folder : path::resolve(folder, name);
    };
    const auto home = place("HOME", "");
    const auto apps = place("XDG_CONFIG_HOME", beneath(home, ".config"));
    const auto store = beneath(apps, "Code/User/globalStorage");

    std::vector<Location> locations;
    auto scope = Scope::user;
    const auto add = [&](std::string_view client, const std::string& file) {
        if (!file.empty() && std::ranges::count(locations, file, &Location::file) == 0) {
            locations.push_back({client, scope, file});
        }
    };
    add("Claude Desktop", beneath(apps, "Claude/claude_desktop_config.json"));
    add("Claude Code", beneath(place("CLAUDE_CONFIG_DIR", home), ".claude.json"));
    add("Cursor", beneath(home, ".cursor/mcp.json"));
    add("VS Code", beneath(apps, "Code/User/mcp.json"));
    add("VS Code", beneath(apps, "Code - Insiders/User/mcp.json"));
    add("Roo Code", beneath(store, "rooveterinaryinc.roo-cline/settings/mcp_settings.json"));
    add("Cline", place("CLINE_MCP_SETTINGS_PATH",
                       beneath(home, ".cline/data/settings/cline_mcp_settings.json")));
    add("Cline", beneath(home, ".cline/mcp.json"));
    add("Cline", beneath(store, "saoudrizwan.claude-dev/settings/cline_mcp_settings.json"));
    add("Windsurf", beneath(home, ".codeium/windsurf/mcp_config.json"));
    add("Gemini CLI", beneath(home, ".gemini/settings.json"));
    add("Zed", beneath(apps, "zed/settings.json"));
    add("opencode", beneath(apps, "opencode/opencode.json"));
    add("opencode", beneath(apps, "opencode/opencode.jsonc"));
    add("Codex", beneath(place("CODEX_HOME", beneath(home, ".codex")), "config.toml"));

    scope = Scope::project;
    add("Claude Code", beneath(workspace, ".mcp.json"));
    add("Cursor", beneath(workspace, ".cursor/mcp.json"));
    add("VS Code", beneath(workspace, ".vscode/mcp.json"));
    add("Roo Code", beneath(workspace, ".roo/mcp.json"));
    add("Cline", beneath(workspace, ".cline/mcp.json"));
    add("Gemini CLI", beneath(workspace, ".gemini/settings.json"));
    add("Zed", beneath(workspace, ".zed/settings.json"));
    add("opencode", beneath(workspace, "opencode.json"));
    add("opencode", beneath(workspace, "opencode.jsonc"));
    add("Codex", beneath(workspace, ".codex/config.toml"));
    return locations;
}

}  // namespace mcpvisor::config
