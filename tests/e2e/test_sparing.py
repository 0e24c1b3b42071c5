"""What is not the server's to take with it: the user's browser, and a helper that others use."""

import signal
import socket

import pytest

from limits import needs_linux
from processes import Process
from project import PYTHON
from waiting import until

BRISK = ("--eof-timeout", "50ms", "--stop-timeout", "50ms")

# Listens at argv[1], answers each byte with its pid, and connects to any further addresses.
HUB = """
import os, signal, socket, sys, threading
signal.alarm(100)
signal.signal(signal.SIGTERM, signal.SIG_IGN)
def dial(address):
    peer = socket.socket(socket.AF_UNIX if "/" in address else socket.AF_INET)
    peer.connect(address if "/" in address else ("127.0.0.1", int(address)))
    return peer
def serve(peer):
    while word := peer.recv(200):
        peers.extend(map(dial, word.decode().split()))
        for stream in (sys.stdout, sys.stderr) * ("logs" in sys.argv):
            print("asked " * 8000, file=stream, flush=True)
        peer.sendall(b"%d" % os.getpid())
    if "keeps" not in sys.argv:
        peer.close()
    peers.append(peer)
peers = []
hub = socket.socket(socket.AF_UNIX if "/" in sys.argv[1] else socket.AF_INET)
hub.bind(sys.argv[1] if "/" in sys.argv[1] else ("127.0.0.1", 0))
hub.listen()
print(hub.getsockname() if "/" in sys.argv[1] else hub.getsockname()[1], flush=True)
while True:
    threading.Thread(target=serve, args=[hub.accept()[0]]).start()
"""
TOOLS = """
import socket, subprocess
kept = []
def tool_start(request, argv, session=True, hears=False):
    child = subprocess.Popen(argv, start_new_session=session, stdout=subprocess.PIPE)
    kept.append(child)
    return child.stdout.readline().decode().strip() if hears else child.pid
def tool_detach(request, argv):
    kept.append(subprocess.Popen(argv, start_new_session=True))
def tool_dial(request, address):
    kept.append(socket.socket(socket.AF_UNIX))
    kept[-1].connect(address)
    kept[-1].sendall(b" ")
    return int(kept[-1].recv(64))
"""


@pytest.fixture(autouse=True)
def server(project):
    project.server(prelude=TOOLS)


def start_hub(project, run, name="hub", *words, before=(), session=True):
    """Returns its address. One named tcp has a port."""
    argv = [*before, PYTHON, "-c", HUB, name if name == "tcp" else str(project.root / name), *words]
    return run.call("start", argv=argv, session=session, hears=True)


class Outsider:
    def __init__(self, address):
        self.socket = socket.socket(socket.AF_UNIX if "/" in address else socket.AF_INET)
        self.socket.connect(address if "/" in address else ("127.0.0.1", int(address)))
        self.hub = self.ask()

    def ask(self, to_dial=" "):
        self.socket.sendall(to_dial.encode())
        return Process.of(int(self.socket.recv(64)))


def await_end(project, run, server, *others):
    until(lambda: not any(one.alive for one in (run.process, server, *others)), "the tree to end")
    until(lambda: project.records("released"), "its keeper to stay on")


@pytest.mark.parametrize("ending", ["eof", "SIGTERM", "SIGKILL"])
@pytest.mark.parametrize("kind", ["hub", "tcp"])
def test_a_helper_stays_until_its_last_outsider_has_gone(project, kind, ending):
    run = project.run(*BRISK)
    outsider = Outsider(start_hub(project, run, kind, "keeps"))
    unused = Process.of(run.call("spawn", session=True, stubborn=True))
    server = Process.of(run.pid())
    run.close_input() if ending == "eof" else run.process.send(getattr(signal, ending))
    await_end(project, run, server, unused)
    assert "still being ended" not in project.session()
    assert outsider.ask().alive
    outsider.socket.close()
    project.expect_nothing_left()
    assert not list(project.runtime.glob("*tree-*"))


def start_with_inherited_stdio(project, run, *words):
    address = project.root / "hub"
    shell = ["sh", "-c", '"$@"; exit', "sh"]
    run.call("detach", argv=[*shell, PYTHON, "-c", HUB, str(address), *words])
    run.expect_stderr(str(address))  # the line that it prints once it listens
    return str(address)


def test_so_does_one_that_has_inherited_the_servers_stdio(project):
    project.server(prelude=TOOLS, ignore_eof=True)
    run = project.run(*BRISK)
    outsider = Outsider(start_with_inherited_stdio(project, run))
    assert run.finish() == 0
    assert outsider.hub.alive
    outsider.socket.close()


@needs_linux
def test_a_spared_helper_may_go_on_logging(project):
    run = project.run(*BRISK)
    outsider = Outsider(start_with_inherited_stdio(project, run, "logs"))
    outsider.socket.settimeout(10)
    assert run.finish() == 0
    assert outsider.ask() == outsider.ask() == outsider.hub  # more than a pipe holds
    outsider.socket.close()


def test_a_helper_keeps_its_launcher_and_goes_apart_from_others(project):
    run = project.run(*BRISK)
    first = Outsider(start_hub(project, run, "first", before=["sh", "-c", '"$@"; exit', "sh"]))
    second = Outsider(start_hub(project, run, "second"))
    launcher = first.hub.parent
    assert run.finish() == 0
    assert f"(pid {second.hub.pid}) running" in run.stderr
    second.socket.close()
    until(lambda: not second.hub.alive)
    assert first.ask().alive and launcher.alive
    first.socket.close()


def test_a_sleeper_leaves_a_helper_in_use_and_wakes_beside_it(project):
    run = project.run("--idle-stop", "1s", *BRISK)
    address = start_hub(project, run)
    outsider = Outsider(address)
    run.expect_stderr("until the others that use it have gone")
    assert run.call("dial", address=address) == outsider.hub.pid
    outsider.socket.close()


def test_a_shared_server_leaves_it_when_its_last_client_has_gone(project, daemon):
    connect = project.run("--linger", "1ms", *BRISK, verb="connect")
    outsider = Outsider(start_hub(project, connect))
    server = Process.of(connect.pid())
    connect.close_input()
    await_end(project, connect, server)
    assert outsider.ask().alive
    outsider.socket.close()


@pytest.mark.parametrize("ending", ["reload", "restart", "stop"])
def test_a_helper_in_use_goes_when_its_server_is_told_to(project, ending):
    run = project.run("--name", "weather", *BRISK)
    outsider = Outsider(start_hub(project, run))
    if ending == "reload":
        project.server(version="2")
        assert run.version() == "2"
    else:
        assert project.cli(ending, "weather").returncode == 0
    assert not outsider.hub.alive


@pytest.mark.parametrize("why", ["its own server's", "one that it made", "not detached"])
def test_other_connections_keep_no_helper(project, why):
    run = project.run(*BRISK)
    address = start_hub(project, run, session=why != "not detached")
    outsider = Outsider(address)
    with socket.create_server(("127.0.0.1", 0)) as elsewhere:
        if why == "its own server's":
            run.call("dial", address=address)
        elif why == "one that it made":
            outsider.ask(str(elsewhere.getsockname()[1]))
        if why != "not detached":
            outsider.socket.close()
        assert run.finish() == 0
        assert not project.processes()


@needs_linux
@pytest.mark.parametrize("wrapper", [["setsid", "-w"], ["./start"]], ids=["setsid", "script"])
def test_a_server_in_a_session_of_its_own_is_no_helper(project, wrapper):
    project.write("start", '#!/bin/sh\nsetsid "$@"\nexit\n', 0o755)
    listen = "import socket; hub = socket.create_server(('127.0.0.1', 0))\n"
    listen += "def tool_port(_): return hub.getsockname()[1]\n"
    listen += "def tool_accept(_): state['peer'] = hub.accept()[0].detach()"
    project.server(prelude=listen, ignore_eof=True)
    run = project.run(*BRISK, command=[*wrapper, PYTHON, "app.py"])
    with socket.create_connection(("127.0.0.1", run.call("port"))):
        run.call("accept")
        assert run.finish() == 0
        assert not project.processes()


def test_a_debuggers_adapter_is_no_helper(project):
    run = project.run(*BRISK)
    adapter = Outsider(start_hub(project, run, "tcp", "/lib/debugpy/adapter"))
    assert run.finish() == 0 and not adapter.hub.alive


def test_two_spared_helpers_do_not_keep_each_other(project):
    runs = [project.run(*BRISK) for _ in range(2)]
    addresses = [start_hub(project, run, f"hub{n}") for n, run in enumerate(runs)]
    for address, other in zip(addresses, reversed(addresses)):
        outsider = Outsider(address)
        outsider.ask(other)
        outsider.socket.close()
    assert [run.finish() for run in runs] == [0, 0]
    project.expect_nothing_left()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_keeper_that_has_stayed_on_is_signalled(project, number):
    run = project.run(*BRISK)
    outsider = Outsider(start_hub(project, run))
    keeper = Process.of(run.pid()).parent
    assert run.finish() == 0
    keeper.send(number)
    until(lambda: not keeper.alive)
    if number == signal.SIGKILL:
        assert "left by an earlier mcpvisor" not in project.session()
        assert outsider.ask().alive
        outsider.socket.close()
        assert "left by an earlier mcpvisor" in project.session()
    assert not outsider.hub.alive


def open_browser(project, run, name, *flags, session=True):
    """A stand-in with one child, which is also returned."""
    program = project.root / name
    if not program.exists():
        program.symlink_to(PYTHON)
    script = (
        "import subprocess as s; c = s.Popen(['sleep', '100']); print(c.pid, flush=True); c.wait()"
    )
    argv = [str(program), "-c", script, *flags, "http://localhost/login"]
    child = Process.of(int(run.call("start", argv=argv, session=session, hears=True)))
    return {child, child.parent}


@needs_linux
@pytest.mark.parametrize("ending", ["reload", "eof", "SIGKILL", "killed keeper"])
def test_the_users_browser_stays_and_an_automated_one_goes(project, ending):
    run = project.run(*BRISK)
    users = open_browser(project, run, "firefox")
    users |= open_browser(project, run, "chromium", session=False)
    automated = open_browser(project, run, "firefox", "-headless")
    automated |= open_browser(project, run, "chromium", "--remote-debugging-pipe")
    server = Process.of(run.pid())
    if ending == "reload":
        project.server(version="2")
    elif ending == "killed keeper":
        server.parent.send(signal.SIGKILL)
    until(lambda: ending in ("eof", "SIGKILL") or len(project.starts()) == 2)
    run.process.send(signal.SIGKILL) if ending == "SIGKILL" else run.close_input()
    until(lambda: project.processes() == users, "only the user's browsers to be left")
    for process in users:
        process.send(signal.SIGKILL)
