"""Every way in which a client can go ends the whole tree."""

import json
import os
import signal
import socket

import pytest

from client import Client, failure_of, value_of
from processes import Process
from project import MCPVISOR, SERVER
from waiting import until

BRISK = ("--eof-timeout", "50ms", "--stop-timeout", "50ms")
STUBBORN = dict(
    ignore_eof=True,
    ignore_term=True,
    children=[{"stubborn": True}, {"stubborn": True, "session": True, "orphan": True}],
)


def test_end_of_input_lets_a_polite_server_leave_by_itself(project, era):
    run = project.run(era=era)
    assert run.finish() == 0
    assert project.journal("eof") and not project.journal("term")
    assert run.stderr.count("shutting down") == 1 and "closed stdin" in run.stderr
    assert not project.processes()


def test_a_stubborn_tree_gets_eof_then_sigterm_then_sigkill(project):
    project.server(**STUBBORN)
    run = project.run("--eof-timeout", "50ms", "--stop-timeout", "1s")
    assert run.finish() == 0
    assert project.journal("eof") and project.journal("term")
    assert "SIGKILL" in run.stderr
    assert not project.processes()


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP"])
def test_a_signal_skips_the_drain_and_the_eof_wait(project, name):
    project.server(**STUBBORN)
    run = project.run("--drain-timeout", "1h", "--eof-timeout", "1h", "--stop-timeout", "50ms")
    call = run.begin_call("wait", gate=project.gate())
    run.until(lambda: project.calls("wait"))
    run.process.send(signal.Signals[name])
    assert "shut down" in failure_of(run.answer(call))
    assert run.wait() == 0
    assert name in run.stderr
    assert not project.processes()


def test_a_signal_hurries_a_shutdown_that_has_begun(project):
    project.server(ignore_eof=True)
    run = project.run("--eof-timeout", "1h")
    run.close_input()
    run.until(lambda: project.journal("eof"))
    run.process.send(signal.SIGTERM)
    assert run.wait() == 0
    assert run.stderr.count("shutting down") == 1


@pytest.mark.parametrize("name", ["SIGKILL", "SIGQUIT"])
def test_a_killed_process_group_takes_the_tree_with_it(project, name):
    project.server(**STUBBORN)
    run = project.launch("sh", "-c", 'ulimit -c 0; exec "$@"', "sh", MCPVISOR, "run", "--", *SERVER)
    run.greet()
    os.killpg(run.process.pid, signal.Signals[name])
    project.expect_nothing_left()
    assert not list(project.runtime.glob("tree-*"))


def test_closed_stdout_is_noticed_with_nothing_to_write(project):
    project.server(**STUBBORN)
    run = project.run(*BRISK)
    run.close_output()
    assert run.wait() == 0
    assert "closed stdout" in run.stderr
    assert not project.processes()


def test_a_departed_clients_calls_are_not_waited_for(project):
    run = project.run("--drain-timeout", "1h")
    run.begin_call("stop_reading", gate=project.gate())
    run.begin_call("wait", gate=project.gate("never"))
    run.until(lambda: project.calls("stop_reading"))
    run.close_output()
    project.open_gate()
    assert run.wait() == 0


def test_the_parents_death_counts_though_the_pipes_stay_open(project):
    project.server(**STUBBORN)
    shell = project.launch("sh", "-c", '"$@"; exit', "sh", MCPVISOR, "run", *BRISK, "--", *SERVER)
    shell.greet()
    shell.process.send(signal.SIGKILL)
    project.expect_nothing_left()
    assert "the client's process has ended" in shell.stderr


def test_a_client_that_has_stopped_reading_cannot_keep_it_alive(project):
    run = project.run("--drain-timeout", "100ms", *BRISK)
    run.is_reading = False
    run.begin_call("flood", count=100, size=100_000)
    run.until(lambda: project.calls("flood"))
    run.close_input()
    assert run.wait() == 0
    assert not project.processes()


def test_end_of_input_is_seen_behind_a_server_that_has_stopped_reading(project):
    run = project.run("--drain-timeout", "100ms", *BRISK)
    run.call("stop_reading", gate=project.gate())
    call = run.begin_call("echo", text="x" * 3_000_000)
    assert run.finish() == 0
    assert "--drain-timeout" in failure_of(run.answer(call))


@pytest.mark.parametrize("how", ["shutdown", "close"])
def test_stdio_may_be_a_socket(project, how):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        run = project.start(stdin=theirs, stdout=theirs)
        theirs.close()
        client = Client(ours, ours)
        client.greet()
        call = client.begin_call("echo", word="last")
        if how == "shutdown":
            client.flush()
            ours.shutdown(socket.SHUT_WR)
            assert value_of(client.answer(call)) == {"word": "last"}
        else:
            ours.close()
        assert run.wait() == 0


def test_requests_piped_in_are_answered_after_the_end_of_input(project, era):
    project.server(start_gate=project.gate())
    run = project.start(era=era)
    greeting = run.begin_greeting()
    last = run.compose("tools/call", {"name": "echo", "arguments": {"n": 1}})
    run.send_bytes(json.dumps(last).encode())  # and no line end
    run.close_input()
    project.open_gate()
    assert "result" in run.answer(greeting)
    assert value_of(run.answer(last["id"])) == {"n": 1}
    assert run.wait() == 0


def test_a_servers_question_is_refused_once_nobody_can_answer(project):
    run = project.run("--drain-timeout", "1h")
    call = run.begin_call("ask")
    run.expect("roots/list")
    run.close_input()
    assert "error" in value_of(run.answer(call))
    assert run.wait() == 0


def in_start(project):
    project.server(start_gate=project.gate(), **STUBBORN)
    run = project.start(*BRISK, "--drain-timeout", "50ms")
    run.begin_greeting()
    run.until(lambda: len(project.journal("child")) == 2)
    return run


def in_backoff(project):
    project.server(exit_at_start=1)
    run = project.start("--backoff", "1h", "--backoff-max", "1h")
    run.expect_stderr("next try")
    return run


def in_failed(project):
    project.server(exit_at_start=1)
    run = project.start("--max-failures", "1")
    run.expect_stderr("failed; waiting for")
    return run


def in_reload(project):
    project.server(**STUBBORN)
    run = project.run("--eof-timeout", "50ms", "--stop-timeout", "500ms")
    project.server(version="2")
    run.until(lambda: project.journal("term"))
    return run


def in_build(project):
    project.write("src/a", "1")
    project.backdate("src")
    run = project.run("-w", "src", "--build", "trap '' TERM; touch began; sleep 100", *BRISK)
    project.write("src/a", "2")
    run.until((project / "began").exists)
    return run


@pytest.mark.parametrize("how", ["eof", "SIGTERM", "SIGKILL"])
@pytest.mark.parametrize("reach", [in_start, in_backoff, in_failed, in_reload, in_build])
def test_the_client_may_go_in_any_state(project, reach, how):
    run = reach(project)
    run.close_input() if how == "eof" else run.process.send(signal.Signals[how])
    assert run.wait() == (-signal.SIGKILL if how == "SIGKILL" else 0)
    if how == "SIGKILL":
        project.expect_nothing_left()
    assert not project.processes()


def test_a_suspended_server_is_woken_to_take_its_sigterm(project):
    run = project.run("--eof-timeout", "50ms", "--stop-timeout", "1h")
    server = Process.of(run.pid())
    server.send(signal.SIGSTOP)
    until(lambda: server.state == "T")
    assert run.finish() == 0
    assert not server.alive


def test_a_server_that_spins_on_its_output_is_killed_on_the_deadline(project):
    script = "trap '' TERM PIPE; echo spinning >&2; while :; do echo noise; echo more >&2; done"
    run = project.start("--no-watch", *BRISK, command=["sh", "-c", script])
    run.expect_stderr("spinning")
    run.close_output()
    assert run.wait() == 0
    assert not project.processes()


def test_a_servers_last_words_are_read_to_the_end(project):
    script = "cat >/dev/null; seq 30000 >&2; printf farewell >&2"
    run = project.start("--no-watch", "--eof-timeout", "1h", command=["sh", "-c", script])
    run.until(lambda: any(process.command == "cat" for process in project.processes()))
    assert run.finish() == 0
    assert "\n30000\nfarewell\n" in run.stderr
