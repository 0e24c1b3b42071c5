#include "ignored_files.hpp"

#include <fmt/core.h>

#include <array>
#include <set>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/command/options.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/document/parse.hpp"

namespace mcpvisor::doctor {
namespace {

/// Where installers and guides put servers by mistake.
struct WrongPlace {
    std::string_view client;
    std::string_view users_folder;     ///< for `config::locate`
    std::string_view projects_folder;  ///< empty if there is none
    std::string_view files;            ///< in either, between spaces
    std::string_view users_place;      ///< where they belong
    std::string_view projects_place;
};

constexpr std::array wrong_places{
    WrongPlace{"Claude Code", config::claude_folder, ".claude",
               "settings.json settings.local.json mcp.json .mcp.json mcp_servers.json "
               "claude_desktop_config.json",
               "~/.claude.json, as claude mcp add --scope user does",
               ".mcp.json at the top of the project, as claude mcp add --scope project does"},
    WrongPlace{"Gemini CLI", "$GEMINI_CLI_HOME/.gemini|$HOME/.gemini", ".gemini",
               "mcp.json .mcp.json", "settings.json beside it", "settings.json beside it"},
    WrongPlace{"Codex", "$CODEX_HOME|$HOME/.codex", ".codex", "mcp.json config.json",
               "mcp_servers in config.toml beside it, as codex mcp add does",
               "mcp_servers in config.toml beside it"},
    WrongPlace{"Cursor", "$HOME/.cursor", ".cursor", ".mcp.json settings.json",
               "mcp.json beside it", "mcp.json beside it"},
    WrongPlace{"Copilot CLI", "$COPILOT_HOME|$HOME/.copilot", "", "mcp.json",
               "mcp-config.json beside it", ""},
};

/// They need not exist. `users` is the user's folder, if there is one.
std::set<std::string> files_in(const WrongPlace& place, const std::string& users,
                               const Strings& named, const std::string& workspace) {
    std::set<std::string> files(named.begin(), named.end());
    for (const auto name : split(named.empty() ? place.files : "", " ")) {
        files.insert(path::join(users, name));
        files.insert(path::join(path::resolve(workspace, place.projects_folder), name));
    }
    std::erase_if(files, [&](const std::string& file) {
        const auto folder = path::parent(file);
        const bool is_in_place =
            (!users.empty() && folder == users) ||
            (!place.projects_folder.empty() && path::name(folder) == place.projects_folder);
        return !is_in_place || !command::WordList{place.files}.has(path::name(file));
    });
    return files;
}

/// None if it can't be read: the file is its client's business.
Strings server_names_in(const std::string& file, const Disk& disk) {
    Strings names;
    try {
        const auto document = document::parse_or_empty(file, disk.read(file, 4 * mib).value_or(""));
        const auto section = document::Field(document).first_of("mcpServers mcp_servers servers");
        for (const auto& server : section.members()) {
            if (server.first_of("command url httpUrl")) {
                names.push_back(server.name());
            }
        }
    } catch (const Error&) {
        return {};
    }
    return names;
}

/// Those that the client has from another file.
void drop_known(Strings& names, const std::vector<config::Entry>& entries, std::string_view client,
                const std::string& file) {
    for (const auto& entry : entries) {
        if (entry.client == client && entry.file != file) {
            std::erase(names, entry.definition.name);
        }
    }
}

}  // namespace

Findings judge_ignored_files(const Strings& named, const std::vector<config::Entry>& entries,
                             const config::Context& context, const Disk& disk) {
    Findings findings;
    for (const WrongPlace& place : wrong_places) {
        const auto users = config::locate(place.users_folder, context.environment);
        for (const auto& file : files_in(place, users, named, context.workspace)) {
            auto names = server_names_in(file, disk);
            drop_known(names, entries, place.client, file);
            if (!names.empty()) {
                findings.push_back(
                    {.kind = Kind::config,
                     .weight = Weight::warning,
                     .cause = fmt::format("{}: {} reads no servers from this file, so it lacks {}",
                                          file, place.client, list_some(names, 10)),
                     .fix = fmt::format(
                         "move {} to {}", names.size() == 1 ? "it" : "them",
                         path::parent(file) == users ? place.users_place : place.projects_place),
                     .server = names.size() == 1 ? names.front() : "",
                     .file = file});
            }
        }
    }
    return findings;
}

}  // namespace mcpvisor::doctor
