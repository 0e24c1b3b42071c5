"""Plugins in local folders, which each agent installs with its own commands."""

import json
import subprocess

from waiting import PATIENCE

QUIET = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
PLUGIN, MARKET = "kit", "shop"
PLUGIN_ID = f"{PLUGIN}@{MARKET}"


def run(project, *words, input=""):
    """Runs a command to its end, and returns all that it printed."""
    done = subprocess.run(
        list(map(str, words)),
        cwd=project.folder,
        env=project.environment(QUIET),
        input=input,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def write_json(project, path, value):
    return project.write(path, json.dumps(value, indent=2))


def folder_of_plugin(project):
    return project.root / MARKET / PLUGIN


def install_in_claude_code(project, servers, *flags, written_in=".mcp.json"):
    folder = folder_of_plugin(project)
    folder.mkdir(parents=True, exist_ok=True)
    manifest = {"name": PLUGIN, "version": "1.0.0"}
    plugins = [{"name": PLUGIN, "source": f"./{PLUGIN}"}]
    if written_in == "marketplace.json":
        plugins[0] |= {**manifest, "strict": False, "mcpServers": servers}
    else:
        if written_in == "plugin.json":
            manifest["mcpServers"] = servers
        else:
            write_json(project, folder / written_in, {"mcpServers": servers})
        write_json(project, folder / ".claude-plugin/plugin.json", manifest)
    market = {"name": MARKET, "owner": {"name": "Ann"}, "plugins": plugins}
    write_json(project, folder.parent / ".claude-plugin/marketplace.json", market)
    run(project, "claude", "plugin", "marketplace", "add", folder.parent)
    run(project, "claude", "plugin", "install", PLUGIN_ID, *flags)


def install_in_codex(project, servers):
    folder = folder_of_plugin(project)
    manifest = {"name": PLUGIN, "version": "1.0.0", "mcpServers": "./.mcp.json"}
    write_json(project, folder / ".mcp.json", {"mcpServers": servers})
    write_json(project, folder / ".codex-plugin/plugin.json", manifest)
    plugins = [{"name": PLUGIN, "source": {"source": "local", "path": f"./{PLUGIN}"}}]
    market = {"name": MARKET, "plugins": plugins}
    write_json(project, folder.parent / ".agents/plugins/marketplace.json", market)
    run(project, "codex", "plugin", "marketplace", "add", folder.parent)
    run(project, "codex", "plugin", "add", PLUGIN_ID)


def install_in_gemini(project, servers, verb="install"):
    folder = folder_of_plugin(project)
    manifest = {"name": PLUGIN, "version": "1.0.0", "mcpServers": servers}
    write_json(project, folder / "gemini-extension.json", manifest)
    project.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    settings = {"privacy": {"usageStatisticsEnabled": False}}
    write_json(project, project.home / ".gemini/settings.json", settings)
    run(project, "gemini", "extensions", verb, "--consent", folder, input="y\n")
