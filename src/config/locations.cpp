#include "mcpvisor/config/locations.hpp"

#include <algorithm>
#include <array>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/wildcards.hpp"

namespace mcpvisor::config {
namespace {

/// `folder` is for `locate`, and `files` are patterns beneath it, between spaces.
struct Place {
    std::string_view client;
    std::string_view folder;
    std::string_view files;
};

/// Stands for the folder of each VS Code's user data.
constexpr std::string_view editors = "EDITORS";

constexpr std::string_view roo_storage =
    "globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json";
constexpr std::string_view cline_storage =
    "globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json";
constexpr const char* claude_policies = "/etc/claude-code";
constexpr const char* claude_policies_on_mac = "/Library/Application Support/ClaudeCode";
constexpr std::string_view opencode_files = "opencode.json opencode.jsonc";
constexpr std::string_view amazon_files = "mcp.json default.json agents/*.json cli-agents/*.json";
constexpr std::string_view devin_files =
    "mcp_config.json mcp_config.local.json config.json config.local.json";
constexpr std::string_view kiro_files = "settings/mcp.json agents/*.json";

constexpr std::array users_places{
    Place{"Claude Desktop", config_home, "Claude/claude_desktop_config.json"},
    Place{"Claude Desktop", mac_support, "Claude/claude_desktop_config.json"},
    Place{claude_code, claude_home, ".claude.json"},
    Place{"Cursor", "$HOME", ".cursor/mcp.json"},
    Place{"VS Code", editors, "mcp.json profiles/*/mcp.json"},
    Place{"Roo Code", editors, roo_storage},
    Place{"Cline",
          "$CLINE_MCP_SETTINGS_PATH|$CLINE_DATA_DIR/settings/cline_mcp_settings.json|"
          "$CLINE_DIR/data/settings/cline_mcp_settings.json|"
          "$HOME/.cline/data/settings/cline_mcp_settings.json",
          "."},
    Place{"Cline", "$CLINE_DIR|$HOME/.cline", "mcp.json"},
    Place{"Cline", editors, cline_storage},
    Place{"Windsurf", "$HOME", ".codeium/windsurf/mcp_config.json"},
    Place{"Devin", config_home, "devin/mcp_config.json devin/config.json"},
    Place{"Gemini CLI", "$GEMINI_CLI_HOME|$HOME", ".gemini/settings.json"},
    Place{"Zed", config_home, "zed/settings.json"},
    Place{"Zed", "$HOME", ".var/app/dev.zed.Zed/config/zed/settings.json"},
    Place{"opencode", config_home,
          "opencode/opencode.json opencode/opencode.jsonc opencode/config.json"},
    Place{"opencode", "$HOME/.opencode", opencode_files},
    Place{"opencode", "$OPENCODE_CONFIG_DIR", opencode_files},
    Place{"opencode", "$OPENCODE_CONFIG", "."},
    Place{"Codex", "$CODEX_HOME|$HOME/.codex", "config.toml"},
    Place{"Copilot CLI", "$COPILOT_HOME|$HOME/.copilot", "mcp-config.json"},
    Place{"Kiro", "$HOME/.kiro", kiro_files},
    Place{"Kiro", "$KIRO_HOME", kiro_files},  // which not every Kiro heeds
    Place{"Amazon Q", "$HOME/.aws/amazonq", amazon_files},
};

/// Here `folder` is beneath the project's.
constexpr std::array project_places{
    Place{claude_code, ".", ".mcp.json"},           Place{"Cursor", ".cursor", "mcp.json"},
    Place{"VS Code", ".vscode", "mcp.json"},        Place{"Roo Code", ".roo", "mcp.json"},
    Place{"Cline", ".cline", "mcp.json"},           Place{"Gemini CLI", ".gemini", "settings.json"},
    Place{"Zed", ".zed", "settings.json"},          Place{"opencode", ".", opencode_files},
    Place{"opencode", ".opencode", opencode_files}, Place{"Codex", ".codex", "config.toml"},
    Place{"Copilot CLI", ".github", "mcp.json"},    Place{"Kiro", ".kiro", kiro_files},
    Place{"Amazon Q", ".amazonq", amazon_files},    Place{"Devin", ".devin", devin_files},
};

constexpr std::array editor_places{
    Place{"VS Code", config_home, "Code/User Code*-*/User VSCodium*/User"},
    Place{"VS Code", mac_support, "Code/User Code*-*/User VSCodium*/User"},
    Place{"VS Code", "$HOME", ".vscod*/data/User .openvscode-server/data/User"},  // remote
    Place{"VS Code", "$HOME/.var/app", "*/config/Code*/User */config/VSCodium*/User"},
    Place{"VS Code", "$XDG_DATA_HOME|$HOME/.local/share", "code-server/User"},
    Place{"VS Code", "$VSCODE_PORTABLE", "user-data/User"},
    // Forks, which have an mcp.json elsewhere but run the same extensions.
    Place{"", config_home, "Cursor/User Windsurf/User Kiro/User"},
    Place{"", mac_support, "Cursor/User Windsurf/User Kiro/User"},
    Place{"", "$HOME", ".cursor-server/data/User .windsurf-server/data/User"},
};

void add_files(std::vector<Location>& found, const Place& place, Scope scope,
               const std::string& folder, const Disk& disk) {
    for (const auto pattern : split(folder.empty() ? "" : place.files, " ")) {
        for (auto& file : find_paths(folder, pattern, disk)) {
            if (std::ranges::count(found, file, &Location::file) == 0) {
                found.push_back({place.client, scope, std::move(file)});
            }
        }
    }
}

std::vector<Location> users_files(const Environment& environment, const Disk& disk) {
    std::vector<Location> editor_folders;
    for (const Place& place : editor_places) {
        add_files(editor_folders, place, Scope::user, locate(place.folder, environment), disk);
    }
    std::vector<Location> found;
    for (const Place& place : users_places) {
        add_files(found, place, Scope::user, locate(place.folder, environment), disk);
        for (const auto& editor : editor_folders) {
            if (place.folder == editors && (place.client != "VS Code" || !editor.client.empty())) {
                add_files(found, place, Scope::user, editor.file, disk);
            }
        }
    }
    return found;
}

void add_project_files(std::vector<Location>& found, const std::string& project, const Disk& disk,
                       std::string_view only = {}) {
    for (const Place& place : project_places) {
        if (only.empty() || place.client == only) {
            add_files(found, place, Scope::project, path::resolve(project, place.folder), disk);
        }
    }
}

/// The parents of `folder` up to the root of its git repository; none if it is in no repository.
Strings parents_in_repository(std::string folder, const Disk& disk) {
    Strings parents;
    while (disk.kind(path::join(folder, ".git")) == Disk::Kind::missing) {
        if (path::is_root(folder)) {
            return {};
        }
        folder = parents.emplace_back(path::parent(folder));
    }
    return parents;
}

}  // namespace

std::string locate(std::string_view choices, const Environment& environment,
                   std::string_view name) {
    for (const auto choice : split(choices, "|")) {
        const auto end = path::first_step(choice).size();
        // The XDG specification has a relative path ignored.
        if (const auto value = variable(environment, choice.substr(1, end - 1));
            choice.starts_with('$') && path::is_absolute(value)) {
            return path::resolve(path::clean(std::string(value).append(choice.substr(end))), name);
        }
    }
    return {};
}

std::string user_config_path(const Environment& environment) {
    return locate(config_home, environment, "mcpvisor/servers.json");
}

std::vector<Location> find_client_files(const Context& context, const Disk& disk) {
    auto found = users_files(context.environment, disk);
    add_project_files(found, context.workspace, disk);
    for (const auto& folder : parents_in_repository(context.workspace, disk)) {
        add_project_files(found, folder, disk, "opencode");
    }
    return found;
}

std::vector<Location> find_project_files(const std::string& project, const Disk& disk) {
    std::vector<Location> found;
    add_project_files(found, project, disk);
    return found;
}

bool is_users_file(const std::string& file, const Environment& environment, const Disk& disk) {
    return std::ranges::any_of(users_files(environment, disk), [&](const Location& location) {
        return disk.real_path(location.file) == disk.real_path(file);
    });
}

std::optional<std::string> project_folder(const std::string& file, const Environment& environment,
                                          const Disk& disk) {
    if (is_users_file(file, environment, disk)) {
        return std::nullopt;
    }
    const std::string parent(path::parent(file));
    std::string grandparent(path::parent(parent));
    // The farthest first, as .opencode/opencode.json is not of a project named .opencode.
    for (const auto& folder : {std::string(path::parent(grandparent)), grandparent, parent}) {
        if (std::ranges::count(find_project_files(folder, disk), file, &Location::file) > 0) {
            return folder;
        }
    }
    if (path::ends_with(file, ".vscode/settings.json") ||
        path::ends_with(file, ".claude-plugin/plugin.json")) {
        return grandparent;
    }
    return file.ends_with(".code-workspace") ? std::optional(parent) : std::nullopt;
}

Strings claude_settings_files(const std::string& project, const Environment& environment,
                              const Disk& disk) {
    Strings files{locate(claude_folder, environment, "settings.json"),
                  path::join(project, ".claude/settings.json"),
                  path::join(project, ".claude/settings.local.json")};
    std::erase(files, "");
    // Only those that exist, or a daemon would watch /etc for them.
    for (const auto* folder : {claude_policies, claude_policies_on_mac}) {
        for (const auto* pattern : {"managed-settings.json", "managed-settings.d/*.json"}) {
            for (auto& file : find_paths(folder, pattern, disk)) {
                files.push_back(std::move(file));
            }
        }
    }
    return files;
}

}  // namespace mcpvisor::config
