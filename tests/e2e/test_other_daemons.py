"""A daemon that is older than its caller, or that has taken another's place."""

import contextlib
import json
import signal
import socket
import sys
import threading

import pytest

from project import MCPVISOR
from test_environment import environment_of
from waiting import until


class OldDaemon:
    """A stand-in whose hello lists few settings, and that turns away whoever asks to attach."""

    def __init__(self, runtime):
        self.path = runtime / "daemon.sock"
        self.refusal = {"code": 1, "message": "the old daemon was asked"}
        self.attachments = []
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(str(runtime / "draft"))
        self.listener.listen()
        self.thread = threading.Thread(target=self.serve)
        self.thread.start()

    def take_over(self):
        self.path.with_name("draft").rename(self.path)

    def answer(self, request):
        if request["method"] == "hello":
            known = {"settings": ["watch", "linger"]}
            return {"result": {"protocol": 1, "version": "0.1.0", "kind": "daemon", **known}}
        if request["method"] == "status":
            return {"result": {"supervisors": [], "servers": []}}
        if request["method"] == "server/attach":
            self.attachments.append(request["params"])
        return {"error": self.refusal}

    def converse(self, end):
        with contextlib.suppress(ConnectionError), end, end.makefile() as lines:
            for request in map(json.loads, lines):
                reply = {"jsonrpc": "2.0", "id": request["id"], **self.answer(request)}
                end.sendall(json.dumps(reply).encode() + b"\n")

    def serve(self):
        with contextlib.suppress(OSError):
            while True:
                end = self.listener.accept()[0]
                threading.Thread(target=self.converse, args=[end], daemon=True).start()

    def close(self):
        self.path.unlink(missing_ok=True)
        self.listener.shutdown(socket.SHUT_RDWR)
        self.thread.join()
        self.listener.close()


@pytest.fixture
def old(project, daemon):
    stand_in = OldDaemon(project.runtime)
    yield stand_in
    stand_in.close()


def replace(daemon, client, old, how=signal.SIGTERM):
    first = daemon.process()
    old.take_over()
    first.send(how)
    until(lambda: not first.alive)
    client.request("ping")  # which may still go to the one that has left


@pytest.mark.parametrize(
    "flag", ["--poll", "--drop-env=A", "--pass-env=A", "--hang-timeout=off", "--backoff=2s"]
)
def test_a_flag_that_the_daemon_lacks_is_honoured_without_it(project, old, flag):
    old.take_over()
    stderr = project.session(flag, verb="connect")
    assert "unshared" in stderr and "too old" in stderr and flag.split("=")[0] in stderr


def test_so_is_a_key_of_a_named_server(project, daemon, old):
    old.take_over()
    daemon.configure(
        a=daemon.entry(dropEnv="LANG"), b=daemon.entry(linger="1s"), c=daemon.entry(passEnv="A")
    )
    client = daemon.connect(env={"LANG": "C"})
    assert "too old to know dropEnv" in client.stderr and "LANG" not in environment_of(client)
    assert client.finish() == 0
    assert "too old to know passEnv" in daemon.connect("c").stderr
    usual = daemon.dial("b")
    assert usual.wait() == 1 and "the old daemon was asked" in usual.stderr


@pytest.mark.parametrize("verb", ["start", "tools"])
def test_no_command_has_the_daemon_start_a_server_without_a_key(project, daemon, old, verb):
    old.take_over()
    daemon.configure(a=daemon.entry(dropEnv="LANG"))
    done = project.cli(verb, "a", "-c", daemon.config)
    assert done.returncode == 1 and "too old to know dropEnv" in done.stderr


def test_a_flag_that_the_daemon_knows_goes_to_it_as_typed(project, old):
    old.take_over()
    assert project.start("--linger=1s", verb="connect").wait() == 1
    assert [params["settings"] for params in old.attachments] == [{"linger": ["1s"]}]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["drained", "killed"])
def test_a_live_connect_becomes_a_run_when_an_older_daemon_comes(project, daemon, old, era, how):
    client = project.run("--name", "a", "--hang-timeout=1m", verb="connect", era=era)
    shared = client.pid()
    replace(daemon, client, old, how)
    own = client.pid()
    assert own != shared and not old.attachments

    old.path.unlink()
    assert daemon.row()["supervisor"] == client.process.pid and daemon.row()["pid"] == own
    project.server(version="new")
    assert client.version() == "new"
    assert f"pid {client.pid()}" in project.cli("logs", "a").stdout
    assert client.finish() == 0
    assert client.stderr.count("too old") == 1 and "can't start" not in client.stderr


def test_a_call_that_waits_meanwhile_gets_a_process_that_stays(project, daemon, old):
    client = project.run("--hang-timeout=1m", verb="connect")
    first = daemon.process()
    old.take_over()
    first.send(signal.SIGTERM)
    until(lambda: not first.alive)
    assert client.pid() == client.pid() == client.pid()


def test_so_does_one_for_a_named_server(project, daemon, old):
    daemon.configure(a=daemon.entry(dropEnv="LANG"))
    client = daemon.connect(env={"LANG": "C"})
    replace(daemon, client, old)
    assert "LANG" not in environment_of(client)
    client.expect_stderr("running unshared: the running daemon is too old to know dropEnv")


def test_so_does_one_whose_request_the_daemon_cannot_read(project, daemon, old):
    client = project.run(verb="connect")
    old.refusal = {"code": -32602, "message": "it has no such setting"}
    replace(daemon, client, old)
    assert client.version() == "1"
    client.expect_stderr("running unshared: it has no such setting")


def test_a_denial_is_not_got_round_by_doing_without(project, daemon, old):
    client = project.run(verb="connect")
    replace(daemon, client, old)
    assert "the old daemon was asked" in client.failed_call("whoami")
    assert len(project.starts()) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a full backlog refuses the call")
def test_a_daemon_whose_backlog_is_full_is_waited_for(project, daemon):
    path = str(project.runtime / "daemon.sock")
    with socket.socket(socket.AF_UNIX) as listener, socket.socket(socket.AF_UNIX) as earlier:
        listener.bind(path)
        listener.listen(0)
        earlier.connect(path)
        client = project.start("--name", "a", verb="connect")
        until(lambda: client.process.state == "S")
        assert f"at {path} takes no more calls" in project.cli("status").stderr
    client.greet()
    assert "unshared" not in client.stderr
    assert daemon.row()["supervisor"] == daemon.process().pid


def test_a_leaving_daemon_leaves_its_successors_files(project, daemon):
    first = daemon.serve(a=daemon.entry())
    for name in "daemon.sock", "daemon.lock", "serve.lock":
        (project.runtime / name).unlink()
    second = daemon.serve(a=daemon.entry())
    first.process.send(signal.SIGTERM)
    assert first.wait() == 0
    assert daemon.process() == second.process
    assert project.launch(MCPVISOR, "serve").wait() == 1
    second.process.send(signal.SIGTERM)
    assert second.wait() == 0 and not (project.runtime / "daemon.sock").exists()


def test_a_leaving_run_leaves_the_socket_of_its_namesake(project):
    """As one of the same pid in another namespace would make."""
    client = project.run()
    [path] = project.runtime.glob("run-*.sock")
    path.unlink()
    with socket.socket(socket.AF_UNIX) as namesake:
        namesake.bind(str(path))
        assert client.finish() == 0 and path.exists()
