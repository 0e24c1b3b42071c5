"""Servers that crash, hang or never start, and what their clients are told."""

import re
import signal
import time

import pytest

from client import failure_of, text_of, value_of
from limits import needs_linux
from processes import Process
from waiting import until


def test_a_call_lost_in_a_crash_gets_the_status_and_stderr_and_is_not_repeated(project, era):
    run = project.run("--backoff", "1h", "--backoff-max", "1h", era=era)
    first = run.pid()
    text = run.failed_call("exit", status=3, say="the disk is on fire")
    assert "status 3" in text and "the disk is on fire" in text
    assert run.pid() != first
    assert len(project.calls("exit")) == 1


def test_a_fatal_signal_is_named(project):
    assert "SIGKILL" in project.run().failed_call("exit", kill=signal.SIGKILL)


def test_every_call_in_flight_gets_one_answer(project, era):
    run = project.run(era=era)
    calls = [run.begin_call("wait", gate=project.gate()) for _ in range(20)]
    run.failed_call("exit")
    run.version()
    assert all("status 1" in failure_of(run.answer(call)) for call in calls)
    assert len(project.calls("wait")) == 20


@pytest.mark.parametrize("method", ["tools/list", "resources/read"])
def test_a_list_or_read_is_tried_again(project, era, method):
    project.server(exit_once_on=method)
    assert "result" in project.run(era=era).request(method, {"uri": "a:b"})
    assert len(project.starts()) == 2


def test_but_only_once(project):
    project.server(exit_on="tools/list")
    answer = project.run("--backoff", "10ms").request("tools/list")
    assert answer["error"]["code"] == -32603
    assert len(project.messages("tools/list")) == 2


def test_any_other_request_is_not(project):
    project.server(exit_once_on="vendor/launch")
    assert project.run().request("vendor/launch")["error"]["code"] == -32603
    assert len(project.messages("vendor/launch")) == 1


def test_closing_stdout_is_an_ending(project):
    run = project.run("--eof-timeout", "50ms")
    first = run.pid()
    assert run.failed_call("close_stdout")
    assert run.pid() != first


def test_exiting_is_an_ending_though_a_child_keeps_stdout_open(project):
    run = project.run()
    run.call("spawn", session=True)
    assert "status 7" in run.failed_call("exit", status=7)


def test_a_server_that_leaves_while_idle_is_started_by_the_next_request(project, era):
    project.server(exit_on="notifications/bye", exit_status=0)
    run = project.run(era=era)
    run.notify("notifications/bye")
    run.expect_stderr("the next request starts it again")
    assert len(project.starts()) == 1
    assert run.version() == "1"


def test_delays_grow_for_a_server_that_dies_after_each_handshake(project):
    project.server(exit_after="initialize")
    run = project.run("--backoff", "10ms", "--backoff-max", "40ms", "--max-failures", "6")
    run.expect_stderr("failed 6 times in a row")
    assert re.findall(r"next try in (\d+) ?ms", run.stderr) == ["10", "20", "40", "40"]
    assert len(project.starts()) == 6


def test_a_failed_server_is_not_launched_for_every_request_but_is_for_an_edit(project):
    run = project.run("--max-failures", "1", "--backoff-max", "1h")
    run.failed_call("exit", say="no licence")
    for _ in range(5):
        assert "no licence" in run.failed_call("whoami")
    assert len(project.starts()) == 1
    project.server(version="2")
    assert run.version() == "2"


def test_a_request_retries_a_failed_server_after_the_longest_delay(project):
    run = project.run("--max-failures", "1", "--backoff", "10ms", "--backoff-max", "10ms")
    run.failed_call("exit")
    run.until(lambda: not run.answer(run.begin_call("whoami"))["result"].get("isError"))
    assert len(project.starts()) == 2


def test_a_first_start_that_fails_says_why_and_can_be_mended(project, era):
    project.write("app.py", "def broken(:\n")
    run = project.start(era=era)
    error = run.answer(run.begin_greeting())["error"]
    assert error["code"] == -32603 and "SyntaxError" in error["message"]
    project.server(version="2")
    run.greet()
    assert run.version() == "2"


def test_a_slow_starter_is_launched_once_for_all_who_wait(project, era):
    run = project.run(era=era)
    project.server(version="2", start_gate=project.gate())
    calls = [run.begin_call("whoami") for _ in range(50)]
    run.until(lambda: len(project.starts()) == 2)
    project.open_gate()
    assert {value_of(run.answer(call))["version"] for call in calls} == {"2"}
    assert len(project.starts()) == 2


def test_a_server_that_never_answers_meets_a_deadline(project, era):
    project.server(mute=True, complain=["waiting for a login"])
    run = project.start("--start-timeout", "200ms", era=era)
    run.expect_stderr("waiting for a login")
    text = text_of(run.answer(run.begin_greeting()))
    assert "--start-timeout" in text and "waiting for a login" in text


def test_a_request_is_held_only_so_long_and_a_ping_not_at_all(project):
    run = project.run("--hold-timeout", "200ms")
    project.server(start_gate=project.gate())
    assert "--hold-timeout" in run.failed_call("echo")
    assert run.request("ping")["result"] == {}
    project.open_gate()
    run.expect_stderr("ready again")
    run.version()
    assert not project.calls("echo")


def test_the_start_deadline_runs_from_the_first_message(project):
    run = project.start("--start-timeout", "1ms")
    run.until(project.starts)
    assert run.finish() == 0
    assert "did not answer" not in run.stderr and not project.messages()


@pytest.mark.parametrize("seconds", [1.1, 2])
@needs_linux
def test_a_healthy_server_is_not_killed_when_the_machine_wakes(project, seconds):
    project.server(start_gate=project.gate())
    run = project.start("--start-timeout", "1s", "--hold-timeout", "1s", "--verbose")
    server = Process.of(run.until(project.starts)[0]["pid"])
    sleepers = [run.process, server.parent, server]
    run.expect_stderr("starting")
    greeting = run.begin_greeting()
    run.until(lambda: server.unread(0), "the greeting to be sent")
    for process in sleepers:
        process.send(signal.SIGSTOP)
    time.sleep(seconds)  # the machine's, past every timeout
    project.open_gate()
    run.process.send(signal.SIGCONT)
    until(lambda: run.process.state == "S", "mcpvisor to have looked at its timers")
    for process in sleepers:
        process.send(signal.SIGCONT)
    assert "result" in run.answer(greeting)
    assert run.pid() == server.pid


def test_idle_stop_ends_a_quiet_server_and_a_request_wakes_it(project, era):
    run = project.run("--idle-stop", "100ms", era=era)
    first = Process.of(run.pid())
    run.until(lambda: not first.alive)
    assert run.pid() != first.pid


def test_a_hung_idle_server_is_restarted_when_probes_are_asked_for(project, era):
    run = project.run("--health-interval", "100ms", "--eof-timeout", "50ms", era=era)
    run.call("stop_reading", gate=project.gate())
    run.expect_stderr("missed three probes")
    run.expect_stderr("ready again")
    assert len(project.starts()) >= 2
