"""mcpvisor's promises, as each agent's model meets them."""

import json

import pytest

from processes import Process

LEGACY = {"unknown": ["server/discover"]}  # as most servers are
MODERN = {}


def tool(name, *arguments):
    properties = {argument: {"type": "string"} for argument in arguments}
    return {"name": name, "inputSchema": {"type": "object", "properties": properties}}


@pytest.mark.parametrize("era", [LEGACY, MODERN], ids=["legacy", "modern"])
def test_one_session_outlives_edits_a_broken_build_and_a_crash(agent, project, era):
    if era is MODERN and not agent.probes:
        pytest.skip("this agent has only the legacy era")
    project.server(version="first", extra_tools=[tool("forecast", "city")], **era)
    agent.adopt()
    [config] = json.loads(project.cli("adopt", "--json").stdout)["configs"]
    assert (config["file"], config["servers"][0]["state"]) == (str(agent.config), "run")

    session = agent.start()
    assert session.value("whoami")["version"] == "first"
    assert bool(project.messages("server/discover")) == agent.probes
    assert bool(project.messages("initialize")) == (era is LEGACY)
    assert len(project.starts()) == 1

    tools = [tool("forecast", "city", "days"), tool("tides")]
    project.server(version="edited", extra_tools=tools, **era)
    assert session.value("whoami")["version"] == "edited"

    project.write("app.py", "def unfinished(")
    assert "SyntaxError" in session.call("whoami")
    project.server(version="fixed", extra_tools=tools, **era)
    before = session.value("whoami")
    assert before["version"] == "fixed"

    assert "out of cheese" in session.call("exit", say="out of cheese")
    assert session.value("whoami")["pid"] != before["pid"]
    assert len(project.calls("exit")) == 1

    # Many turns after the edit, so that an agent that ever lists again has done so.
    assert ("tides" in session.tools()) == agent.sees_new_tools
    assert ("days" in session.tools()["forecast"]["properties"]) == agent.sees_new_arguments
    session.finish()
    project.expect_nothing_left()


def test_two_sessions_share_a_process_that_starts_once(agent, project):
    project.server(**LEGACY)
    agent.adopt("--share", "demo")
    first = agent.start()
    pid = first.value("whoami")["pid"]
    second = agent.start()
    assert second.value("whoami")["pid"] == pid, project.cli("status").stdout
    assert first.value("whoami")["pid"] == pid
    first.kill()
    assert second.value("whoami")["pid"] == pid
    second.finish()
    assert len(project.starts()) == 1


def test_a_server_cleans_up_as_it_does_without_mcpvisor(agent, project):
    def ending():
        """Of a server that, like one with a socket open, outlives its input."""
        project.server(ignore_eof=True, clean_up=0.03, **LEGACY)
        session = agent.start()
        server = Process.of(session.value("whoami")["pid"])
        session.finish()
        project.expect_nothing_left()
        own = [entry for entry in project.journal() if entry["pid"] == server.pid]
        signals = [entry["name"] for entry in own if entry["event"] == "signal"]
        return signals, any(entry["event"] == "cleaned" for entry in own)

    direct, cleaned_directly = ending()
    agent.adopt()
    supervised, cleaned = ending()
    assert direct[0] == supervised[0] == agent.ends_with
    # To many servers, the same signal again means "stop cleaning up".
    assert supervised.count(agent.ends_with) == 1
    assert cleaned and cleaned_directly


def test_nothing_is_left_after_kill_9(agent, project):
    children = [{"stubborn": True}, {"session": True, "orphan": True, "stubborn": True}]
    project.server(ignore_eof=True, ignore_term=True, children=children, **LEGACY)
    agent.adopt()
    session = agent.start()
    server = Process.of(session.value("whoami")["pid"])
    assert server in project.processes() and len(project.journal("child")) == 2
    session.kill()
    project.expect_nothing_left()


@pytest.mark.parametrize("era", [LEGACY, MODERN], ids=["legacy", "modern"])
def test_a_second_session_starts_nothing_until_it_calls(agent, project, era):
    if era is MODERN and not agent.probes:
        pytest.skip("this agent has only the legacy era")
    project.server(**era)
    agent.adopt("--lazy")
    first = agent.start()
    first.value("whoami")
    tools = first.tools()
    first.finish()
    second = agent.start()
    assert second.tools() == tools
    assert len(project.starts()) == 1, project.cli("status").stdout
    assert second.value("whoami")["pid"] == project.starts()[1]["pid"]
    second.finish()


def test_a_server_is_written_in_one_session(agent, project):
    project.write("app.py", "def unfinished(")
    agent.adopt("--dev", "demo")
    session = agent.start()
    assert "SyntaxError" in session.call("mcpvisor_tools")

    project.server(extra_tools=[tool("forecast", "city")], **LEGACY)
    assert "forecast" in session.call("mcpvisor_tools")
    project.server(extra_tools=[tool("forecast", "city", "days"), tool("tides", "port")], **LEGACY)
    added = session.call("mcpvisor_call", name="tides", arguments={"port": "Bergen"})
    assert "Bergen" in added and "Added: tides. Changed: forecast." in added
    changed = {"city": "Oslo", "days": "3"}
    assert session.value("mcpvisor_call", name="forecast", arguments=changed) == changed
    session.finish()
