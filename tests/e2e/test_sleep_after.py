"""A lazy server that holds nothing doesn't stay, and one that may hold something does."""

import json
import os
import signal
import time

import pytest

from client import LEGACY, MODERN, text_of, value_of
from processes import Process
from project import MCPVISOR, PYTHON
from sleeping import SOON, TOOLS_CHANGED, Window
from waiting import until
from web import TOKEN, Endpoint, call, request

NO_TOOLS = {"tools/list": {"tools": []}}


def command(name):
    """One that shares no profile with another."""
    return PYTHON, "app.py", name


def test_a_server_that_was_only_listed_sleeps_after_ten_seconds(project, daemon, desk):
    daemon.configure(served=daemon.entry({"version": "served"}, lazy=True))
    project.launch(MCPVISOR, "serve", "-c", daemon.config)
    until(lambda: daemon.row("served"))
    began = time.monotonic()
    windows = [Window(desk, daemon.dial("served"), "served")]
    for verb in "run", "connect":
        for era in LEGACY, MODERN:
            name = f"{verb}-{era}"
            windows.append(desk.open(name=name, verb=verb, era=era, command=command(name)))
    old = Endpoint.run(project, "--lazy", "--name", "old", command=command("old"))
    new = Endpoint.run(project, "--lazy", "--name", "new", command=command("new"))
    posts = old.open_session().post, new.post_modern
    lists = [post(request("tools/list")).answer()["result"] for post in posts]
    eager = desk.open(name="eager", lazy=False, command=command("eager"))
    empty = desk.open(name="empty", command=command(json.dumps({"results": NO_TOOLS})))
    called = desk.open(name="called", command=command("called"))
    pid = called.pid()
    assert "it has no profile yet" in windows[-1].why_awake()

    staying = {"eager", "empty", "called"}
    until(lambda: daemon.ready().keys() <= staying or time.sleep(0.2), "the others to sleep")
    assert time.monotonic() - began > 10 and daemon.ready().keys() == staying
    until(lambda: all(row["asleep"] for row in daemon.rows() if row["name"] not in staying))
    starts = [Process(start["pid"], start["started"]) for start in project.starts()]
    assert sum(process.alive for process in starts) == len(staying)
    assert "no tools" in empty.why_awake() and eager.row()["notAsleep"] is None
    assert "sleeps after 10 min" in called.why_awake() and called.pid() == pid

    assert all(window.tools() for window in windows)
    assert [post(request("tools/list")).answer()["result"] for post in posts] == lists
    assert len(project.starts()) == len(starts)
    assert all(post(call("whoami")).value() for post in posts)
    assert all(window.pid() and not window.received(TOOLS_CHANGED) for window in windows)


@pytest.mark.parametrize("verb", ["run", "connect"])
def test_a_server_that_was_called_sleeps_and_wakes_again_and_again(desk, era, verb):
    window = desk.open(*SOON, era=era, verb=verb)
    pids = set()
    for _ in range(3):
        answer = window.answer(window.begin_call("whoami"))
        assert "mcpvisor" not in text_of(answer)  # nothing was lost
        pids.add(value_of(answer)["pid"])
        window.await_sleep()
    assert len(pids) == 3 and not window.received(TOOLS_CHANGED)
    assert window.row()["notAsleep"] is None and window.row()["restarts"] == 0
    assert "last stop" not in desk.project.cli("status").stdout


def test_under_serve_and_over_http(project, daemon, desk, era):
    daemon.configure(a=daemon.entry(lazy=True, sleepAfter="200ms"))
    words = "serve", "-c", daemon.config, "--http", "0"
    endpoint = Endpoint(project.launch(MCPVISOR, *words, env={"MCPVISOR_TOKEN": TOKEN}), "/mcp/a")
    post = endpoint.post_modern if era == MODERN else endpoint.open_session().post
    assert "result" in post(request("tools/list")).answer()
    first = post(call("whoami")).value()["pid"]
    until(lambda: not daemon.ready())
    second = post(call("echo")).answer()
    assert "mcpvisor" not in text_of(second)
    desk.outlast()
    assert daemon.ready()["a"] != first


def test_a_child_that_has_ended_is_no_holding_though_nobody_reaps_it(desk):
    window = desk.open(*SOON)
    os.kill(window.call("spawn"), signal.SIGKILL)
    window.await_sleep()


def test_sleep_after_can_be_off(desk):
    window = desk.open("--sleep-after", "off")
    pid = window.pid()
    desk.outlast()
    assert window.pid() == pid and "sleepAfter is off" in window.why_awake()


def test_it_is_only_for_lazy_servers(desk):
    window = desk.open(*SOON, lazy=False)
    pid = window.pid()
    desk.outlast()
    assert window.pid() == pid


def begin_task(window):
    def answer(result, *before):
        lines = [*before, {"id": "@ID@", "result": result}]
        text = "".join(json.dumps({"jsonrpc": "2.0", **line}) + "\n" for line in lines)
        window.answer(window.begin_call("raw", template=text.replace('"@ID@"', "@ID@")))

    answer({"task": {"taskId": "t", "status": "working", "ttl": None}})
    report = {"taskId": "t", "status": "completed"}
    return lambda: answer(
        {"content": []}, {"method": "notifications/tasks/status", "params": report}
    )


def begin_subscription(window):
    if window.era == MODERN:
        wish = {"notifications": {"resourceSubscriptions": ["a"]}}
        id = window.begin("subscriptions/listen", wish)
        return lambda: window.notify("notifications/cancelled", requestId=id)
    window.request("resources/subscribe", {"uri": "a"})
    return lambda: window.request("resources/unsubscribe", {"uri": "a"})


def begin_child(window):
    child = Process.of(window.call("spawn"))
    return lambda: child.send(signal.SIGKILL)


def begin_call(window):
    window.begin_call("wait", gate=window.desk.project.gate())
    return window.desk.project.open_gate


@pytest.mark.parametrize(
    "begin, era, words",
    [
        (begin_child, LEGACY, "started a process"),
        (begin_subscription, LEGACY, "a subscription"),
        (begin_subscription, MODERN, "a subscription"),
        (begin_task, LEGACY, "a task"),
        (begin_call, MODERN, "in use"),
    ],
)
def test_it_stays_for_as_long_as_it_holds_something(desk, begin, era, words):
    desk.server(prelude="signal.signal(signal.SIGCHLD, signal.SIG_IGN)")
    window = desk.open(*SOON, era=era)
    end = begin(window)
    pid = window.pid()
    desk.outlast()
    assert window.row()["pid"] == pid and words in window.why_awake()
    assert words in desk.project.cli("status").stdout
    end()
    window.await_sleep()


@pytest.mark.parametrize("tool, arguments", [("echo", {}), ("length", {"text": ""})])
@pytest.mark.parametrize("from_sleep", [False, True], ids=["awake", "from_sleep"])
def test_a_tool_that_may_keep_state_keeps_it_up(desk, era, tool, arguments, from_sleep):
    """One lacks readOnlyHint, and the other is read-only in a closed world."""
    if from_sleep:
        desk.visit(era=era)
    window = desk.open(*SOON, era=era)
    window.call(tool, **arguments)
    pid = window.pid()
    desk.outlast()
    assert window.pid() == pid and "may keep state" in window.why_awake()


def test_a_child_from_its_start_is_no_holding(project, desk):
    desk.server(children=[{}])
    window = desk.open(*SOON)
    window.pid()
    window.await_sleep()
    (child,) = project.journal("child")
    assert not Process(child["pid"], child["started"]).alive


def test_what_one_session_holds_keeps_it_up_for_all(desk):
    holder, other = (desk.open(*SOON, verb="connect") for _ in range(2))
    holder.call("echo")
    pid = other.pid()
    desk.outlast()
    assert holder.pid() == other.pid() == pid


def test_idle_stop_still_stops_any_and_the_model_is_told(desk):
    window = desk.open("--sleep-after", "off", "--idle-stop", "200ms")
    window.call("echo")
    window.await_sleep()
    assert "mcpvisor: " in text_of(window.answer(window.begin_call("whoami")))


def test_a_failed_wake_is_not_tried_again_until_a_request_waits(project, desk):
    tries = project.root / "tries"
    desk.server(
        prelude=f"""
if "OUTAGE" in os.listdir() and "witness" not in sys.argv:
    print("try", file=open({str(tries)!r}, "a"), flush=True)
    sys.exit("no database")
"""
    )
    desk.visit()
    window = desk.open()
    outage = project.write("OUTAGE", "")
    assert "no database" in window.failed_call("whoami")
    desk.outlast("1500ms")  # and several of a crashed server's delays
    assert tries.read_text() == "try\n"
    outage.unlink()
    assert window.pid()
