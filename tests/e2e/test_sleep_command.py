"""`mcpvisor sleep` stops a server now, and its next call wakes it."""

import pytest

from client import MODERN, text_of, value_of
from processes import Process
from project import MCPVISOR
from sleeping import TOOLS_CHANGED
from waiting import until
from web import Endpoint, call, request


def put_to_sleep(project, name="weather"):
    done = project.cli("sleep", name)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("verb", ["run", "connect"])
def test_it_stops_a_server_that_holds_something_and_the_model_is_told_once(
    project, desk, era, verb
):
    window = desk.open(era=era, verb=verb)
    tree = Process.of(window.pid()), Process.of(window.call("spawn"))
    window.call("echo")
    put_to_sleep(project)
    assert not any(process.alive for process in tree) and window.row()["asleep"]
    assert window.tools() and len(project.starts()) == 1
    first, second = (window.answer(window.begin_call("whoami")) for _ in range(2))
    assert "sleep" in text_of(first).partition("mcpvisor: ")[2]
    assert "mcpvisor" not in text_of(second) and not window.received(TOOLS_CHANGED)


def test_the_model_is_told_nothing_if_nothing_was_held(project, desk):
    window = desk.open()
    window.pid()
    put_to_sleep(project)
    assert "mcpvisor" not in text_of(window.answer(window.begin_call("whoami")))


def test_a_server_that_is_not_lazy_stays_down_until_its_next_call(project, desk, era):
    window = desk.open(era=era, lazy=False)
    server = Process.of(window.pid())
    put_to_sleep(project)
    assert not server.alive and window.row()["asleep"] and len(project.starts()) == 1
    assert window.pid() != server.pid and not desk.profiles()


def test_what_it_was_told_reaches_its_next_process(project, desk):
    window = desk.open()
    window.request("logging/setLevel", {"level": "debug"})
    window.request("resources/subscribe", {"uri": "a"})
    put_to_sleep(project)
    assert window.row()["asleep"]
    state = window.call("whoami")
    assert (state["level"], state["subscribed"]) == ("debug", ["a"])


def test_a_sleeper_sleeps_on(project, desk):
    desk.visit()
    window = desk.open()
    put_to_sleep(project)
    assert window.row()["asleep"] and len(project.starts()) == 1
    assert window.pid()


def test_a_stopped_server_can_be_woken_by_a_call_again(project, desk):
    window = desk.open()
    assert project.cli("stop", "weather").returncode == 0
    assert "stopped" in window.failed_call("whoami")
    put_to_sleep(project)
    assert window.row()["asleep"] and len(project.starts()) == 1
    assert window.pid()


def test_a_call_in_flight_may_finish_and_a_later_one_wakes_it(project, desk):
    window = desk.open()
    slow = window.begin_call("wait", gate=project.gate())
    window.until(lambda: project.calls("wait"))
    command = project.launch(MCPVISOR, "sleep", "weather")
    window.until(lambda: window.row()["state"] != "ready")
    later = window.begin_call("whoami")
    project.open_gate()
    pids = [value_of(window.answer(id))["pid"] for id in (slow, later)]
    assert pids == [start["pid"] for start in project.starts()] and command.wait() == 0
    assert not project.starts()[1]["overlap"]


def test_it_reaches_every_window_and_no_other_server(project, desk):
    windows = [desk.open(), desk.open(), desk.open(name="other")]
    servers = [Process.of(window.pid()) for window in windows]
    put_to_sleep(project)
    assert [server.alive for server in servers] == [False, False, True]
    unknown = project.cli("sleep", "wether")
    assert unknown.returncode != 0 and "wether" in unknown.stderr


def test_over_http(project, desk, era):
    endpoint = Endpoint.run(project, "--lazy")
    post = endpoint.post_modern if era == MODERN else endpoint.open_session().post
    tools = post(request("tools/list")).answer()["result"]
    server = Process.of(post(call("whoami")).value()["pid"])
    put_to_sleep(project)
    starts = project.starts()
    assert post(request("tools/list")).answer()["result"] == tools
    assert not server.alive and project.starts() == starts
    assert post(call("whoami")).value()["pid"] != server.pid


def test_the_control_method_on_a_served_server(project, daemon):
    daemon.serve(a=daemon.entry())
    client = daemon.connect()
    server = Process.of(client.pid())
    control = daemon.control()
    control.ask("server/sleep", name="a")
    until(lambda: daemon.row()["asleep"])
    assert not server.alive and len(project.starts()) == 1
    assert client.pid() != server.pid
    assert "b" in control.refusal("server/sleep", name="b")["message"]
