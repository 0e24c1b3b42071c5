"""`serve` under a bigger supervisor: as systemd's service, and as a container's pid 1."""

import fcntl
import json
import os
import signal
import socket
import time
from contextlib import suppress

import pytest
from limits import beyond_portable
from namespaces import unshare
from proc_table import read
from processes import Process
from project import MCPVISOR
from waiting import until
from web import TOKEN, Endpoint, call

STUBBORN = {"children": [{"session": True, "stubborn": True, "orphan": True}]}
BRISK = {"eofTimeout": "0s", "stopTimeout": "100ms"}


class Manager:
    """The listening end of sd_notify."""

    def __init__(self, address):
        self.address = address
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.socket.bind(address.replace("@", "\0", 1))
        self.socket.setblocking(False)
        self.messages = []

    def take(self):
        with suppress(BlockingIOError):
            while True:
                lines = self.socket.recv(4096).decode().split("\n")
                self.messages.append(dict(line.split("=", 1) for line in lines))
        return self.messages

    def told(self, key):
        return [message for message in self.take() if key in message]

    def expect(self, key, count=1):
        until(lambda: len(self.told(key)) >= count, f"{count} of {key}")
        return self.told(key)[count - 1]

    def expect_status(self, text):
        until(lambda: any(text in m["STATUS"] for m in self.told("STATUS")[-1:]), text)

    def phases(self):
        keys = ("READY", "RELOADING", "STOPPING")
        return [key for message in self.take() for key in keys if message.get(key) == "1"]


@pytest.fixture
def manager(project, request):
    listener = Manager(getattr(request, "param", "") + str(project.root / "notify"))
    yield listener
    listener.socket.close()


def serve(daemon, manager, *flags, under=(), **env):
    words = [*under, MCPVISOR, "serve", "-c", daemon.config, *flags]
    env = {"NOTIFY_SOCKET": manager.address, "MCPVISOR_TOKEN": TOKEN, **env}
    return daemon.project.launch(*words, env=env)


@pytest.mark.parametrize("manager", ["", "@"], ids=["path", "abstract"], indirect=True)
def test_the_manager_hears_of_each_phase(daemon, manager):
    daemon.configure(a=daemon.entry())
    program = serve(daemon, manager)
    manager.expect("READY")
    assert daemon.control().ask("hello")["pid"] == program.process.pid
    manager.expect_status("1 ready")

    before = time.monotonic_ns() // 1000
    program.process.send(signal.SIGHUP)
    assert before <= int(manager.expect("RELOADING")["MONOTONIC_USEC"])
    assert int(manager.expect("RELOADING")["MONOTONIC_USEC"]) <= time.monotonic_ns() // 1000
    manager.expect("READY", 2)

    program.process.send(signal.SIGTERM)
    assert program.wait() == 0
    assert manager.phases() == ["READY", "RELOADING", "READY", "STOPPING"]
    assert not manager.told("WATCHDOG")


def test_a_slow_or_broken_server_shows_in_the_status_and_delays_nothing(project, daemon, manager):
    slow = daemon.entry({"start_gate": project.gate()})
    daemon.configure(slow=slow, **{"x\nSTOPPING=1": {"args": []}})
    serve(daemon, manager)
    manager.expect("READY")
    manager.expect_status("1 starting, 1 failed (x")
    project.open_gate()
    manager.expect_status("1 ready")
    assert manager.phases() == ["READY"]


def test_a_serve_that_cannot_listen_is_never_ready(daemon, manager):
    daemon.configure(a=daemon.entry())
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert serve(daemon, manager, "--http", taken.getsockname()[1]).wait() == 1
    assert not manager.phases()


def test_sighup_reads_what_no_watch_has_told_of(project, daemon, manager):
    daemon.configure(a=daemon.entry(), b=daemon.entry())
    os.link(daemon.config, project.root / "other-name")  # inotify tells only this name's folder
    program = serve(daemon, manager)
    manager.expect_status("2 ready")
    before = daemon.ready()
    edited = {"a": daemon.entry(), "b": daemon.entry({"version": "2"})}
    (project.root / "other-name").write_text(json.dumps({"mcpServers": edited}))
    program.process.send(signal.SIGHUP)
    until(lambda: daemon.ready().get("b") not in (None, before["b"]))
    assert daemon.ready()["a"] == before["a"]


def test_a_reload_of_a_broken_file_ends_ready(daemon, manager):
    daemon.configure(a=daemon.entry())
    program = serve(daemon, manager)
    before = until(daemon.ready)
    daemon.config.write_text("{")
    program.process.send(signal.SIGHUP)
    manager.expect("READY", 2)
    manager.expect_status("a config file is broken")
    assert daemon.ready() == before


def test_sigterm_drains_and_no_reload_undoes_it(project, daemon, manager):
    daemon.configure(a=daemon.entry(drainTimeout="1m"))
    program = serve(daemon, manager, "--http", "0", WATCHDOG_USEC=20_000)
    endpoint = Endpoint(program, "/mcp/a")
    pending = endpoint.open_session().post(call("wait", gate=project.gate()))
    until(lambda: project.calls("wait"))
    program.process.send(signal.SIGTERM)
    manager.expect("STOPPING")
    program.process.send(signal.SIGHUP)
    assert endpoint.send("GET", path="/readyz").status == 503
    assert endpoint.send("GET", path="/healthz").status == 200
    manager.expect("WATCHDOG", len(manager.told("WATCHDOG")) + 2)
    project.open_gate()
    assert pending.value()["version"] == "1"
    assert program.wait() == 0
    assert manager.phases() == ["READY", "STOPPING"]


@pytest.mark.parametrize("pid, is_ours", [("$$", True), ("$PPID", False)])
def test_the_watchdog_is_fed_only_by_the_process_that_it_names(daemon, manager, pid, is_ours):
    daemon.configure(a=daemon.entry())
    under = ["sh", "-c", f'export WATCHDOG_PID={pid}; exec "$@"', "sh"]
    serve(daemon, manager, under=under, WATCHDOG_USEC=20_000)
    manager.expect_status("1 ready")
    assert manager.expect("WATCHDOG", 3) if is_ours else not manager.told("WATCHDOG")


def test_a_manager_that_is_behind_stalls_nothing_and_is_told_later(daemon, manager):
    daemon.configure(a=daemon.entry())
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as other, suppress(BlockingIOError):
        while True:
            other.sendto(b"X_FILLER=1", socket.MSG_DONTWAIT, manager.address)
    serve(daemon, manager)
    until(daemon.ready)
    manager.expect("READY")
    manager.expect_status("1 ready")


@pytest.mark.parametrize("address", ["{root}/missing", "relative", "{root}/" + "x" * 200])
def test_a_bad_notify_socket_costs_one_warning(project, daemon, manager, address):
    daemon.configure(a=daemon.entry())
    program = serve(daemon, manager, NOTIFY_SOCKET=address.format(root=project.root))
    until(daemon.ready)
    assert program.stderr.count("NOTIFY_SOCKET=") == 1


def test_no_server_inherits_the_managers_variables(project, daemon, manager):
    env = {"NOTIFY_SOCKET": manager.address, "WATCHDOG_USEC": 10**7, "LISTEN_FDS": 1, "KEPT": 1}
    daemon.configure(a=daemon.entry(passEnv=["*"]))
    clients = [project.run(env=env), project.run(verb="connect", env=env), daemon.connect(env=env)]
    for client in clients:
        assert env.keys() & client.call("context")["env"].keys() == {"KEPT"}
    assert not manager.take(), "only serve speaks"


def test_a_config_behind_a_swapped_link_is_followed(project, daemon):
    """As Kubernetes updates a ConfigMap."""

    def publish(version):
        servers = {"a": daemon.entry({"version": version})}
        project.write(f"..{version}/servers.json", json.dumps({"mcpServers": servers}))
        (project / "..draft").symlink_to(f"..{version}")
        (project / "..draft").rename(project / "..data")

    publish("1")
    daemon.config.symlink_to("..data/servers.json")
    project.launch(MCPVISOR, "serve", "-c", daemon.config)
    until(daemon.ready)
    publish("2")
    until(lambda: project.starts()[-1]["version"] == "2")


class Container:
    """Runs a command as pid 1, with a /proc of its own or with ours."""

    def __init__(self, daemon, flags):
        self.daemon, self.project = daemon, daemon.project
        self.under = unshare("--pid", "--fork", "--kill-child", *flags)
        self.init = None

    def start(self, *words, **options):
        self.program = self.project.launch(*self.under, *words, **options)
        (self.init,) = until(lambda: self.program.process.children, "pid 1")
        return self.program

    def serve(self, under=(), **servers):
        self.daemon.configure(**servers)
        words = [*under, MCPVISOR, "serve", "-c", self.daemon.config, "--http", "0"]
        endpoint = Endpoint(self.start(*words, env={"MCPVISOR_TOKEN": TOKEN}), "/mcp/a")
        until(lambda: self.daemon.ready().keys() >= servers.keys(), "its servers to be ready")
        assert self.daemon.status()["supervisors"][0]["pid"] == 1
        return endpoint

    def find(self, pid):
        """The process that has this pid inside, as we see it."""
        generation = [self.init]
        while generation:
            for process in generation:
                lines = read(process.pid, "status").decode().splitlines()
                if any(n.startswith("NSpid:") and n.split()[-1] == str(pid) for n in lines):
                    return process
            generation = [child for process in generation for child in process.children]
        raise AssertionError(f"there is no pid {pid} inside")


FOREIGN = pytest.param([], marks=beyond_portable("needs a /proc of its own pid namespace"))


@pytest.fixture(params=[["--mount-proc"], FOREIGN], ids=["own /proc", "foreign /proc"])
def container(daemon, request):
    if not request.param and "MCPVISOR_SANITIZED" in os.environ:
        pytest.skip("LeakSanitizer needs a /proc of its own")
    made = Container(daemon, request.param)
    yield made
    if made.init:
        made.init.send(signal.SIGKILL)


def test_pid_1_reloads_and_drains(project, daemon, container):
    session = container.serve(a=daemon.entry(drainTimeout="1m")).open_session()
    pending = session.post(call("wait", gate=project.gate()))
    until(lambda: project.calls("wait"))
    container.init.send(signal.SIGHUP)
    container.init.send(signal.SIGTERM)
    container.program.expect_stderr("shutting down")
    project.open_gate()
    assert pending.value()["version"] == "1"
    assert container.program.wait() == 0
    assert project.journal("eof"), "the server was stopped in order, not by the kernel"


def test_pid_1_ends_on_sigterm_before_it_is_ready(project, container):
    with open(project.runtime / "daemon.lock", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        program = container.start(MCPVISOR, "serve")
        until((project.runtime / "serve.lock").exists)
        container.init.send(signal.SIGTERM)
        assert program.wait() == 128 + signal.SIGTERM


def test_pid_1_reaps_orphans_that_no_server_made(project, daemon, container):
    script = 'for n in 1 2 3; do (sleep 60 &); done; exec "$@"'
    container.serve(under=["sh", "-c", script, "sh"], a=daemon.entry())
    orphans = [child for child in container.init.children if child.command == "sleep 60"]
    assert len(orphans) == 3
    for orphan in orphans:
        orphan.send(signal.SIGKILL)
    until(lambda: not any(orphan.state for orphan in orphans), "the zombies to go")


@pytest.mark.parametrize("ending", ["edit", "crash", "killed keeper"])
def test_pid_1_ends_one_tree_and_leaves_the_next(project, daemon, container, ending):
    container.serve(a=daemon.entry(STUBBORN, **BRISK), b=daemon.entry({"journal": None}))
    before = daemon.ready()
    server = container.find(before["a"])
    escapee = container.find(project.journal("child")[0]["pid"])
    assert daemon.row()["memoryBytes"] > 0
    if ending == "edit":
        daemon.configure(a=daemon.entry(**BRISK), b=daemon.entry({"journal": None}))
    else:
        (server if ending == "crash" else server.parent).send(signal.SIGKILL)
    until(lambda: daemon.ready().get("a") not in (None, before["a"]))
    assert not server.state and not escapee.state
    assert [start["overlap"] for start in project.starts()] == [False, False]
    assert daemon.ready()["b"] == before["b"]


def test_a_killed_pid_1_leaves_nothing_for_the_next(project, daemon, container):
    container.serve(a=daemon.entry(STUBBORN, **BRISK))
    container.init.send(signal.SIGKILL)
    project.expect_nothing_left()
    assert not list(project.runtime.glob("tree-*"))
    assert container.serve(a=daemon.entry()).open_session().call("whoami")


def test_the_sweep_in_a_container_leaves_our_trees_alone(project, daemon, container):
    outside = project.run()
    pid, records = outside.pid(), list(project.runtime.glob("tree-*"))
    container.serve(a=daemon.entry())
    assert records and list(project.runtime.glob("tree-*")) == records
    assert outside.pid() == pid


def test_a_caller_without_a_pid_may_look_and_stop_but_launch_nothing(daemon, cli, container):
    container.serve(a=daemon.entry())
    assert cli("stop", "a").returncode == 0
    refused = cli("start", "a")
    assert refused.returncode == 1 and "namespace" in refused.stderr
    assert cli("shutdown").returncode == 0
    assert container.program.wait() == 0


def test_a_caller_inside_has_full_control(project, daemon, container):
    daemon.configure(a=daemon.entry())
    script = """(until "$0" wait a; do sleep 0.05; done; "$0" restart a; echo $? > status) &
        exec "$0" serve -c "$1" """
    container.start("sh", "-c", script, MCPVISOR, daemon.config)
    assert until(lambda: (project / "status").exists() and project.read("status")) == "0\n"
    assert len(project.starts()) == 2


def test_shutdown_waits_for_a_daemon_that_has_no_pid_for_it(project, daemon, container):
    daemon.serve(a=daemon.entry({"ignore_eof": True}, eofTimeout="500ms"))
    server = Process.of(daemon.ready()["a"])
    assert container.start(MCPVISOR, "shutdown").wait() == 0
    assert not server.alive


def test_run_as_pid_1_does_not_take_its_lack_of_a_parent_for_a_death(project, container):
    run = project.run(under=container.under)
    assert run.version() == "1"
    assert run.finish() == 0
    assert "the client closed stdin" in run.stderr


def test_without_a_home_it_needs_only_to_be_given_the_token(project, daemon, cli):
    daemon.configure(a=daemon.entry())
    words = ["serve", "-c", daemon.config, "--http", "0"]
    refused = cli(*words, env={"HOME": None})
    assert refused.returncode == 1 and "MCPVISOR_TOKEN" in refused.stderr
    program = project.launch(MCPVISOR, *words, env={"HOME": None, "MCPVISOR_TOKEN": TOKEN})
    assert Endpoint(program, "/mcp/a").open_session().call("whoami")["version"] == "1"
    assert "keeping no log file" in program.stderr


def test_a_missing_proc_is_named(project):
    if "MCPVISOR_SANITIZED" in os.environ:
        pytest.skip("the sanitizers need /proc themselves")
    hidden = [*unshare("--mount"), "sh", "-c", 'mount -t tmpfs none /proc && exec "$@"', "sh"]
    program = project.launch(*hidden, MCPVISOR, "serve")
    assert program.wait() == 1
    assert "mount -t proc" in program.stderr
