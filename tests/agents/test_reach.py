"""`adopt` and `doctor` name the servers of the plugins that the real agents have installed."""

import json
from pathlib import Path

import pytest

import plugins
from plugins import PLUGIN, PLUGIN_ID, run
from project import PYTHON

SERVERS = {name: {"command": PYTHON, "args": [f"{name}.py"]} for name in ("charts", "tides")}


def named(project):
    """Each server's client and plugin, on which `adopt` and `doctor` must agree."""
    rows = json.loads(project.cli("adopt", "--json").stdout)["unsupervised"]
    assert json.loads(project.cli("doctor", "--json").stdout)["unsupervised"] == rows
    report = project.cli("doctor").stdout
    assert [name for name in SERVERS if name in report] == [row["name"] for row in rows]
    for row in rows:
        assert row["name"] in Path(row["file"]).read_text()
        assert row["plugin"] in report and row["reason"] in report
    return {row["name"]: (row["client"], row["plugin"]) for row in rows}


def named_elsewhere(project):
    here, project.folder = project.folder, project.root / "elsewhere"
    project.folder.mkdir(exist_ok=True)
    try:
        return named(project)
    finally:
        project.folder = here


@pytest.mark.parametrize("scope, file", [("user", ".mcp.json"), ("project", "plugin.json")])
def test_a_plugin_of_claude_code(project, scope, file):
    both = dict.fromkeys(SERVERS, ("Claude Code", f"plugin {PLUGIN_ID}"))
    plugins.install_in_claude_code(project, SERVERS, "--scope", scope, written_in=file)
    assert named(project) == both
    assert named_elsewhere(project) == both  # as the servers of other projects are
    for verb, expected in ("disable", {}), ("enable", both), ("uninstall", {}):
        run(project, "claude", "plugin", verb, PLUGIN_ID, "--scope", scope)
        assert named(project) == expected, verb


def test_a_plugin_that_claude_code_loads_from_its_skills_folder(project):
    run(project, "claude", "plugin", "init", PLUGIN)
    folder, id = project.home / ".claude/skills" / PLUGIN, f"{PLUGIN}@skills-dir"
    plugins.write_json(project, folder / ".mcp.json", {"mcpServers": SERVERS})
    assert f"plugin:{PLUGIN}:tides" in run(project, "claude", "mcp", "list")
    assert named(project) == dict.fromkeys(SERVERS, ("Claude Code", f"plugin {id}"))
    run(project, "claude", "plugin", "disable", id)
    assert named(project) == {}


def test_a_plugin_whose_servers_are_in_its_marketplace_entry(project):
    plugins.install_in_claude_code(project, SERVERS, written_in="marketplace.json")
    assert f"plugin:{PLUGIN}:tides" in run(project, "claude", "mcp", "list")
    assert named(project) == dict.fromkeys(SERVERS, ("Claude Code", f"plugin {PLUGIN_ID}"))


def test_a_plugin_that_gains_a_server_in_its_marketplace_folder(project):
    plugins.install_in_claude_code(project, {"charts": SERVERS["charts"]})
    source = plugins.folder_of_plugin(project) / ".mcp.json"
    plugins.write_json(project, source, {"mcpServers": SERVERS})
    assert f"plugin:{PLUGIN}:tides" in run(project, "claude", "mcp", "list")
    assert set(named(project)) == set(SERVERS)


def test_a_plugin_of_codex(project):
    def listed_by_codex():
        listed = run(project, "codex", "mcp", "list")
        return {name for name in SERVERS if name in listed}

    plugins.install_in_codex(project, SERVERS)
    assert listed_by_codex() == set(SERVERS)
    assert named(project) == dict.fromkeys(SERVERS, ("Codex", f"plugin {PLUGIN_ID}"))

    # Codex has no command that disables one.
    config = project.home / ".codex/config.toml"
    enabled = config.read_text()
    config.write_text(enabled.replace("enabled = true", "enabled = false"))
    assert not listed_by_codex() and named(project) == {}

    config.write_text(enabled)
    run(project, "codex", "plugin", "remove", PLUGIN_ID)
    assert named(project) == {}


@pytest.mark.parametrize("verb, scope", [("install", "user"), ("link", "workspace")])
def test_an_extension_of_gemini_cli(project, verb, scope):
    both = dict.fromkeys(SERVERS, ("Gemini CLI", f"extension {PLUGIN}"))
    project.folder = project.home / "weather"  # the user's scope is the home folder
    project.folder.mkdir()
    plugins.install_in_gemini(project, SERVERS, verb)
    assert named(project) == both
    run(project, "gemini", "extensions", "disable", "--scope", scope, PLUGIN)
    assert named(project) == {}
    assert named_elsewhere(project) == both
    run(project, "gemini", "extensions", "enable", "--scope", scope, PLUGIN)
    assert named(project) == both
