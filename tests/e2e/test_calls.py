"""Calls that never end, work that outlasts its call, and state that is lost between calls."""

import json
import signal

import pytest

from client import failure_of, text_of
from processes import Process
from waiting import until

JOB = """
def tool_job(request):
    import subprocess
    work = "import time\\nwhile time.process_time() < 0.6: sum(range(99999)); time.sleep(0.002)"
    subprocess.Popen([sys.executable, "-c", work + "\\nopen('done', 'w')"], start_new_session=True)
"""


def notes(client, tool="whoami"):
    """What the next result has beside the server's own text."""
    own, *added = client.answer(client.begin_call(tool))["result"]["content"]
    assert "pid" in json.loads(own["text"])
    return [item["text"] for item in added]


@pytest.mark.parametrize("verb", ["run", "connect"])
def test_a_call_past_its_timeout_is_cancelled_once(project, daemon, era, verb):
    client = project.run("--call-timeout", "1s", era=era, verb=verb)
    pid = client.pid()
    call = client.begin_call("wait", gate=project.gate())
    assert "callTimeout" in failure_of(client.answer(call))
    until(lambda: any(entry["tool"] == "wait" for entry in project.journal("returned")))
    assert client.pid() == pid
    assert len(client.answers(call)) == len(project.messages("notifications/cancelled")) == 1


@pytest.mark.parametrize("verb", ["run", "connect"])
def test_the_next_result_tells_of_an_idle_stop(project, daemon, era, verb):
    client = project.run("--idle-stop", "300ms", era=era, verb=verb)
    pid = client.pid()
    until(lambda: pid not in {process.pid for process in project.processes()})
    (note,) = notes(client)
    assert "restarted" in note and "idleStop" in note and "is gone" in note


def test_an_idle_stop_after_a_read_only_call_needs_no_note(project, era):
    look = {"name": "look", "inputSchema": {}, "annotations": {"readOnlyHint": True}}
    project.server(extra_tools=[look])
    client = project.run("--idle-stop", "300ms", era=era)
    server = Process.of(client.call("look")["pid"])
    until(lambda: not server.alive)
    assert notes(client, "look") == []


def test_a_crash_is_told_only_if_something_may_have_been_held(project):
    look = {"name": "look", "inputSchema": {}, "annotations": {"readOnlyHint": True}}
    project.server(extra_tools=[look], children=[{}])
    client = project.run("--backoff", "1ms")
    client.tools()

    def crash_after(tool):
        starts = len(project.starts())
        Process.of(client.call(tool)["pid"]).send(signal.SIGKILL)
        until(lambda: len(project.starts()) > starts)
        return notes(client, "look")

    assert crash_after("look") == []
    (note,) = crash_after("whoami")
    assert "SIGKILL" in note and notes(client) == []


def test_a_killed_daemon_is_told_to_the_client_and_not_to_a_guest(project, daemon):
    daemon.configure(a=daemon.entry())
    client = daemon.connect()
    client.pid()
    daemon.process().send(signal.SIGKILL)
    client.expect_stderr("connected to the daemon")
    called = project.cli("call", "a", "whoami", "--json")
    assert called.returncode == 0 and "restarted" not in called.stdout
    assert "daemon" in text_of(client.answer(client.begin_call("whoami")))
    assert notes(client) == []


def test_an_idle_stop_waits_for_a_job_and_not_for_an_idle_child(project):
    project.server(prelude=JOB)
    client = project.run("--idle-stop", "300ms")
    client.call("spawn")
    client.call("job")
    server = Process.of(client.pid())
    until(lambda: not server.alive)
    assert (project / "done").exists()
