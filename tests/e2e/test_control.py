"""The control commands, the protocol beneath them, and `rpc`."""

import concurrent.futures
import contextlib
import json
import signal
import socket
import threading

import pytest
from processes import Process
from project import MCPVISOR
from waiting import until


def test_with_nothing_running(cli):
    done = cli("status", "--json")
    nothing = {"supervisors": [], "servers": [], "failures": []}
    assert (done.returncode, json.loads(done.stdout)) == (0, nothing)
    for words in (
        ["stop", "a"],
        ["restart", "a"],
        ["logs", "a"],
        ["reload"],
        ["shutdown"],
    ):
        assert cli(*words).returncode == 5


def test_commands_reach_a_run(project, daemon, cli):
    run = project.run("--name", "weather")
    old = run.pid()
    assert daemon.ready() == {"weather": old}
    assert cli("restart", "weather").stdout == f"weather: ready, pid {run.pid()}\n"
    assert run.pid() != old
    slip = cli("restart", "waether")
    assert slip.returncode == 4 and "did you mean 'weather'" in slip.stderr
    assert cli("shutdown").returncode == 5


def test_a_killed_or_stopped_run_does_not_hold_status_up(project, daemon):
    killed, stopped, live = [project.run("--name", name) for name in "abc"]
    killed.process.send(signal.SIGKILL)
    killed.wait()
    with stopped.process.suspended():
        assert daemon.ready() == {"c": live.pid()}
    assert len(list(project.runtime.glob("*.sock"))) == 2


def test_status_shows_why_it_stopped_and_when_it_tries_again(project, daemon, cli):
    daemon.configure(a=daemon.entry({"exit_at_start": 3, "complain": ["no db"]}, backoff="1m"))
    started = cli("start", "a", "-c", daemon.config)
    assert started.returncode == 1 and "no db" in started.stderr
    row = daemon.row()
    assert (row["state"], row["pid"], row["lastStop"]["reason"]) == ("backoff", None, "crashed")
    assert "status 3" in cli("status").stdout and "next try in" in cli("status").stdout
    assert cli("wait", "a", "--timeout", "50ms").returncode == 6


def test_memory_counts_the_whole_tree(daemon):
    daemon.serve(a=daemon.entry({"children": [{"session": True}]}))
    row = daemon.row()
    with open(f"/proc/{row['pid']}/statm") as statm:
        own_pages = int(statm.read().split()[1])
    assert row["memoryBytes"] > own_pages * 4096


def test_a_storm_of_commands_never_overlaps(project, daemon, cli):
    daemon.serve(a=daemon.entry({"children": [{"stubborn": True}]}, stopTimeout="50ms"))
    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        outcomes = list(pool.map(lambda verb: cli(verb, "a"), ["restart", "stop", "start"] * 6))
    assert all(done.returncode == 0 or "overtaken" in done.stderr for done in outcomes)
    assert cli("start", "a").returncode == 0
    assert cli("stop", "a").returncode == 0
    tree = [Process(e["pid"], e["started"]) for e in project.journal() if "started" in e]
    assert not any(process.alive for process in tree)
    assert not any(start["overlap"] for start in project.starts())


def test_an_overtaken_command_fails(project, daemon, cli):
    daemon.configure(a=daemon.entry({"start_gate": project.gate()}, eofTimeout="0s"))
    start = project.launch(MCPVISOR, "start", "a", "-c", daemon.config)
    until(project.starts)
    assert cli("stop", "a").returncode == 0
    assert start.wait() == 1 and "overtaken" in start.stderr


def test_wait_waits_for_the_latest_build(project, daemon, cli):
    daemon.serve(a=daemon.entry(watch=["app.py"], backoff="1m"))
    for version in "23":
        project.server(version=version)
        row = json.loads(cli("wait", "a", "--json").stdout)["servers"][0]
        assert (row["pid"], version) in [(s["pid"], s["version"]) for s in project.starts()]


def test_logs_follow_and_outlive_their_server(project, daemon, cli):
    run = project.run("--name", "a")
    run.call("say", stderr=["one", "two"])
    run.expect_stderr("two")
    assert cli("logs", "a", "-n", "1").stdout.endswith(" server: two\n")
    output = project.root / "followed"
    with output.open("w") as file:
        follower = project.launch(MCPVISOR, "logs", "a", "-f", "--json", stdout=file)
    until(lambda: "two" in output.read_text())
    run.call("say", stderr=["three"])
    run.finish()
    assert follower.wait() == 0
    lines = [json.loads(line) for line in output.read_text().splitlines()]
    assert [line["text"] for line in lines if line["source"] == "server"] == ["one", "two", "three"]
    assert "three" in cli("logs", "a").stdout
    assert "three" in cli("logs", "a", cwd=project.home).stdout


def test_events_follow_supervisors_that_come_later(project):
    output = project.root / "events"
    with output.open("w") as file:
        follower = project.launch(MCPVISOR, "events", "--json", stdout=file)
    follower.expect_stderr("waiting for one")
    run = project.run("--name", "a")
    until(lambda: '"ready"' in output.read_text())
    run.failed_call("exit")
    until(lambda: '"crashed"' in output.read_text())
    events = [json.loads(line) for line in output.read_text().split("\n")[:-1]]
    assert all({"time", "kind", "server", "reason"} <= event.keys() for event in events)


@pytest.mark.parametrize("name", ["io.example/a b", "../../up", "red\x1b]0;x\x07"])
def test_a_name_is_only_a_name(project, daemon, cli, name):
    serve = daemon.serve(**{name: daemon.entry()})
    restarted = cli("restart", name)
    assert restarted.returncode == 0
    assert "\x1b" not in cli("status").stdout + restarted.stdout + serve.stderr
    assert [log.stat().st_mode & 0o777 for log in project.logs()] == [0o600]


def test_junk_on_the_socket_gets_errors_and_harms_nobody(daemon):
    daemon.serve(a=daemon.entry())
    half = daemon.control()
    half.send_bytes(b'{"jsonrpc":"2.0","id":1,"meth')
    control = daemon.control()
    for count, junk in enumerate([b"\xff\x00junk", b"[]", b"[" * 100_000, b"x" * (5 << 20)], 1):
        control.send_bytes(junk + b"\n")
        control.until(lambda: len(control.answers(None)) == count)
    assert control.refusal("no/such")["code"] == -32601
    assert control.refusal("server/stop", name=7)["code"] == -32602
    assert control.refusal("server/stop")["code"] == -32602
    assert control.refusal("server/stop", name="b")["code"] == 4
    assert control.ask("hello", protocol=99)["protocol"] == 1


def test_a_stalled_follower_loses_lines_and_is_told(daemon):
    daemon.serve("--quiet", a=daemon.entry())
    client, follower = daemon.connect(), daemon.control()
    follower.ask("server/logs", name="a", follow=True)
    client.call("say", stderr=["x" * 4000], times=600)
    assert follower.expect("dropped")["params"]["count"] > 0


def test_a_newer_cli_says_how_to_fix_an_older_daemon(project, cli):
    def answer(listener):
        with listener.accept()[0] as caller, caller.makefile() as lines:
            for line in (lines.readline(), lines.readline()):
                request = json.loads(line)
                outcome = {"error": {"code": -32601, "message": "no such method"}}
                if request["method"] == "hello":
                    outcome = {"result": {"protocol": 1, "version": "0.0.1"}}
                reply = json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome})
                with contextlib.suppress(BrokenPipeError):
                    caller.sendall(reply.encode() + b"\n")

    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(project.runtime / "daemon.sock"))
        listener.listen()
        threading.Thread(target=answer, args=[listener], daemon=True).start()
        done = cli("reload")
    assert done.returncode == 1 and "0.0.1" in done.stderr and "mcpvisor shutdown" in done.stderr


def test_rpc_answers_what_was_piped_in(daemon, cli):
    done = cli("rpc", input='{"jsonrpc":"2.0","id":1,"method":"status"}\n')
    assert done.returncode == 0
    assert json.loads(done.stdout)["result"]["supervisors"][0]["kind"] == "daemon"


def test_a_registration_lasts_until_its_last_holder_lets_go(project, daemon):
    daemon.configure(a=daemon.entry())
    (first, one), (_, two) = daemon.rpc(), daemon.rpc()
    for control in (one, two):
        assert control.ask("config/add", file="servers.json")["servers"] == ["a"]
    process = Process.of(two.ask("server/wait", name="a")["servers"][0]["pid"])
    first.finish()
    assert two.ask("server/wait", name="a")["servers"][0]["pid"] == process.pid
    two.ask("config/remove", file="servers.json")
    until(lambda: not process.alive)
    assert len(project.starts()) == 1


def test_start_means_the_server_that_stop_meant(project, daemon, cli):
    daemon.serve(a=daemon.entry())
    below = project.write("sub/file", "").parent
    for verb in ("stop", "start"):
        assert cli(verb, "a", cwd=below).returncode == 0
    assert [(r["workspace"], r["state"]) for r in daemon.rows()] == [(str(project.folder), "ready")]


def test_each_connection_that_starts_a_server_holds_it(daemon):
    daemon.configure(a=daemon.entry())
    (first, one), (_, two) = daemon.rpc(), daemon.rpc()
    started = one.ask("server/start", name="a", file="servers.json")["servers"][0]
    two.ask("server/start", name="a")
    first.finish()
    assert two.ask("server/wait", name="a")["servers"][0]["pid"] == started["pid"]


def test_a_daemon_that_is_shutting_down_launches_nothing(project, daemon):
    serve = daemon.serve(a=daemon.entry())
    client, control = daemon.connect(), daemon.control()
    client.begin_call("wait", gate=project.gate())
    client.until(lambda: project.calls("wait"))
    control.ask("shutdown")
    for method in ("server/start", "server/attach"):
        assert control.refusal(method, name="a", file=str(daemon.config))["code"] == 5
    project.open_gate()
    assert serve.wait() == 0


def test_an_id_that_has_gone_fails_no_command_for_the_others(daemon):
    daemon.serve(a=daemon.entry())
    control, before = daemon.control(), daemon.row()
    (after,) = control.ask("server/restart", id=["0.0", before["id"]])["servers"]
    assert after["generation"] == before["generation"] + 1
    assert "no server '0.0'" in str(control.request("server/restart", {"id": ["0.0", "0.1"]}))
