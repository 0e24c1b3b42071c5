"""Servers that are alive, but hung or bloated, and how they are shown."""

import json
import re
import signal
from datetime import datetime, timezone

import pytest

from client import failure_of
from processes import Process
from project import MCPVISOR
from terminal import Terminal
from waiting import until


def row(project):
    return json.loads(project.cli("status", "--json").stdout)["servers"][0]


def test_a_hang_is_shown_until_the_server_speaks(project):
    run = project.run()
    assert (row(project)["lastCall"], row(project)["oldestCallMs"]) == (None, None)
    server = Process.of(run.pid())
    server.send(signal.SIGSTOP)
    ids = [run.begin_call("whoami"), run.begin_call("whoami")]
    run.until(lambda: row(project)["inFlight"] == 2)  # one that is still held is just dropped
    run.notify("notifications/cancelled", requestId=ids[0])
    run.until(lambda: row(project)["unresponsive"])
    shown = row(project)
    assert (shown["state"], shown["inFlight"]) == ("ready", 1) and shown["oldestCallMs"] >= 5000
    assert 0 < shown["pssBytes"] <= shown["memoryBytes"]
    assert datetime.fromisoformat(shown["lastCall"]) < datetime.now(timezone.utc)
    assert " unresponsive " in project.cli("status").stdout
    server.send(signal.SIGCONT)
    run.answer(ids[1])
    assert not row(project)["unresponsive"] and run.pid() == server.pid
    assert "mcpvisor_unresponsive_total" in project.cli("metrics").stdout


def test_hang_timeout_replaces_it(project, era):
    run = project.run("--hang-timeout", "1s", era=era)
    server = Process.of(run.pid())
    server.send(signal.SIGSTOP)
    assert "hangTimeout" in failure_of(run.answer(run.begin_call("whoami")))
    assert run.pid() != server.pid and row(project)["lastStop"]["reason"] == "hung"


def test_max_memory_replaces_it_between_calls(project):
    project.server(prelude="def tool_grow(request):\n    globals()['ballast'] = b'x' * (100 << 20)")
    run = project.run("--max-memory", "80MiB")
    slow = run.begin_call("wait", gate=project.gate())
    server = Process.of(run.pid())
    run.call("grow")
    project.open_gate()
    assert "isError" not in run.answer(slow)["result"]
    until(lambda: not server.alive)
    assert run.version() == "1" and row(project)["lastStop"]["reason"] == "bloated"


def test_a_client_that_reads_slowly_does_not_make_its_server_look_hung(project):
    run = project.run("--hang-timeout", "200ms", "--verbose")
    run.is_reading = False
    id = run.begin_call("flood", count=100, size=100_000)
    until(lambda: (row(project)["oldestCallMs"] or 0) > 1000)
    run.is_reading = True
    assert "isError" not in run.answer(id)["result"]


@pytest.mark.parametrize("ending", ["q", "\x03"])
def test_status_watch_follows_the_servers_and_restores_the_terminal(project, ending):
    terminal = Terminal(project, MCPVISOR, "status", "--watch", columns=48)
    terminal.expect("0 servers")
    run = project.run("--name", "a\x1b[2Jb")
    terminal.expect("ready")
    run.begin_call("wait", gate=project.gate())
    terminal.until(lambda: re.search(r"ready +\S+ MiB +1 +1", terminal.text), "the call")
    project.open_gate()
    project.cli("stop", row(project)["id"])
    terminal.expect("stopped")
    assert (
        all(len(line) <= 48 for line in terminal.text.splitlines())
        and b"\x1b[2J" not in terminal.bytes
    )
    terminal.type(ending)
    assert terminal.wait() == 0 and terminal.modes() == terminal.first_modes
    assert terminal.bytes.endswith(b"\x1b[?25h\x1b[?1049l")
    terminal.close()
    assert project.cli("status", "--watch").returncode == 2


def test_status_lines_up_names_of_wide_characters(project):
    for name in ("天气", "météo", "weather"):
        project.run("--name", name)
    lines = project.cli("status").stdout.splitlines()[1:4]
    assert {line.partition("ready")[0] for line in lines} == {"天气     ", "météo    ", "weather  "}
