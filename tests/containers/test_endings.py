"""However a tree ends, its container is stopped and removed, and nobody else's is."""

import json
import signal
import time

import pytest

from engines import IS_EMULATED
from project import MCPVISOR
from waiting import until

BRISK = "--eof-timeout", "200ms", "--stop-timeout", "200ms", "--no-watch", "--name", "a"
FORMS = "plain", "env", "sh", "script-exec", "script"


def keeper_of(supervisor):
    (keeper,) = (one for one in supervisor.children if one.command.startswith("mcpvisor-keeper"))
    return keeper


def kill(*victims):
    for number in signal.SIGSTOP, signal.SIGKILL:
        for victim in victims:
            victim.send(number)


def cut_short(run, engine):
    """Spares the test another long stop."""
    kill(run.process)
    engine.ask("kill", "notes")


class Window:
    """A client with a server in a container, under `run` unless an ending wants otherwise."""

    def __init__(self, project, engine, command):
        self.project, self.engine, self.command = project, engine, command

    def open(self, *flags, **options):
        self.client = self.project.run(*BRISK, *flags, command=self.command, **options)
        return self.meet(self.client.process)

    def meet(self, supervisor):
        self.supervisor = supervisor
        self.container = self.client.call("whoami")
        # Until then a container behind a wrapper is unknown, as it is while it is being created.
        until(lambda: self.project.records("containers"), "the keeper to take note")
        return self

    def end_of_input(self):
        assert self.open().client.finish() == 0

    def client_killed(self):
        parent = "sh", "-c", 'exec 3<&0; "$@" <&3 & wait', "client"
        kill(self.open(under=parent).client.process)

    def sigterm(self):
        self.open().supervisor.send(signal.SIGTERM)

    def stop(self):
        self.open()
        assert self.project.cli("stop", "a").returncode == 0
        assert self.container not in self.engine.all()

    def idle_stop(self):
        self.open("--idle-stop", "3s")

    def run_killed(self):
        kill(self.open().supervisor)

    def daemon_killed(self):
        entry = {"command": self.command[0], "args": self.command[1:], "watch": []}
        entry["env"] = self.engine.env
        config = self.project.write("servers.json", json.dumps({"mcpServers": {"a": entry}}))
        daemon = self.project.launch(MCPVISOR, "serve", "-c", config)
        until((self.project.runtime / "daemon.sock").exists, "the daemon")
        self.client = self.project.launch(MCPVISOR, "connect", "a", "-c", config)
        self.client.greet()
        self.meet(daemon.process)
        kill(self.client.process, daemon.process)

    def both_killed(self):
        self.open()
        kill(self.supervisor, keeper_of(self.supervisor))
        self.client.wait()
        self.project.start("--no-watch", command=["cat"])

    def reload(self):
        self.project.write("source", "1")
        flags = [flag for flag in BRISK if flag != "--no-watch"]
        self.client = self.project.run(*flags, "--watch", "source", command=self.command)
        self.meet(self.client.process)
        self.project.write("source", "2")

    def restart(self):
        self.open()
        assert self.project.cli("restart", "a").returncode == 0

    def crash(self):
        self.open().client.failed_call("crash")

    def engines_client_killed(self):
        family = [keeper_of(self.open().supervisor)]
        for member in family:
            family += member.children
        start = f"{self.engine.program} run "
        kill(*(member for member in family if member.command.startswith(start)))

    def keeper_killed(self):
        kill(keeper_of(self.open().supervisor))


FINAL = "end_of_input client_killed sigterm stop idle_stop run_killed daemon_killed both_killed"
FOLLOWED = "reload restart crash engines_client_killed keeper_killed"


def cases(endings):
    """An emulator is slow, so there each ending gets the plain form and one other."""
    for number, ending in enumerate(endings.split()):
        other = FORMS[1 + number % 4]
        for form in ("plain", other) if IS_EMULATED else FORMS:
            yield ending, form, "stubborn"
        for form in (FORMS[number % 5],) if IS_EMULATED else FORMS:
            yield ending, form, "polite"


@pytest.mark.parametrize("ending, form, habit", cases(FINAL))
def test_it_is_removed(project, engine, ending, form, habit):
    window = Window(project, engine, project.wrap(form, engine.command("--rm", habit=habit)))
    getattr(window, ending)()
    until(lambda: window.container not in engine.all(), "its removal")
    assert "can't" not in window.client.stderr


@pytest.mark.parametrize("ending, form, habit", cases(FOLLOWED))
def test_its_successor_finds_the_name_free(project, engine, stranger, ending, form, habit):
    command = engine.command("--rm", "--name", "notes", habit=habit)
    window = Window(project, engine, project.wrap(form, command))
    getattr(window, ending)()
    until(lambda: window.container not in engine.all(), "its removal")
    assert {window.client.call("whoami"), stranger} == engine.all()
    assert "in use" not in window.client.stderr and "can't" not in window.client.stderr


@pytest.mark.parametrize("form", ["plain", "script"])
@pytest.mark.parametrize("ending", ["end_of_input", "run_killed", "both_killed"])
def test_it_gets_its_own_time_and_a_reopened_window_waits(project, engine, ending, form):
    options = "--rm", "--name", "notes", "--volume", f"{project.folder}:/data"
    command = project.wrap(form, engine.command(*options, habit="saving", timeout=60))
    window = Window(project, engine, command)
    getattr(window, ending)()
    window.client.wait()
    assert IS_EMULATED or not (project / "saved").exists(), "run has waited for it"
    reopened = project.run(*BRISK, command=command)
    assert (project / "saved").exists() and reopened.call("whoami") != window.container
    assert "in use" not in reopened.stderr and "still being ended" not in reopened.stderr
    cut_short(reopened, engine)


def test_a_successor_waits_longer_than_for_any_process(project, engine):
    command = engine.command("--rm", "--name", "notes", timeout=25)
    window = Window(project, engine, command).open()
    assert project.cli("restart", "a", "--no-wait").returncode == 0
    assert window.client.call("whoami") != window.container
    assert "failed" not in window.client.stderr and "can't" not in window.client.stderr
    cut_short(window.client, engine)


@pytest.mark.parametrize("form", ["plain", "script"])
def test_without_rm_it_is_only_stopped(project, engine, form):
    window = Window(project, engine, project.wrap(form, engine.command()))
    window.end_of_input()
    project.expect_nothing_left()
    assert window.container in engine.all() - engine.running()
    engine.ask("rm", window.container)


@pytest.mark.skipif(IS_EMULATED, reason="there a container takes longer to create than we wait")
@pytest.mark.parametrize("form", ["plain", "script"])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=["term", "kill"])
def test_an_end_at_any_moment_of_its_start_leaves_the_name_free(project, engine, form, number):
    command = project.wrap(form, engine.command("--rm", "--name", "notes", timeout=0))
    flags = "--stop-timeout", "1s", "--no-watch"
    began = time.monotonic()
    run = project.run(*flags, command=command)
    start = time.monotonic() - began
    steps = 15
    for step in range(steps + 1):
        run.process.send(number)
        project.expect_nothing_left()
        assert not engine.ask("ps", "--all", "--quiet", "--filter", "name=notes"), f"step {step}"
        if step < steps:
            run = project.start(*flags, command=command)
            run.begin_greeting()
            time.sleep(start * step / steps)  # the moment is what is under test
