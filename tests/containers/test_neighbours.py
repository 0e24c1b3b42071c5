"""What is not the server's own stays."""

import shlex
import signal

import pytest

from engines import IMAGE, Rootless
from processes import Process
from project import PYTHON
from test_endings import BRISK
from waiting import until


@pytest.mark.parametrize("form", ["plain", "script"])
def test_windows_that_start_together_each_stop_their_own(project, engine, stranger, form):
    command = project.wrap(form, engine.command("--rm"))
    windows = [project.start(*BRISK, command=command) for _ in range(3)]
    for window in windows:
        window.greet()
    containers = {window: window.call("whoami") for window in windows}
    for window in windows[1], windows[0], windows[2]:
        window.finish()
        gone = containers.pop(window)
        until(lambda: gone not in engine.all(), "its removal")
        assert all(other.call("whoami") == id for other, id in containers.items())


@pytest.mark.parametrize("form", ["plain", "script"])
def test_a_window_that_finds_the_name_taken_leaves_its_holder_alone(project, engine, form):
    command = project.wrap(form, engine.command("--rm", "--name", "notes"))
    first = project.run(*BRISK, command=command)
    container = first.call("whoami")
    second = project.start(*BRISK, command=command)
    second.begin_greeting()
    second.expect_stderr("in use")
    second.process.send(signal.SIGTERM)
    second.wait()
    assert first.call("whoami") == container


def test_a_container_that_a_script_starts_beside_the_server_stays(project, engine):
    beside = f"{engine.program} run -di --name db {IMAGE} /server polite >&2"
    run = project.run(
        *BRISK, command=["sh", "-c", f"{beside}; exec {shlex.join(engine.command('--rm'))}"]
    )
    container = run.call("whoami")
    run.finish()
    until(lambda: container not in engine.all(), "its removal")
    assert engine.ask("inspect", "--format", "{{.State.Running}}", "db") == "true\n"
    engine.ask("rm", "--force", "db")


def test_a_container_that_a_tool_starts_stays_with_its_helpers(project, engine):
    ports = ["--publish", "127.0.0.1:8080:80"] if engine.has_network else []
    command = engine.command("-d", "--rm", "--name", "db", *ports)
    tool = f"lambda *_: subprocess.run({command}, stdout=2)"
    project.server(prelude=f"import signal, subprocess; signal.signal(signal.SIGUSR1, {tool})")
    run = project.run(*BRISK, command=[PYTHON, "app.py"])
    Process.of(run.pid()).send(signal.SIGUSR1)
    until(lambda: engine.ask("ps", "--quiet", "--filter", "name=db"), "the tool's container")
    server = Process.of(run.pid())
    until(lambda: not server.children, "the tool's end")
    helpers = project.processes() | set(server.parent.children)
    helpers -= {run.process, server.parent, server}
    expected = ["conmon"] * (engine.program == "podman")
    expected += ["slirp4netns", "rootlessport", "fuse-overlayfs"] * engine.has_network
    commands = [helper.command for helper in helpers]
    assert all(any(name in command for command in commands) for name in expected), commands
    assert run.finish() == 0
    assert [helper for helper in helpers if not helper.alive] == []
    assert "left its process group" not in run.stderr
    # Only if its monitor has lived does the engine see it end, and remove it.
    engine.ask("kill", "db")
    until(lambda: not engine.ask("ps", "--all", "--quiet", "--filter", "name=db"), "its removal")


@pytest.mark.parametrize("form", ["plain", "script"])
def test_the_pause_process_that_a_server_has_started_stays(project, engine, stranger, form):
    if not isinstance(engine, Rootless):
        pytest.skip("only rootless podman has one")
    own = Rootless(f"pause-{form}")
    own.pause().send(signal.SIGKILL)
    own.pause_file.unlink()
    project.env.update(own.env)
    run = project.run(*BRISK, command=project.wrap(form, own.command("--rm")))
    pause = own.pause()
    run.finish()
    until(lambda: not own.all(), "the container's removal")
    until(lambda: project.processes() <= {pause}, "the keeper's end")
    assert pause.alive and own.pause() == pause
    pause.send(signal.SIGKILL)
