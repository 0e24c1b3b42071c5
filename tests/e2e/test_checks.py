"""An answer that was a guess, or is old, is checked behind it."""

import os
import signal
import time

import pytest

from client import LEGACY, MODERN, value_of
from limits import beyond_portable, needs_linux
from processes import Process
from project import PYTHON
from sleeping import ASLEEP, CHECKED, CORRECTED, DAY, STARTED, TOOLS_CHANGED
from waiting import until
from web import Endpoint, request


def process_of(start):
    return Process(start["pid"], start["started"])


@pytest.fixture
def gated(project, desk):
    """A server with an old profile, which now reads nothing until the gate is opened."""

    def prepare(*commands, **options):
        project.open_gate()
        for words in commands or [()]:
            desk.visit(command=(PYTHON, "app.py", *words), **options)
        desk.age(2 * DAY)
        os.remove(project.gate())
        project.journal_path.unlink()

    desk.server(start_gate=project.gate(), offers=f"names_in({project.gate('tools')!r})")
    return prepare


def await_start(project, count=1):
    return process_of(until(lambda: project.starts()[count - 1 :], f"start {count}")[0])


@pytest.mark.parametrize("verb", ["run", "connect"])
def test_it_is_behind_the_answers_and_ends_as_soon_as_they_are_borne_out(
    project, desk, gated, era, verb
):
    gated(era=era, verb=verb)
    window = desk.open(era=era, verb=verb)
    server = await_start(project)
    assert window.tools() and "2 d old" in window.why_awake()
    project.open_gate()
    began = time.monotonic()
    window.await_sleep()
    assert time.monotonic() - began < 9  # so not after the ten quiet seconds
    assert not server.alive and not window.row()["checkPending"]
    assert window.tools() and not window.received(TOOLS_CHANGED)
    desk.leave(window)
    assert desk.visit(era=era, verb=verb) == ASLEEP


def test_recheck_says_what_is_old(desk):
    desk.visit()
    desk.age(DAY - 600)
    assert desk.visit() == ASLEEP
    desk.age(1200)
    assert [desk.visit("--recheck", "48h"), desk.visit(), desk.visit()] == [ASLEEP, CHECKED, ASLEEP]


@pytest.mark.parametrize("verb, era", [("run", MODERN), ("connect", LEGACY)])
def test_what_differs_is_announced_and_stored(project, desk, gated, verb, era):
    gated(era=era, verb=verb)
    project.write("../tools", "new")
    window = desk.open(era=era, verb=verb)
    assert window.first_offered == []
    project.open_gate()
    window.expect(TOOLS_CHANGED)
    assert window.offered() == ["new"] and "sleeps in a few" in window.settle().why_awake()
    assert len(window.received(TOOLS_CHANGED)) == 1
    desk.leave(window)
    assert (desk.visit(era=era, verb=verb), desk.last.first_offered) == (ASLEEP, ["new"])


def test_over_http_and_it_sleeps_after_a_difference_too(project, daemon, desk):
    def open_session():
        endpoint = Endpoint.run(project, "--lazy")
        session = endpoint.open_session()
        return endpoint.program, session, session.listen()

    def has_new(session):
        return "has_new" in str(session.post(request("tools/list")).answer()["result"])

    desk.server(start_gate=project.gate(), offers=f"names_in({project.gate('tools')!r})")
    project.open_gate()
    program, session, _ = open_session()
    assert not has_new(session)
    until(desk.profiles)
    program.process.send(signal.SIGTERM)
    program.wait()
    desk.age(2 * DAY)
    os.remove(project.gate())
    project.write("../tools", "new")
    _, session, stream = open_session()
    assert not has_new(session)
    project.open_gate()
    assert stream.message()["method"] == TOOLS_CHANGED and has_new(session)
    until(lambda: daemon.row("weather")["asleep"], "it to sleep", lambda _: time.sleep(0.2))
    assert has_new(session) and daemon.row("weather")["asleep"]


def test_after_a_wrong_guess_those_inputs_matter_again(desk):
    desk.server(offers="['beta'] * ENV['REGION'].isupper()")
    assert desk.visits("REGION", "abC") == [STARTED, STARTED, CORRECTED]
    for region, fate in ("C", ASLEEP), ("D", STARTED):
        assert (desk.visit(env={"REGION": region}), desk.last.first_offered) == (fate, ["beta"])
    for region in "ae":
        desk.visit(env={"REGION": region})
        assert desk.last.last_offered == []


def test_a_call_takes_over_its_process(project, desk, gated, era):
    gated(era=era)
    window = desk.open(era=era)
    server = await_start(project)
    call = window.begin_call("whoami")
    window.until(lambda: not window.is_checking())
    project.open_gate()
    assert value_of(window.answer(call))["pid"] == server.pid
    assert "in use" in window.settle().why_awake() and window.pid() == server.pid
    assert os.getpriority(os.PRIO_PROCESS, server.pid) == os.nice(0)


def test_ten_equal_windows_share_one(project, desk, gated):
    gated()
    project.write("../tools", "new")
    windows = [desk.open() for _ in range(10)]
    await_start(project)
    assert sum(row["checkPending"] for row in desk.daemon.rows()) == 9
    project.open_gate()
    for window in windows:
        window.expect(TOOLS_CHANGED)
        assert window.offered() == ["new"]
    assert len(desk.daemon.ready()) == 1  # so none has waited for that process to go
    assert len(project.starts()) == 1 and len(desk.profiles()) == 1
    assert (desk.visit(), desk.last.first_offered) == (ASLEEP, ["new"])


def test_ten_servers_are_checked_one_at_a_time(project, desk, gated):
    names = "abcdefghij"
    verbs = dict(zip(names, ["run", "connect"] * 5))
    gated(*names)
    windows = [desk.open(name=n, verb=verbs[n], command=(PYTHON, "app.py", n)) for n in names]
    await_start(project)
    project.open_gate()
    until(lambda: len(project.starts()) == 10)
    assert all(window.settle().row()["asleep"] for window in windows)
    assert [start["overlap"] for start in project.starts()] == [False] * 10
    assert [file.stat().st_mode & 0o777 for file in desk.profiles()] == [0o600] * 10
    assert all(time.time() - file.stat().st_mtime < DAY for file in desk.profiles())


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "suspended"])
def test_a_window_that_stops_in_its_check_blocks_nobody(project, desk, gated, number):
    gated()
    first = desk.open()
    await_start(project)
    second = desk.open()
    assert second.row()["checkPending"]
    first.process.send(number)
    server = await_start(project, 2)
    project.open_gate()
    second.until(lambda: not server.alive, "the second check to end")
    first.process.send(signal.SIGCONT)
    assert desk.visit() == ASLEEP


def test_a_window_that_waits_for_its_turn_serves_a_call_at_once(project, desk, gated):
    gated("a", "b")
    desk.open(name="a", command=(PYTHON, "app.py", "a"))
    await_start(project)
    waiting = desk.open(name="b", command=(PYTHON, "app.py", "b"))
    call = waiting.begin_call("whoami")
    waiting.until(lambda: not waiting.row()["checkPending"])
    server = await_start(project, 2)
    assert desk.daemon.row("a")["state"] == "starting"
    project.open_gate()
    assert value_of(waiting.answer(call))["pid"] == server.pid


FAILURES = {
    "exits": ({"exit_at_start": 3}, "status 3"),
    "exits on a list": ({"exit_on": "tools/list"}, "status 1"),
    "is mute": ({"mute": True}, "1 s"),
    "never lists": ({"ignored": ["tools/list"]}, "1 s"),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_one_that_fails_costs_only_a_line_in_status(project, desk, era, failure):
    habit, words = FAILURES[failure]
    outage = project.gate("outage")
    desk.server(prelude=f"sys.argv += [json.dumps({habit})] * os.path.exists({outage!r})")
    desk.visit(era=era)
    desk.age(2 * DAY)
    project.open_gate("outage")
    window = desk.open("--start-timeout", "1s", era=era)
    tools = window.tools()
    window.until(lambda: window.row()["checkFailure"] and window.row()["asleep"])
    assert words in window.row()["checkFailure"] and not window.row()["problem"]
    assert "check failed" in project.cli("status").stdout
    assert window.tools() == tools and len(project.starts()) == 2
    assert not [m for m in window.messages if "error" in m or m.get("method") == TOOLS_CHANGED]
    os.remove(outage)
    assert window.version() == "1"
    window.until(lambda: not window.row()["checkFailure"])


def test_one_that_fails_leaves_the_profile_for_the_next_launch(project, desk):
    outage = project.gate("outage")
    desk.server(
        prelude=f"assert not os.path.exists({outage!r}), 'refused ' + os.environ['API_KEY']"
    )
    project.env["API_KEY"] = "marzipan-trombone"
    desk.visit()
    desk.age(2 * DAY)
    project.open_gate("outage")
    window = desk.open()
    window.until(lambda: window.row()["checkFailure"])
    assert "marzipan" not in str(window.row())
    desk.leave(window)
    assert desk.open().tools()
    assert b"marzipan" not in desk.stored()


def test_a_client_that_leaves_takes_its_check_along(project, desk, gated):
    gated()
    window = desk.open()
    server = await_start(project)
    window.close_input()
    project.open_gate()
    assert window.wait() == 0 and not server.alive
    project.expect_nothing_left()


@needs_linux
@beyond_portable("polls for changes")
def test_a_sleeper_with_nothing_to_check_never_wakes_mcpvisor(desk):
    def switches(window):
        tasks = f"/proc/{window.popen.pid}/task"
        lines = [line for task in os.listdir(tasks) for line in open(f"{tasks}/{task}/status")]
        return [line for line in lines if "ctxt_switches" in line]

    def are_still():
        before = list(map(switches, windows))
        time.sleep(3)
        return list(map(switches, windows)) == before

    desk.visits("TAB", "ab")
    believed = desk.open(env={"TAB": "a"})
    checked = desk.open(env={"TAB": "c"}).settle()
    called = desk.open("--sleep-after", "100ms", env={"TAB": "a"})
    called.pid()
    windows = believed, checked, called
    for window in windows:
        window.await_sleep()
    until(are_still, "three seconds without a wake-up")
