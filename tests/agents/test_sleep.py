"""Sleep through what changes between a user's sessions."""

import json
import subprocess
from pathlib import Path

import pytest

from processes import Process
from waiting import until

HABITS = {"unknown": ["server/discover"], "asks_for_roots": True}


def git(project, *words):
    author = "-c", "user.name=Ann", "-c", "user.email=ann@example.org"
    subprocess.run(["git", *author, *words], cwd=project.folder, env=project.env, check=True)


def begin_day(project, day, terminal):
    """In a new worktree, with a new ssh-agent and another terminal. Codex passes on only TERM."""
    folder = project.root / f"worktree-{day}"
    git(project, "worktree", "add", "--quiet", folder)
    project.folder = folder
    project.env |= {
        "PWD": str(folder),
        "SSH_AUTH_SOCK": str(project.root / f"ssh-{day}/agent"),
        "SSH_AGENT_PID": str(1000 + day),
        "TERM": terminal,
    }


def is_at_rest(project):
    [row] = json.loads(project.cli("status", "--json").stdout)["servers"]
    return row["asleep"] and not row["checkPending"]


def test_a_server_is_asleep_in_a_new_worktree_with_new_variables(agent, project):
    project.server(start_gate=project.gate(), **HABITS)
    project.open_gate()
    agent.adopt("--lazy")
    git(project, "init", "--quiet")
    git(project, "add", ".")
    git(project, "commit", "--quiet", "--message", "Begin")
    for day, terminal in (1, "xterm-256color"), (2, "tmux-256color"):
        begin_day(project, day, terminal)
        session = agent.start()
        session.value("whoami")
        tools = session.tools()
        session.finish()
    assert "whoami" in tools and len(project.starts()) == 2

    begin_day(project, 3, "xterm-kitty")
    Path(project.gate()).unlink()  # so that only the store can answer
    session = agent.start()
    assert session.tools() == tools, project.cli("status").stdout
    project.open_gate()
    until(lambda: len(project.starts()) == 3 and is_at_rest(project), "the check to end")
    check = project.starts()[2]
    assert project.messages("tools/list", check["pid"])
    assert not Process(check["pid"], check["started"]).alive

    assert session.value("whoami")["pid"] == project.starts()[3]["pid"]
    session.finish()


def expect_a_session_that_starts_nothing(agent, project):
    before = project.starts()
    session = agent.start()
    assert is_at_rest(project), project.cli("status").stdout
    assert "whoami" in session.tools()
    session.finish()
    project.expect_nothing_left()
    assert project.starts() == before


def test_a_session_without_a_call_leaves_a_whole_profile(agent, project):
    project.server(**HABITS)
    agent.adopt("--lazy")
    agent.start().finish()
    project.expect_nothing_left()
    expect_a_session_that_starts_nothing(agent, project)


def test_so_does_one_that_ends_before_its_server_has_answered(agent, project):
    if agent.waits_for_servers:
        pytest.skip("this agent waits for its servers")
    project.server(start_gate=project.gate(), **HABITS)
    agent.make_server_optional()
    agent.adopt("--lazy")
    for _ in range(1 if agent.has_newest_handshake else 2):
        before = project.starts()
        session = agent.start()
        until(lambda: project.starts() != before, "the server to start")
        assert not session.tools()
        session.finish()
        project.open_gate()
        project.expect_nothing_left()
        Path(project.gate()).unlink()
    expect_a_session_that_starts_nothing(agent, project)
