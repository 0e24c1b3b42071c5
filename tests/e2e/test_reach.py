"""`adopt` and `doctor` name every server that is not supervised, and say why."""

import json
import shlex

import pytest

from adopting import (
    ENTRY,
    entry_in,
    install_claude_plugin,
    succeed,
    track,
    write_config,
    write_json,
)
from project import MCPVISOR
from terminal import Terminal


def unsupervised(project, command="adopt"):
    rows = json.loads(project.cli(command, "--json").stdout)["unsupervised"]
    return {row["name"]: row for row in rows}


@pytest.mark.parametrize("command", ["adopt", "doctor"])
def test_each_is_named_with_a_command_that_supervises_it(project, command):
    users = write_config(project, project.home / ".cursor/mcp.json", "first")
    track(project, write_config(project, ".cursor/mcp.json", "tracked"))
    write_config(project, project.root / "api/.mcp.json", "elsewhere")
    write_json(project, project.home / ".claude.json", {"projects": {f"{project.root}/api": {}}})
    install_claude_plugin(project, "pl", {"bundled": ENTRY, "hosted": {"url": "http://a.invalid"}})
    said = succeed(project, "adopt", "--all", "--yes")
    assert all(name in said for name in ("tracked", "elsewhere", "bundled", "hosted"))
    write_json(project, users, {"mcpServers": {"first": entry_in(users, "first"), "new": ENTRY}})

    rows = unsupervised(project, command)
    clues = {"new": "since", "tracked": "git", "elsewhere": "not been", "bundled": "update"}
    assert rows.keys() == {*clues, "hosted"} and rows["bundled"]["plugin"] == "plugin pl@market"
    assert all(clue in rows[name]["reason"] for name, clue in clues.items())
    assert all(row["reason"] in project.cli(command).stdout for row in rows.values())
    for name in clues:
        program, *words = shlex.split(rows[name]["mend"])
        succeed(project, *words, "--yes", executable=program)
    assert unsupervised(project, command).keys() == {"hosted"}


@pytest.mark.parametrize(
    "file", ["home/.config/devin/mcp_config.json", "weather/.devin/mcp_config.json"]
)
def test_devins_files_are_found(project, file):
    write_config(project, project.root / file, "a")
    assert unsupervised(project)["a"]["client"] == "Devin"


def test_all_gives_a_summary_and_the_diff_on_request(project):
    file = write_config(project, project.home / ".cursor/mcp.json", *(f"s{n}" for n in range(12)))
    terminal = Terminal(project, MCPVISOR, "adopt", "--all", "--lazy", columns=200)
    terminal.expect("[y/N]")
    assert terminal.text.startswith("This has mcpvisor supervise 12 servers in 1 file")
    assert len(terminal.text.splitlines()) < 10 and "watching nothing" not in terminal.text
    terminal.type("d\n")
    terminal.expect("[y/N]", 2)
    assert f"+++ {file}" in terminal.text
    terminal.type("y\n")
    assert terminal.wait() == 0 and "Next, restart your clients" in terminal.text
    terminal.close()


def test_a_name_from_a_plugin_cannot_steer_the_terminal(project):
    install_claude_plugin(project, "pl", {"a\x1b]0;b\x07\n": ENTRY})
    said = succeed(project, "adopt")
    assert "pl@market" in said and "\x1b" not in said and "\x07" not in said
