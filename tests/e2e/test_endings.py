"""What a server and its clients get of the moment at which mcpvisor ends or is replaced."""

import os
import shutil
import signal
import socket
import subprocess

import pytest

from client import value_of
from project import MCPVISOR, PYTHON
from waiting import until


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_server_gets_its_clients_signal_once_and_before_the_end_of_input(project, name):
    project.server(clean_up=0.02)
    run = project.run()
    run.pid()
    run.process.send(signal.Signals[name])
    assert run.wait() == 0
    ending = [entry for entry in project.journal() if entry["event"] in ("signal", "eof")]
    assert [entry["name"] for entry in ending if "name" in entry] == [name]
    assert ending[0]["event"] == "signal" and project.journal("cleaned")


def test_a_shutdown_waits_for_a_slow_reader_of_a_finished_answer(project, daemon):
    serve = daemon.serve(a=daemon.entry())
    control = daemon.control()
    control.ask("server/attach", name="a")
    control.greet()
    id = control.begin_call("fill", size=800_000)
    control.flush()
    until(lambda: project.journal("returned"))
    project.cli("shutdown", "--no-wait")
    until(lambda: project.journal("eof"))
    assert len(value_of(control.answer(id))) == 800_000
    assert serve.wait() == 0


def test_serve_on_a_busy_port_leaves_the_daemon_alone(project, daemon):
    daemon.configure(a=daemon.entry())
    client = daemon.connect()
    pid = client.pid()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert project.cli("serve", "--http", taken.getsockname()[1]).returncode == 1
    assert client.pid() == pid


def test_the_next_daemon_is_the_binary_on_disk(project, daemon):
    binary = project.root / "mcpvisor"
    shutil.copy(MCPVISOR, binary)
    daemon.configure(a=daemon.entry())
    client = project.launch(binary, "connect", "a", "-c", daemon.config)
    client.greet()
    os.rename(shutil.copy(MCPVISOR, project.root / "new"), binary)
    assert daemon.status()["supervisors"][0]["outdated"]
    assert "run mcpvisor shutdown" in project.cli("status").stdout
    project.cli("shutdown")
    client.pid()
    assert os.path.samefile(f"/proc/{daemon.process().pid}/exe", binary)
    assert not daemon.status()["supervisors"][0]["outdated"]


DENY_CONNECT = """
import ctypes, os, platform, struct, sys
call = {"x86_64": 42, "aarch64": 203}[platform.machine()]
rules = [(0x20, 0, 0, 0), (0x15, 0, 1, call), (6, 0, 0, 0x50001), (6, 0, 0, 0x7FFF0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
libc = ctypes.CDLL(None)
assert libc.prctl(38, 1, 0, 0, 0) == 0
assert libc.prctl(22, 2, struct.pack("HP", len(rules), ctypes.addressof(code)), 0, 0) == 0
os.execv(sys.argv[1], sys.argv[1:])
"""


def test_in_a_sandbox_status_does_not_claim_that_nothing_runs(project):
    project.run()
    command = [PYTHON, "-c", DENY_CONNECT, MCPVISOR, "status"]
    done = subprocess.run(command, env=project.environment(), capture_output=True, text=True)
    assert done.returncode == 5 and "can't reach the socket" in done.stderr
