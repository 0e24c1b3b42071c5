"""What a server inherits, and so which sessions share it."""

import os
from pathlib import Path

import pytest

SESSION_VARIABLES = {
    "claude": [
        f"CLAUDE_CODE_{name}"
        for name in (
            *("SESSION_ID", "MESSAGING_SOCKET", "MESSAGING_TOKEN"),
            *("CHILD_NOTES_DIR", "LAUNCHED_BY_SESSION_IDS"),
        )
    ],
    "codex": ["PATH"],
    "opencode": ["OPENCODE_PID", "npm_config_user_agent"],
    "copilot": ["COPILOT_AGENT_SESSION_ID"],
}


def session_of(agent, number):
    path = f"/h/.codex/tmp/arg0-linux/codex-arg0aBcDe{number}:{os.defpath}"
    value = path if agent == "codex" else f"0123456789abcdef-{number}"
    return dict.fromkeys(SESSION_VARIABLES[agent], value)


def environment_of(client):
    entries = Path(f"/proc/{client.pid()}/environ").read_text().split("\0")
    return dict(entry.split("=", 1) for entry in entries if entry)


@pytest.mark.parametrize("share", ["workspace", "single"])
@pytest.mark.parametrize("agent", SESSION_VARIABLES)
def test_two_sessions_of_an_agent_share(project, daemon, agent, share):
    first, second = (
        project.run("--share", share, verb="connect", env=session_of(agent, n)) for n in (1, 2)
    )
    assert first.pid() == second.pid()


def test_two_sessions_of_codex_share_a_named_server(daemon):
    daemon.configure(a=daemon.entry())
    first, second = (daemon.connect(env=session_of("codex", n)) for n in (1, 2))
    assert first.pid() == second.pid() and environment_of(first)["PATH"] == os.defpath


@pytest.mark.parametrize("share", ["workspace", "single"])
def test_a_dropped_variable_parts_no_sessions(project, daemon, share):
    flags = ("--share", share, "--drop-env", "MY_*", "--pass-env", "LANG")
    first, second = (
        project.run(*flags, verb="connect", env={"MY_TOKEN": f"0123456789-{n}"}) for n in (1, 2)
    )
    assert first.pid() == second.pid() and "MY_TOKEN" not in environment_of(first)


def test_a_passed_variable_reaches_the_server_and_parts_sessions(project, daemon):
    for pane in "12":
        client = project.run("--pass-env", "TMUX_P*", verb="connect", env={"TMUX_PANE": pane})
        assert environment_of(client)["TMUX_PANE"] == pane


def test_run_gives_all_that_is_not_dropped(project):
    given = {**session_of("claude", 1), **session_of("codex", 1)}
    got = environment_of(project.run("--drop-env", "GONE", "--poll", env={**given, "GONE": "1"}))
    assert given.items() <= got.items() and "GONE" not in got
