#include "mcpvisor/config/dialect.hpp"

#include <fmt/core.h>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/wildcards.hpp"
#include "mcpvisor/command/options.hpp"

namespace mcpvisor::config {
namespace {

using enum Trait;
using enum Unset;

// A file with an unknown path takes the first row whose section it has.
// clang-format off
constexpr auto dialects = std::to_array<Dialect>({
    {"mcpvisor", "/mcpvisor/servers.json", "mcpServers", fails,
     {shell_braces, env_prefix, workspace_folder, editor_names, tilde, double_dollar}},
    {"Claude Desktop", "/claude_desktop_config.json", "mcpServers", stays},
    {"Claude Code", "/.mcp.json", "mcpServers", stays,
     {shell_braces, flat, claude_settings, copilot_policy}},
    {"Claude Code", "/.claude-plugin/plugin.json", "mcpServers", stays,
     {shell_braces, claude_settings}},
    {"Claude Code", "/.claude.json", "mcpServers", stays,
     {shell_braces, projects, claude_settings}},
    {"Cursor", "/.cursor/mcp.json", "mcpServers", fails,
     {env_prefix, workspace_folder, editor_names}},
    {"VS Code", "/.vscode/mcp.json /User/mcp.json /User/profiles/*/mcp.json .code-workspace",
     "settings.mcp.servers mcp.servers servers", empties,
     {env_prefix, workspace_folder, editor_names, tilde, appends_path, copilot_policy}},
    {"Roo Code", "/.roo/mcp.json /mcp_settings.json", "mcpServers", stays,
     {env_prefix, workspace_folder}},
    {"Cline", "/cline_mcp_settings.json /.cline/mcp.json", "mcpServers", stays, {env_prefix}},
    {"Devin", "devin/mcp_config*.json devin/config*.json", "mcpServers", fails, {env_prefix}},
    {"Windsurf", "/mcp_config.json", "mcpServers", fails, {env_prefix}},
    {"Gemini CLI", "/.gemini/settings.json /gemini-cli/settings.json", "mcpServers", stays,
     {shell_braces, bare_dollar, empty_in_env, gemini_settings}},
    {"Zed", "/.zed/settings.json /zed/settings.json", "context_servers", stays,
     {extensions, needs_args}},
    {"Codex", "/.codex/config.toml", "mcp_servers", stays, {codex_policy}},
    {"opencode", "/opencode.json /opencode.jsonc", "mcp.servers mcp", empties, {bare_braces}},
    {"Copilot CLI", "copilot/mcp-config.json /.github/mcp.json", "mcpServers", stays,
     {shell_braces, bare_dollar, flat, copilot_policy}},
    {"Kiro", "kiro/settings/mcp.json /.kiro/agents/*.json", "mcpServers", stays,
     {shell_braces, env_prefix}},
    {"Amazon Q", "/.amazonq/*.json /.aws/amazonq/*.json", "mcpServers", stays, {env_prefix}},
});
// clang-format on

/// Tells a section from its namesakes: Gemini's `mcp` holds switches, and `servers` within
/// opencode's may be a server.
bool holds_servers(const Field& field) {
    const auto is_table = [](const Field& member) { return member.is(Node::Kind::table); };
    return is_table(field) && !field["command"].is(Node::Kind::list) &&
           !field["type"].is(Node::Kind::string) && std::ranges::any_of(field.members(), is_table);
}

std::optional<Field> filled_section(const Field& root, const Dialect& dialect) {
    for (const auto section : split(dialect.sections, " ")) {
        if (auto field = root.first_of(section); holds_servers(field)) {
            return field;
        }
    }
    return std::nullopt;
}

/// Its kind, name and line, and a scalar's text.
Node hollow(const Node& node) {
    return {.kind = node.kind, .text = node.text, .name = node.name, .line = node.line};
}

/// Hollow, but for the members that `names` lists.
Node with_only(const Node& node, std::string_view names) {
    auto kept = hollow(node);
    for (const Node& child : node.children) {
        if (command::WordList{names}.has(child.name)) {
            kept.children.push_back(child);
        }
    }
    return kept;
}

bool is_read_whole(const std::string& key) {
    const auto opens_section = [&](const Dialect& dialect) {
        return std::ranges::any_of(split(dialect.sections, " "), [&](std::string_view section) {
            return section.substr(0, section.find('.')) == key;
        });
    };
    return command::WordList{"defaults disabledMcpServers disabledMcpjsonServers"}.has(key) ||
           std::ranges::any_of(dialects, opens_section);
}

}  // namespace

const Dialect& dialect_of(const Field& root) {
    const auto ends_path = [&](std::string_view end) {
        return matches_wildcards(fmt::format("*{}", end), root.file());
    };
    for (const Dialect& dialect : dialects) {
        if (std::ranges::any_of(split(dialect.files, " "), ends_path)) {
            return dialect;
        }
    }
    for (const Dialect& dialect : dialects) {
        if (filled_section(root, dialect)) {
            return dialect;
        }
    }
    return dialects.front();
}

bool is_flat(const Field& root, const Dialect& dialect) {
    const auto is_server = [](const Field& member) {
        const auto launch = member.first_of("command url");
        return launch && !launch.is(Node::Kind::table);
    };
    return dialect.has(flat) && !root.first_of(dialect.sections) &&
           std::ranges::any_of(root.members(), is_server);
}

Field servers_of(const Field& root, const Dialect& dialect, Reader& reader) {
    if (is_flat(root, dialect)) {
        return root;
    }
    auto servers = filled_section(root, dialect).value_or(root.first_of(dialect.sections));
    for (const Dialect& other : dialects) {
        const auto stray = filled_section(root, other);
        if (!stray || *stray == servers) {
            continue;
        }
        const auto usual = split(dialect.sections, " ").back();
        if (servers) {
            reader.warn(
                stray->problem("it is ignored", fmt::format("move its servers to {}", usual)));
            continue;
        }
        servers = *stray;
        if (!dialect.is_ours()) {
            reader.warn(servers.problem(fmt::format("{} won't look here", dialect.client),
                                        fmt::format("rename it to {}", usual)));
        }
    }
    return servers;
}

Document parts_for_loading(const Document& whole) {
    const Field root(whole);
    const Dialect& dialect = dialect_of(root);
    const bool has_servers_at_top = is_flat(root, dialect);
    Document parts{whole.file, hollow(whole.root)};
    for (const Node& member : whole.root.children) {
        auto& kept = parts.root.children.emplace_back();
        if (has_servers_at_top || is_read_whole(member.name)) {
            kept = member;
        } else if (member.name == "projects" && dialect.has(projects)) {
            kept = hollow(member);
            for (const Node& project : member.children) {
                kept.children.push_back(with_only(project, "mcpServers disabledMcpServers"));
            }
        } else {
            kept =
                with_only(member, "command type args");  // these tell a server outside its section
        }
    }
    return parts;
}

std::vector<Field> projects_of(const Field& root, const Dialect& dialect) {
    return dialect.has(projects) ? root["projects"].members() : std::vector<Field>{};
}

std::optional<Field> project_of(const Field& root, const Dialect& dialect, const Reader& reader) {
    const auto& workspace = reader.context().workspace;
    const auto real = reader.disk().real_path(workspace);
    for (const auto& project : projects_of(root, dialect)) {
        const auto folder = path::clean(project.name());
        if (folder == workspace || folder == real) {
            return project;
        }
    }
    return std::nullopt;
}

}  // namespace mcpvisor::config
