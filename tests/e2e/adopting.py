"""Clients' configs in a scratch home, and mcpvisor as a package brings it."""

import json
import shutil
import subprocess

from project import MCPVISOR, PYTHON

ENTRY = {"command": PYTHON, "args": ["app.py"]}
COPY = ".local/share/mcpvisor/bin/mcpvisor"
HOOK = ".local/share/mcpvisor/hooks/claude-code"


def write_json(project, path, value):
    return project.write(path, json.dumps(value, indent=2) + "\n")


def write_config(project, path, *names):
    return write_json(project, path, {"mcpServers": {name: ENTRY for name in names}})


def entry_in(file, name):
    return json.loads(file.read_text())["mcpServers"][name]


def launch_entry(project, file, name):
    """Does what the file's client would."""
    entry = entry_in(file, name)
    client = project.launch(entry["command"], *entry["args"])
    client.greet()
    return client


def track(project, file):
    for words in ["init", "-q"], ["add", file.name]:
        subprocess.run(["git", *words], cwd=file.parent, env=project.environment(), check=True)
    return file


def succeed(project, *words, **options):
    done = project.cli(*words, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def npm_binary(project, folder="lib/node_modules/@mcpvisor/linux-x64/bin"):
    """A new file each time, as npm writes one."""
    binary = project.root / folder / "mcpvisor"
    binary.parent.mkdir(parents=True, exist_ok=True)
    binary.unlink(missing_ok=True)
    shutil.copy(MCPVISOR, binary)
    return binary


def install_claude_plugin(project, name, servers, is_enabled=True):
    """As Claude Code lays one out."""
    folder = project.home / f".claude/plugins/cache/market/{name}/1.0.0"
    write_json(project, folder / ".claude-plugin/plugin.json", {"name": name})
    write_json(project, folder / ".mcp.json", {"mcpServers": servers})
    installed = {"version": 2, "plugins": {f"{name}@market": [{"installPath": str(folder)}]}}
    write_json(project, project.home / ".claude/plugins/installed_plugins.json", installed)
    settings = {"enabledPlugins": {f"{name}@market": is_enabled}}
    write_json(project, project.home / ".claude/settings.json", settings)
    return folder


def snapshot(folder):
    return {
        str(path.relative_to(folder)): (path.stat().st_mode, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }
