"""Every command asks all supervisors at once, however many are suspended or files are left."""

import json
import shutil
import signal
import socket
import time

import pytest

from project import MCPVISOR, PYTHON
from terminal import Terminal
from test_trace import Trace
from waiting import PATIENCE, until

CROWD = 100
GRACE = 0.1  # for a suspended supervisor; one by one, the crowd would take 10 s
FAR_LESS = 3

LISTENER = f"""
import socket, sys
sockets = [socket.socket(socket.AF_UNIX) for _ in range({CROWD})]
for number, end in enumerate(sockets):
    end.bind(f"{{sys.argv[1]}}/run-0{{number}}.sock")
    end.listen()
print("listening", file=sys.stderr, flush=True)
sys.stdin.read()
"""
FEW_FILES = ["sh", "-c", 'ulimit -n 28 && exec "$@"', "sh"]


@pytest.fixture
def crowd(project):
    """One suspended process stands for many runs, whose sockets sort before a real one's."""
    program = project.launch(PYTHON, "-c", LISTENER, project.runtime)
    program.expect_stderr("listening")
    with program.process.suspended():
        yield


def timed(action):
    began = time.monotonic()
    result = action()
    return result, time.monotonic() - began


@pytest.mark.parametrize(
    "words, shown",
    [
        ("status", "ready"),
        ("status weather --json", "ready"),
        ("logs weather", "ready"),
        ("metrics", "weather"),
        ("start weather", "ready"),
        ("stop weather", "stopped"),
        ("restart weather", "ready"),
        ("wait weather", "ready"),
        ("tools weather", "whoami"),
        ("call weather whoami", "pid"),
    ],
)
def test_suspended_runs_cost_a_command_no_more_than_one_does(project, crowd, words, shown):
    project.run()
    done, took = timed(lambda: project.cli(*words.split(), cwd=project.home))
    assert done.returncode == 0 and shown in done.stdout and took < FAR_LESS
    assert done.stderr.count("doesn't answer") == CROWD


def test_nor_completion(project, crowd):
    project.run()
    done, took = timed(lambda: project.cli("__complete", "mcpvisor stop w"))
    assert "weather" in done.stdout and took < FAR_LESS


def test_nor_doctor(project, crowd):
    done, took = timed(lambda: project.cli("doctor"))
    assert done.stdout.count("doesn't answer") == CROWD and took < 4  # its patience for others


def test_nor_those_that_follow(project, daemon, crowd):
    run = project.run()
    trace, took = timed(lambda: Trace(project, "weather"))
    trace.program.expect_stderr("tracing")
    run.pid()
    assert trace.lines(2) and took < FAR_LESS

    path = project.root / "events"
    with path.open("wb") as output:
        events = project.launch(MCPVISOR, "events", stdout=output)
    _, took = timed(lambda: events.expect_stderr("doesn't answer", CROWD))
    assert project.cli("restart", "weather").returncode == 0 and took < FAR_LESS
    until(lambda: "weather: ready" in path.read_text())

    rpc = project.launch(MCPVISOR, "rpc", "--all")
    for method in "events/subscribe", "status", "server/restart":
        answer, took = timed(lambda: rpc.request(method, {"name": "weather"}))
        assert "result" in answer and took < FAR_LESS

    screen = Terminal(project, MCPVISOR, "status", "--watch")
    _, took = timed(lambda: screen.expect("weather"))
    screen.type("q")
    assert screen.wait() == 0 and took < FAR_LESS
    screen.close()


def test_a_command_that_has_its_server_does_not_wait_for_a_suspended_run(project, daemon):
    project.run()
    other = project.run("--name", "other")
    with other.process.suspended():
        for target in "weather", daemon.row("weather")["id"]:
            until(lambda: timed(lambda: project.cli("status", target))[1] < GRACE)
        # The suspended one might have had a nearer server of that name.
        assert timed(lambda: project.cli("status", "weather", cwd=project.home))[1] > GRACE


def test_a_run_that_goes_on_is_followed_from_then_on(project):
    run = project.run()
    with run.process.suspended():
        trace = Trace(project)
        trace.program.expect_stderr("tracing")
    until(lambda: run.pid() and trace.lines())


def test_a_follower_finds_runs_in_a_runtime_folder_that_was_made_anew(project):
    project.run("--name", "before")
    trace = Trace(project)
    shutil.rmtree(project.runtime)
    run = project.run()
    until(lambda: run.pid() and trace.lines())


def test_a_follower_finds_a_daemon_that_starts_while_it_waits_for_a_slow_run(project, daemon):
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(project.runtime / "daemon.sock"))
    path = project.root / "events"
    with socket.socket(socket.AF_UNIX) as slow, path.open("wb") as output:
        slow.bind(str(project.runtime / "run-0.sock"))
        slow.listen()
        slow.settimeout(PATIENCE)
        events = project.launch(MCPVISOR, "events", stdout=output)
        with slow.accept()[0]:
            (project.runtime / "run-0.sock").unlink()
            daemon.serve(a=daemon.entry())
            events.expect_stderr("doesn't answer")
            until(lambda: "a: ready" in path.read_text())


def test_a_low_limit_on_open_files_loses_no_supervisor(project, daemon):
    runs = [project.start("--no-watch", "--name", "a", command=["cat"]) for _ in range(30)]
    until(lambda: len(daemon.rows()) == len(runs))

    def limited(*words):
        path = project.root / f"output-{len(project.programs)}"
        with path.open("wb") as output:
            program = project.launch(*FEW_FILES, MCPVISOR, *words, stdout=output)
        assert program.wait() == 0, program.stderr
        return json.loads(path.read_text())["servers"]

    assert len(limited("status", "--json")) == len(runs)
    assert len(limited("stop", "a", "--no-wait", "--json")) == len(runs)
    daemon.rpc()[1].ask("hello")  # or the daemon would inherit the limit
    rpc = project.launch(*FEW_FILES, MCPVISOR, "rpc", "--all")
    rpc.request("events/subscribe")
    assert len(rpc.request("status")["result"]["servers"]) == len(runs)
    # A follower needs a file for each, and says so.
    project.launch(*FEW_FILES, MCPVISOR, "events").expect_stderr("ulimit -n")

    for run in runs[:25]:
        run.process.send(signal.SIGSTOP)
    try:
        until(lambda: all(run.process.state == "T" for run in runs[:25]))
        assert len(limited("status", "--json")) == 5
    finally:
        for run in runs:
            run.process.send(signal.SIGCONT)
