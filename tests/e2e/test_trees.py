"""A server's whole tree is dead before its successor starts, whatever has been killed."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from limits import IS_PORTABLE, beyond_portable, needs_linux
from processes import Process
from project import MCPVISOR, PYTHON
from waiting import until

BRISK = ("--eof-timeout", "50ms", "--stop-timeout", "50ms")
CHILDREN = {
    "plain": {},
    "stubborn": {"stubborn": True},
    "new session": {"session": True},
    "daemon": {"session": True, "orphan": True, "stubborn": True},
    "daemon without environment": {"session": True, "orphan": True, "bare": True},
}


def spawn(run, **how):
    return Process.of(run.call("spawn", **how))


def pending_signals(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("ShdPnd:")[1].split()[0], 16)


def overlaps(project):
    return [start["overlap"] for start in project.starts()]


@pytest.mark.parametrize("ending", ["reload", "crash", "killed keeper"])
def test_no_child_lives_to_see_the_successor(project, ending):
    run = project.run(*BRISK)
    children = [spawn(run, **how) for how in CHILDREN.values()]
    server = Process.of(run.pid())
    if ending == "reload":
        project.server(version="2")
    else:
        (server if ending == "crash" else server.parent).send(signal.SIGKILL)
    run.until(lambda: len(project.starts()) == 2)
    assert not [child for child in [server, *children] if child.alive]
    assert overlaps(project) == [False, False]
    assert run.pid() != server.pid


def test_a_killed_escapee_is_named(project):
    run = project.run()
    browser = spawn(run, session=True)
    run.failed_call("exit")
    run.expect_stderr(f"(pid {browser.pid})")
    assert run.version() == "1" and not browser.alive


@needs_linux
def test_a_tree_that_forks_as_it_is_killed_still_ends(project):
    breeder = "trap '' TERM; for i in $(seq 300); do (setsid sleep 100 &); done; sleep 100"
    run = project.run(*BRISK, command=["sh", "-c", f"({breeder}) & exec {PYTHON} app.py"])
    assert run.finish() == 0
    assert not project.processes()


def test_adopted_children_are_reaped(project):
    run = project.run()
    orphans = [spawn(run, orphan=True) for _ in range(10)]
    for orphan in orphans:
        orphan.send(signal.SIGKILL)
    until(lambda: all(orphan.state is None for orphan in orphans), "the zombies to go")
    assert len(project.starts()) == 1


@needs_linux
def test_nothing_rests_on_orphans_going_to_pid_1(project):
    manager = (
        "import ctypes, subprocess, sys, time; ctypes.CDLL(None).prctl(36, 1, 0, 0, 0);"
        "subprocess.run(['sh', '-c', '\"$@\"; exit', 'sh', *sys.argv[1:]]); time.sleep(100)"
    )
    project.server(ignore_eof=True, children=[CHILDREN["daemon"]])
    subreaper = project.run(*BRISK, under=[PYTHON, "-c", manager])
    [client] = [child for child in subreaper.process.children if child.command.startswith("sh ")]
    client.send(signal.SIGKILL)
    until(lambda: project.processes() == {subreaper.process}, "all but the subreaper to go")
    assert "the client's process has ended" in subreaper.stderr


@pytest.mark.parametrize(
    "script",
    [
        "{}; exit",
        "trap '' TERM; {}; exit",
        "cat | {} | cat",
        pytest.param("setsid -w {}", marks=needs_linux),
    ],
    ids=["waits", "deaf", "pipeline", "new session"],
)
def test_a_launcher_need_not_forward_signals(project, script):
    habits = dict(ignore_eof=True, ignore_term=True)
    project.server(**habits)
    command = ["sh", "-c", script.format(f"{PYTHON} app.py")]
    run = project.run("-w", "app.py", *BRISK, command=command)
    project.server(version="2", **habits)
    assert run.version() == "2"
    assert overlaps(project) == [False, False]
    assert run.finish() == 0
    assert not project.processes()


def test_a_script_with_no_first_line_is_run_by_sh(project):
    project.write("start", f'exec {PYTHON} app.py "$@"\n', 0o755)
    assert project.run(command=["./start", "a b"]).call("context")["argv"] == ["a b"]


def test_a_launcher_may_exit_and_leave_its_child_to_serve(project):
    project.server(start_gate=project.gate())
    command = ["sh", "-c", f"exec 3<&0; {PYTHON} app.py <&3 & echo $$ >launcher"]
    run = project.start("-w", "app.py", command=command)
    greeting = run.begin_greeting()
    launcher = run.until(lambda: (project / "launcher").exists() and project.read("launcher"))
    until(lambda: Process.of(int(launcher)).state is None, "the launcher to be reaped")
    project.open_gate()
    assert "result" in run.answer(greeting)
    first = run.pid()
    assert run.pid() == first
    assert run.failed_call("exit")
    assert run.finish() == 0


@pytest.mark.parametrize("ending", ["eof", "SIGKILL"])
def test_kill_group_leaves_escapees_alone(project, ending):
    run = project.run("--kill", "group", *BRISK)
    browser, helper = spawn(run, session=True), spawn(run, stubborn=True)
    project.server(version="2")
    assert run.version() == "2"
    assert browser.alive and not helper.alive
    second = spawn(run, session=True, orphan=True)
    run.close_input() if ending == "eof" else run.process.send(signal.SIGKILL)
    until(lambda: project.processes() == {browser, second}, "only the escapees to be left")
    project.run().finish()
    assert browser.alive and second.alive, "the sweep took them"
    browser.send(signal.SIGKILL)
    second.send(signal.SIGKILL)


@pytest.mark.parametrize("ending", ["eof", "killed keeper"])
@pytest.mark.parametrize(
    "flags, name", [((), "tmux"), ((), "ssh-agent"), (("--spare", "a-long-named-agent"), None)]
)
def test_a_spared_program_survives_only_if_it_has_escaped(project, flags, name, ending):
    run = project.run(*flags)
    name = name or flags[1]
    spared = spawn(run, session=True, orphan=True, name=name)
    doomed = [spawn(run, name=name), spawn(run, session=True)]
    if ending == "killed keeper":
        Process.of(run.pid()).parent.send(signal.SIGKILL)
        run.until(lambda: len(project.starts()) == 2)
    assert run.finish() == 0
    assert spared.alive and not any(child.alive for child in doomed)
    spared.send(signal.SIGKILL)


@pytest.mark.parametrize("ending", ["eof", "killed keeper"])
@needs_linux
def test_a_spared_program_keeps_its_orphans(project, ending):
    project.write("browser", "#!/bin/sh\n(sleep 100 & echo $! >p; mv p helper); sleep 100", 0o755)
    line = f"[ -e helper ] || setsid -f ./browser </dev/null >/dev/null 2>&1; exec {PYTHON} app.py"
    run = project.run("--spare", "browser", command=["sh", "-c", line])
    until((project / "helper").exists)
    helper = Process.of(int(project.read("helper")))
    server = Process.of(run.pid())
    until(
        lambda: "./browser" not in helper.parent.command.split()[:2], "the helper to be an orphan"
    )
    if ending == "killed keeper":
        server.parent.send(signal.SIGKILL)
        run.until(lambda: len(project.starts()) == 2)
    assert run.finish() == 0
    assert helper.alive
    os.killpg(os.getpgid(helper.pid), signal.SIGKILL)


def test_a_killed_keeper_does_not_take_what_another_server_has_spared(project):
    project.launch(MCPVISOR, "serve")
    until((project.runtime / "daemon.sock").exists)
    first = project.run("--name", "first", verb="connect")
    second = project.run("--name", "second", "--spare", "browser", verb="connect")
    spared = spawn(second, session=True, bare=True, name="browser")
    assert project.cli("stop", "second").returncode == 0
    own = spawn(first, **CHILDREN["daemon without environment"])
    Process.of(first.pid()).parent.send(signal.SIGKILL)
    first.until(lambda: len(project.starts()) == 3)
    assert spared.alive and not own.alive
    spared.send(signal.SIGKILL)


@needs_linux
def test_a_client_that_signals_all_its_descendants_gives_the_server_one_sigterm(project):
    project.server(ignore_term=True)
    run = project.run()
    server = Process.of(run.pid())
    server.parent.send(signal.SIGTERM)
    until(lambda: not pending_signals(server.parent), "the keeper to take it")
    server.send(signal.SIGTERM)
    assert run.pid() == server.pid
    assert run.finish() == 0
    assert len(project.journal("term")) == 1


@needs_linux
def test_a_client_that_signals_all_its_descendants_and_leaves_starts_no_successor(project):
    run = project.run("--backoff", "1h", "--backoff-max", "1h")
    server = Process.of(run.pid())
    keeper = server.parent
    keeper.send(signal.SIGTERM)
    until(lambda: not pending_signals(keeper), "the keeper to take it")
    server.send(signal.SIGTERM)
    run.until(lambda: "backoff" in project.cli("status").stdout or len(project.starts()) > 1)
    assert run.finish() == 0
    assert len(project.starts()) == 1


def test_a_keeper_that_alone_is_signalled_still_ends_its_tree(project):
    run = project.run()
    server = Process.of(run.pid())
    server.parent.send(signal.SIGTERM)
    run.until(lambda: not server.alive)
    assert project.journal("term")


def test_servers_leave_descriptors_for_commands(project):
    entries = {f"s{number}": {"command": "cat", "watch": []} for number in range(30)}
    config = project.write("servers.json", json.dumps({"mcpServers": entries}))
    daemon = project.launch("prlimit", "--nofile=96:96", MCPVISOR, "serve", "-c", config)
    daemon.expect_stderr("Too many open files")
    assert project.cli("shutdown").returncode == 0


@pytest.mark.skipif("MCPVISOR_SANITIZED" in os.environ, reason="a sanitizer needs threads")
def test_a_limit_on_processes_is_named(project):
    user = []
    if os.geteuid() == 0:  # whom the limit doesn't bind
        subprocess.run(["chown", "-R", "54321:54321", project.root], check=True)
        user = ["setpriv", "--reuid=54321", "--regid=54321", "--clear-groups"]
    run = project.start(under=[*user, "prlimit", "--nproc=1"])
    assert run.wait() == 1
    assert "can't start a thread" in run.stderr and "ulimit -u" in run.stderr


@beyond_portable("has nothing to wake a stopped keeper whose supervisor is killed")
def test_a_suspended_keeper_still_ends_the_tree_of_a_killed_supervisor(project):
    project.server(ignore_eof=True)
    run = project.run()
    keeper = Process.of(run.pid()).parent
    with keeper.suspended():
        run.process.send(signal.SIGKILL)
        project.expect_nothing_left()
    assert project.journal("term")


def kill_with_keeper(run):
    keeper = Process.of(run.pid()).parent
    with run.process.suspended():  # so that it can't clean up after the keeper
        keeper.send(signal.SIGKILL)
        run.process.send(signal.SIGKILL)
    until(lambda: not keeper.alive and not run.process.alive)


# A shell as a "run a command" tool starts one, and a job that the shell leaves behind.
TERMINAL = """
import subprocess
job = "until [ -e go ]; do sleep 0.02; done; (sleep 100 & echo $! >p; mv p job); sleep 100"
shell = subprocess.Popen(
    ["sh", "-c", job], env={"PATH": "/usr/bin:/bin"}, start_new_session=True,
    stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
)
print(shell.pid, file=open("shell", "a"), flush=True)
"""


def await_notice(project, process):
    """The portable back end knows a process only once it has looked."""
    notes = project.runtime / f"members-{next(project.runtime.glob('tree-*')).name}"
    until(
        lambda: not IS_PORTABLE
        or notes.exists()
        and f"\n{process.pid} " in f"\n{notes.read_text()}"
    )


@pytest.mark.parametrize("ending", ["eof", "killed keeper"])
def test_an_unmarked_orphan_in_a_members_session_is_ended(project, ending):
    project.server(prelude=f"if not os.path.exists('shell'): exec({TERMINAL!r})")
    run = project.run(*BRISK)
    shell = Process.of(int(project.read("shell")))
    await_notice(project, shell)
    project.write("go", "")
    until((project / "job").exists)
    job = Process.of(int(project.read("job")))
    if ending == "killed keeper":
        Process.of(run.pid()).parent.send(signal.SIGKILL)
        run.until(lambda: len(project.starts()) == 2)
    else:
        assert run.finish() == 0
    assert not job.alive and not shell.alive


def test_a_server_without_its_environment_does_not_outlive_the_next_start(project):
    project.server(ignore_eof=True)
    run = project.run(command=["env", "-i", PYTHON, "app.py"])
    server = Process.of(run.pid())
    await_notice(project, server)
    kill_with_keeper(run)
    project.run(*BRISK)
    assert not server.alive


def test_the_next_start_sweeps_up_after_a_supervisor_killed_with_its_keeper(project):
    run = project.run()
    left = [spawn(run, **CHILDREN[kind]) for kind in ("stubborn", "daemon")]
    kill_with_keeper(run)
    assert all(child.alive for child in left)
    successor = project.run()
    assert not any(child.alive for child in left)
    assert overlaps(project) == [False, False]
    assert "left by an earlier mcpvisor" in successor.stderr


def test_the_sweep_leaves_a_living_supervisors_tree_alone(project):
    bystander = project.run()
    theirs = spawn(bystander, **CHILDREN["daemon without environment"])
    server = bystander.pid()
    victim = project.run()
    left = spawn(victim, session=True)
    kill_with_keeper(victim)
    project.run()
    assert not left.alive
    assert theirs.alive and bystander.pid() == server


def test_a_new_supervisor_waits_for_a_dead_ones_keeper(project):
    project.server(ignore_eof=True, ignore_term=True)
    run = project.run()
    run.process.send(signal.SIGKILL)
    run.wait()
    project.server()
    project.run()
    assert overlaps(project) == [False, False]


def test_the_server_inherits_the_callers_context_and_nothing_else(project):
    arguments = ["", "two words", "--help", "--", "$HOME", "*", "é"]
    run = project.run(command=[PYTHON, "app.py", *arguments], env={"ODD": "a=b\nc", "EMPTY": ""})
    context = run.call("context")
    assert context["argv"] == arguments
    assert context["cwd"] == str(project.folder)
    assert (context["env"]["ODD"], context["env"]["EMPTY"]) == ("a=b\nc", "")


@needs_linux
def test_the_server_starts_with_default_signals_and_three_descriptors(project):
    script = "grep -E '^Sig(Blk|Ign)' /proc/self/status >&2; ls /proc/self/fd | xargs >&2; cat"
    run = project.start("--no-watch", command=["sh", "-c", script])
    run.expect_stderr("\n0 1 2 3\n")  # the last is that of ls itself
    masks = [int(line.split()[1], 16) for line in run.stderr.splitlines() if line[:3] == "Sig"]
    assert [mask & 0x7FFFFFFF for mask in masks] == [0, 0]
