"""One daemon: how it comes, goes, and is replaced under its clients."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from client import failure_of, text_of, value_of
from proc_table import stat
from processes import Process
from project import MCPVISOR, PYTHON
from waiting import until


def test_racing_clients_get_one_daemon_and_one_process(project, daemon):
    daemon.configure(a=daemon.entry())
    clients = [daemon.dial() for _ in range(12)]
    greetings = [client.begin_greeting() for client in clients]
    assert all("result" in client.answer(id) for client, id in zip(clients, greetings))
    assert len({client.pid() for client in clients}) == len(project.starts()) == 1
    assert len([p for p in project.processes() if p.command.startswith("mcpvisord")]) == 1
    row = daemon.row()
    assert row["sessions"] == 12
    assert {(c["name"], c["pid"]) for c in row["clients"]} == {("e2e", os.getpid())}


def test_the_daemon_keeps_nothing_of_its_starter(project, daemon):
    daemon.configure(a=daemon.entry())
    ours, theirs = os.pipe()
    client = daemon.connect(pass_fds=[theirs])
    process = daemon.process()
    assert process.parent != client.process
    assert stat(process.pid)[3] != stat(client.process.pid)[3]
    assert os.readlink(f"/proc/{process.pid}/cwd") == "/"
    folder = f"/proc/{process.pid}/fd"
    assert {os.readlink(f"{folder}/{fd}") for fd in "012"} == {"/dev/null"}
    os.close(theirs)
    client.finish()
    assert os.read(ours, 1) == b""
    os.close(ours)


def test_an_idle_daemon_goes_though_status_is_polled(project, daemon):
    daemon.configure(a=daemon.entry(linger="0s"))
    client = daemon.connect()
    assert daemon.process()
    client.finish()
    until(lambda: not daemon.process(), "the daemon to go")
    project.expect_nothing_left()
    assert not list(project.runtime.glob("*.sock"))


def test_a_second_serve_names_the_first(daemon, cli):
    first = daemon.serve(a=daemon.entry())
    second = cli("serve")
    assert second.returncode == 1
    assert str(first.process.pid) in second.stderr


def test_serve_takes_over_and_a_call_in_flight_finishes(project, daemon):
    daemon.configure(a=daemon.entry())
    client = daemon.connect()
    call = client.begin_call("wait", gate=project.gate())
    client.until(lambda: project.calls("wait"))
    serve = project.launch(MCPVISOR, "serve", "-c", daemon.config)
    client.expect_stderr("takes over")
    later = client.begin_call("whoami")
    project.open_gate()
    assert value_of(client.answer(call))["pid"] != value_of(client.answer(later))["pid"]
    assert daemon.process() == serve.process
    assert not any(start["overlap"] for start in project.starts())


def test_clients_outlive_a_killed_daemon(project, daemon, era):
    stubborn = {"ignore_term": True, "children": [{"session": True, "stubborn": True}]}
    daemon.configure(a=daemon.entry(stubborn, eofTimeout="0s", stopTimeout="100ms"))
    clients = [daemon.connect(era=era) for _ in range(3)]
    old = clients[0].pid()
    lost = clients[0].begin_call("wait", gate=project.gate())
    clients[0].until(lambda: project.calls("wait"))
    daemon.process().send(signal.SIGKILL)
    assert "daemon" in failure_of(clients[0].answer(lost))
    for client in clients:
        client.expect_stderr("daemon")
    pids = {client.pid() for client in clients}
    assert len(pids) == 1 and old not in pids
    assert len(project.calls("wait")) == 1
    assert not any(start["overlap"] for start in project.starts())


def test_subscriptions_are_restored_in_a_new_daemon(project, daemon):
    daemon.configure(a=daemon.entry())
    client = daemon.connect()
    client.request("resources/subscribe", {"uri": "file:///a"})
    daemon.process().send(signal.SIGKILL)
    client.until(lambda: len(project.messages("resources/subscribe")) == 2)
    assert client.call("whoami")["subscribed"] == ["file:///a"]


def test_after_shutdown_a_client_comes_back_on_its_next_request(project, daemon, cli):
    daemon.configure(a=daemon.entry())
    client = daemon.connect()
    old = Process.of(client.pid())
    assert cli("shutdown").returncode == 0
    assert not old.alive and not daemon.process()
    assert client.call("whoami")["initialized"]


def test_sigterm_lets_a_call_finish(project, daemon):
    serve = daemon.serve(a=daemon.entry())
    client = daemon.connect()
    call = client.begin_call("wait", gate=project.gate())
    client.until(lambda: project.calls("wait"))
    serve.process.send(signal.SIGTERM)
    serve.expect_stderr("shutting down")
    project.open_gate()
    assert value_of(client.answer(call))
    assert serve.wait() == 0


def test_starts_are_capped_and_all_finish(project, daemon):
    gated = daemon.entry({"start_gate": project.gate()})
    daemon.configure(**{f"s{number}": gated for number in range(10)})
    project.launch(MCPVISOR, "serve", "-c", daemon.config)
    until(lambda: len(project.starts()) >= 8)
    project.open_gate()
    until(lambda: len(daemon.ready()) == 10)
    assert len(project.starts()) == 10


def test_a_slow_start_finishes_though_its_client_gives_up(project, daemon):
    daemon.configure(a=daemon.entry({"start_gate": project.gate()}, linger="20s"))
    first = daemon.dial()
    first.begin_greeting()
    first.until(project.starts)
    first.process.send(signal.SIGKILL)
    until(lambda: daemon.row()["sessions"] == 0)
    project.open_gate()
    assert daemon.connect().pid() == project.starts()[0]["pid"]


def test_many_children_that_end_together_leave_no_zombie(project, daemon, cli):
    brood = {"children": [{"orphan": True, "session": True}] * 5}
    serve = daemon.serve(**{name: daemon.entry(brood) for name in "abc"})
    for keeper in serve.process.children:
        keeper.send(signal.SIGKILL)
    until(lambda: len(project.starts()) == 6 and len(daemon.ready()) == 3)
    assert [child.state != "Z" for child in serve.process.children] == [True] * 3


def test_a_runtime_folder_that_others_can_write_is_refused(project, daemon, cli):
    daemon.configure(a=daemon.entry())
    project.runtime.chmod(0o777)
    for words in (["serve"], ["status"], ["rpc"]):
        done = cli(*words)
        assert done.returncode == 1 and "chmod 700" in done.stderr
    client = daemon.connect()
    assert client.version() == "1"
    assert "running unshared" in client.stderr


def test_a_path_too_long_for_a_socket_is_named(project, cli):
    env = {"MCPVISOR_RUNTIME_DIR": project.root / ("x" * 120)}
    done = cli("serve", env=env)
    assert done.returncode == 1 and "too long for a socket" in done.stderr
    for verb in ("run", "connect"):
        assert "too long for a socket" in project.session(verb=verb, env=env)


def test_connect_fails_as_run_does_for_a_missing_command(cli):
    done = cli("connect", "--", "no-such-program")
    assert done.returncode == 127 and "PATH=" in done.stderr


def test_a_caller_in_another_namespace_has_nothing_launched(project, daemon):
    sandbox = ["unshare", "--user", "--map-current-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*sandbox, "true"]).returncode != 0:
        pytest.skip("this system allows no user namespace")
    daemon.serve()
    client = project.run(verb="connect", under=sandbox)
    assert Process.of(client.pid()).parent.parent == client.process
    assert "namespace" in client.stderr


def test_running_out_of_descriptors_spares_those_who_are_in(project, daemon):
    daemon.configure(a=daemon.entry())
    limited = ["sh", "-c", 'ulimit -n 64 && exec "$@"', "sh"]
    project.launch(*limited, MCPVISOR, "serve", "-c", daemon.config)
    until(daemon.ready)
    client = daemon.connect()
    crowd = [daemon.control() for _ in range(64)]
    crowd[-1].until(lambda: crowd[-1].answers(None))
    assert "ulimit -n" in text_of(crowd[-1].answers(None)[0])
    assert client.version() == "1"
    for caller in crowd:
        caller.reader.close()
    until(lambda: json.loads(project.cli("status", "--json").stdout)["servers"])


def test_a_full_disk_costs_only_the_log_file(project, daemon, cli):
    daemon.configure(a=daemon.entry({"complain": ["still heard"]}))
    full = ["sh", "-c", 'ulimit -f 0 && exec "$@"', "sh"]
    project.server(journal=None)
    project.launch(*full, MCPVISOR, "serve", "-c", daemon.config, stderr=subprocess.DEVNULL)
    until(daemon.ready)
    log = cli("logs", "a").stdout
    assert "still heard" in log and "can't write the log" in log


def test_two_projects_with_one_relative_command_get_two_processes(project, daemon, cli):
    other = project.server("../other/app.py", version="other").parent
    here = project.run("--name", "a", verb="connect")
    there = project.run("--name", "a", verb="connect", command=(PYTHON, "app.py"), cwd=other)
    assert (here.version(), there.version()) == ("1", "other")
    before = there.pid()
    assert cli("restart", "a").returncode == 0
    assert there.pid() == before
    unsure = cli("restart", "a", cwd=project.home)
    assert unsure.returncode == 2
    assert all(row["id"] in unsure.stderr for row in daemon.rows())
