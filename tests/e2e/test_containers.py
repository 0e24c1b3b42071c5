"""A container goes with its tree. The docker client is real, and its engine a stand-in."""

import json
import shlex
import shutil
import signal

import pytest

from engine import Engine
from processes import Process
from project import SERVER
from waiting import until

pytestmark = pytest.mark.skipif(not shutil.which("docker"), reason="docker is not installed")

BRISK = "--eof-timeout", "50ms", "--stop-timeout", "50ms", "--no-watch", "--name", "a"


@pytest.fixture
def engine(project):
    project.server(ignore_eof=True, ignore_term=True)
    stand_in = Engine(project)
    project.env["DOCKER_HOST"] = stand_in.address
    yield stand_in
    for program in project.programs:
        program.process.send(
            signal.SIGKILL if program.popen.args[0] == "docker" else signal.SIGTERM
        )
        program.wait()
    stand_in.close()


def docker(*options, verb=("run",)):
    return ["docker", *verb, "-i", *options, "image", *SERVER]


def script(project, command, before=""):
    """The same behind a script, where it can't be given a label."""
    text = f"#!/bin/sh\n{before}{shlex.join(command)}\nexit $?\n"
    return [str(project.write("start", text, 0o755))]


def as_written(project, command):
    return command


def noted(project, count=1):
    until(lambda: len(project.records("containers")) == count, "a keeper to take note")


def keeper_of(run):
    (keeper,) = run.process.children
    return keeper


def docker_of(run):
    process = keeper_of(run)
    while not process.command.startswith("docker run"):
        (process,) = process.children
    return process


def kill_both(run):
    victims = run.process, keeper_of(run)
    for number in signal.SIGSTOP, signal.SIGKILL:
        for victim in victims:
            victim.send(number)
    run.wait()


ENDINGS = {
    "its client leaves": lambda project, run: run.finish(),
    "stop": lambda project, run: project.cli("stop", "a"),
    "mcpvisor is killed": lambda project, run: run.process.send(signal.SIGKILL),
    "its keeper is killed": lambda project, run: keeper_of(run).send(signal.SIGKILL),
    "docker is killed": lambda project, run: docker_of(run).send(signal.SIGKILL),
    "the sweep": lambda project, run: (
        kill_both(run),
        project.start("--no-watch", command=["cat"], env={"DOCKER_HOST": "unix:///nowhere"}),
    ),
}


@pytest.mark.parametrize("form", [as_written, script])
@pytest.mark.parametrize("ending", ENDINGS)
def test_it_is_stopped_but_not_another_from_the_same_command(project, engine, ending, form):
    command = form(project, docker("--rm"))
    stranger = project.launch(*docker("--rm"))
    neighbour = project.start(*BRISK, "--name", "b", command=command)
    run = project.run(*BRISK, command=command)
    stranger.greet()
    neighbour.greet()
    noted(project, 2)
    (ours,) = (one for one in engine.running() if one.process.pid == run.pid())
    others = set(engine.running()) - {ours}
    ENDINGS[ending](project, run)
    until(lambda: ours not in engine.all(), "its removal")
    assert stranger.version() == neighbour.version() == "1" and others <= set(engine.running())


def test_its_name_is_free_before_its_successor_starts(project, engine):
    run = project.run(*BRISK, command=docker("--rm", "--name", "notes"))
    old = Process.of(run.pid())
    engine.may_remove.clear()
    project.cli("restart", "a", "--no-wait")
    until(lambda: not old.alive)
    id = run.begin_call("whoami")
    assert json.loads(project.cli("status", "--json").stdout)["servers"][0]["state"] == "stopping"
    engine.may_remove.set()
    assert "isError" not in run.answer(id)["result"] and "taken" not in run.stderr
    assert 'outcome="stopped"} 1' in project.cli("metrics").stdout


def test_without_rm_it_is_only_stopped_and_global_options_are_used(project, engine):
    del project.env["DOCKER_HOST"]
    command = docker(
        "--name", "n", verb=["--log-level", "error", "-H", engine.address, "container", "run"]
    )
    assert project.run(*BRISK, command=command).finish() == 0
    assert len(engine.all()) == 1 and not engine.running()
    entry = {"command": command[0], "args": command[1:]}
    config = project.write("a.json", json.dumps({"mcpServers": {"a": entry}}))
    assert "--name will be taken" in project.cli("doctor", "-c", config).stdout


def test_an_engine_that_does_not_answer_gets_a_warning_and_blocks_nothing(project, engine):
    run = project.run(*BRISK, command=docker("--rm"))
    engine.is_answering.clear()
    assert run.finish() == 0
    assert "docker is slow to answer" in run.stderr
    engine.is_answering.set()
    until(lambda: not engine.all(), "its keeper to stop it after all")


def test_a_stop_tells_of_an_engine_that_is_gone(project, engine):
    run = project.run(*BRISK, command=docker("--rm"))
    (project.root / "engine").unlink()
    assert project.cli("stop", "a").returncode == 0
    run.expect_stderr("can't get docker to stop its container")


@pytest.mark.parametrize(
    "wrap",
    [
        lambda line, address: ["env", f"DOCKER_HOST={address}", *shlex.split(line)],
        lambda line, address: ["sh", "-c", f"echo hello; DOCKER_HOST={address} exec {line}"],
        lambda line, address: ["sh", "-c", f"tee log | DOCKER_HOST={address} {line}"],
    ],
    ids=["env", "sh", "pipeline"],
)
def test_it_is_stopped_by_the_engine_that_a_wrapper_chose(project, engine, wrap):
    del project.env["DOCKER_HOST"]
    run = project.run(*BRISK, command=wrap(shlex.join(docker("--rm")), engine.address))
    assert run.finish() == 0
    until(lambda: not engine.all(), "its removal")


@pytest.mark.parametrize("victim", [docker_of, keeper_of])
def test_one_that_has_yet_to_answer_is_found(project, engine, victim):
    silent = ["docker", "run", "-i", "--rm", "image", "sleep", "60"]
    run = project.start(*BRISK, command=script(project, silent))
    run.begin_greeting()
    noted(project)
    (ours,) = until(engine.running, "it to run")
    victim(run).send(signal.SIGKILL)
    until(lambda: ours not in engine.all(), "its removal")


def test_one_that_was_never_spoken_to_is_found(project, engine):
    run = project.start(*BRISK, command=script(project, docker("--rm")))
    until(project.starts, "it to run")
    run.process.send(signal.SIGKILL)
    until(lambda: not engine.all(), "its removal")


@pytest.mark.parametrize("form", [as_written, script])
def test_one_that_is_being_created_at_the_end_is_not_left_with_its_name(project, engine, form):
    engine.may_create.clear()
    run = project.start(*BRISK, command=form(project, docker("--rm", "--name", "notes")))
    until(engine.is_creating.is_set, "the request")
    run.process.send(signal.SIGTERM)
    run.expect_stderr("SIGKILL")
    engine.may_create.set()
    run.wait()
    project.expect_nothing_left()
    assert engine.created == 1 and not engine.all()


def test_a_window_that_finds_the_name_taken_leaves_its_holder_alone(project, engine):
    command = script(project, docker("--rm", "--name", "notes"))
    first = project.run(*BRISK, command=command)
    second = project.start(*BRISK, command=command)
    second.begin_greeting()
    second.expect_stderr("taken")
    second.finish()
    assert first.version() == "1" and len(project.starts()) == 1


def test_one_that_a_tool_starts_stays_though_it_inherits_stdin(project, engine):
    words = ["docker", "run", "-i", "--sig-proxy=false", "image", "sleep", "60"]
    project.server(prelude=f"import subprocess\ndef tool_start(_): subprocess.Popen({words})")
    run = project.run(*BRISK)
    run.call("start")
    (users,) = until(engine.running, "the tool's container")
    run.process.send(signal.SIGKILL)
    project.expect_nothing_left()
    assert users.is_running


# A client whose memory tells nothing, as none does on macOS.
OPAQUE_CLIENT = f"""#!/bin/sh
[ "$1" = run ] || exec {shutil.which("docker")} "$@"
exec 3<&0
./opaque "$@" <&3 &
wait
"""


@pytest.mark.parametrize(
    "options, neighbours, is_stopped",
    [(["--name", "notes"], 1, True), ([], 0, True), ([], 1, False)],
    ids=["by its name", "as the only one of its image", "never by a guess"],
)
def test_the_engine_is_asked_about_an_opaque_client(
    project, engine, options, neighbours, is_stopped
):
    project.write("docker", OPAQUE_CLIENT, 0o755)
    (project / "opaque").symlink_to(shutil.which("docker"))
    for _ in range(neighbours):
        project.launch(*docker("--rm")).greet()
    run = project.run(*BRISK, command=["env", "./docker", *docker("--rm", *options)[1:]])
    assert run.finish() == 0
    until(lambda: not any(project.runtime.glob("tree-*")), "the keeper's end")
    assert len(engine.running()) == neighbours + (not is_stopped)
    assert ("can't tell which container" in run.stderr) != is_stopped


@pytest.mark.parametrize("form", [as_written, script])
@pytest.mark.parametrize("ending", ["its client leaves", "the sweep"])
def test_it_gets_its_own_time_which_only_a_launch_that_needs_its_name_waits_for(
    project, engine, ending, form
):
    command = form(project, docker("--rm", "--name", "notes", "--stop-timeout", "60"))
    run = project.run(*BRISK, command=command)
    (old,) = engine.running()
    noted(project)
    ENDINGS[ending](project, run)
    assert until(lambda: old.timeout, "the engine to be asked") == 60
    project.server()
    assert "earlier mcpvisor" not in project.session("--no-watch")
    reopened = project.start(*BRISK, command=command)
    greeting = reopened.begin_greeting()
    reopened.expect_stderr("waiting for the container of an earlier launch")
    assert old.is_running
    old.process.kill()
    assert "result" in reopened.answer(greeting) and "taken" not in reopened.stderr


def test_one_that_holds_no_name_port_or_volume_delays_no_launch(project, engine):
    command = docker("--rm", "--stop-timeout", "60")
    project.session(*BRISK, command=command)
    (old,) = engine.running()
    project.server()
    assert project.run(*BRISK, command=command).version() == "1" and old.is_running
    old.process.kill()


def test_the_record_of_the_last_release_is_swept(project, engine):
    left = project.launch(*docker("--rm", "--label", "mcpvisor.tree=old"))
    left.greet()
    run = project.run(*BRISK)
    (record,) = project.runtime.glob("tree-*")
    kill_both(run)
    fields = {"program": shutil.which("docker"), "argv": ["docker"], "cwd": "/", "removal": 2}
    fields |= {"variables": [f"DOCKER_HOST={engine.address}"], "label": "mcpvisor.tree=old"}
    record.with_name(f"containers-{record.name}").write_text(json.dumps(fields))
    project.start("--no-watch", command=["cat"])
    until(lambda: not engine.all(), "its removal")
