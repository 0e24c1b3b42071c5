"""A client that leaves before its lazy server has answered still leaves a whole profile."""

import os
import signal
import time

import pytest

from client import LEGACY, MODERN
from sleeping import ASLEEP, DAY, STARTED
from waiting import until


@pytest.fixture(autouse=True)
def slow(project, desk):
    desk.server(start_gate=project.gate(), page_size=5)


def begin(desk, *flags, **options):
    """A client that has sent its first request, to a server that has yet to read it."""
    before = len(desk.project.starts())
    client = desk.start(*flags, **options)
    client.begin_greeting()
    client.until(lambda: len(desk.project.starts()) > before and desk.daemon.rows())
    return client


def interrupt(client):
    """As Claude Code leaves."""
    for number, seconds in (signal.SIGINT, 0.1), (signal.SIGTERM, 0.4), (signal.SIGKILL, 0):
        client.process.send(number)
        deadline = time.monotonic() + seconds
        client.until(lambda: not client.process.alive or time.monotonic() > deadline)
    client.wait()


def close_input(client):
    client.close_input()


def close_both(client):
    client.close_input()
    client.close_output()


def expect_whole_profile(desk, **options):
    until(desk.profiles, "a profile")
    until(lambda: not desk.daemon.rows())
    before = desk.project.starts()
    os.remove(desk.project.gate())
    window = desk.open(**options)
    for method in "prompts/list", "resources/list":
        assert "result" in window.request(method)
    assert "write" in window.all_tools()  # which is on the last page
    assert window.settle().row()["asleep"] and desk.project.starts() == before
    assert not any(start["overlap"] for start in before)


@pytest.mark.parametrize("leave", [close_input, close_both])
def test_after_the_end_of_input_the_start_is_seen_through(project, desk, era, leave):
    client = begin(desk, era=era)
    leave(client)
    project.open_gate()
    assert client.wait() == 0 and len(project.starts()) == 1
    project.expect_nothing_left()
    expect_whole_profile(desk, era=era)


@pytest.mark.parametrize("leave", [close_both, interrupt])
def test_the_daemon_sees_it_through(project, desk, era, leave):
    client = begin(desk, era=era, verb="connect")
    leave(client)
    client.wait()
    project.open_gate()
    expect_whole_profile(desk, era=era, verb="connect")
    assert len(project.starts()) == 1


def test_after_a_signal_it_is_started_once_more(project, desk, era):
    interrupt(begin(desk, era=era))
    until(lambda: len(project.starts()) == 2, "the second start")
    project.open_gate()
    project.expect_nothing_left()
    expect_whole_profile(desk, era=era)


@pytest.mark.parametrize("leave", [close_both, interrupt])
def test_a_client_that_has_only_probed_an_older_server(project, desk, leave):
    desk.server(start_gate=project.gate(), unknown=["server/discover"])
    leave(begin(desk, era=MODERN))
    project.open_gate()
    project.expect_nothing_left()
    before = project.starts()
    client = desk.start(era=MODERN)
    assert "error" in client.request("server/discover")
    client.era = LEGACY
    assert client.greet() and client.tools() and project.starts() == before


@pytest.mark.parametrize("leave", [close_both, interrupt])
def test_a_server_that_asks_for_roots(project, desk, leave):
    desk.server(start_gate=project.gate(), asks_for_roots=True)
    roots = [project.folder.as_uri()]
    leave(begin(desk, roots=roots))
    project.open_gate()
    project.expect_nothing_left()
    expect_whole_profile(desk, roots=roots)


def test_a_client_that_leaves_as_soon_as_it_is_greeted(project, desk, era):
    desk.server(list_gate=project.gate())
    client = desk.start(era=era)
    client.greet()
    close_both(client)
    project.open_gate()
    assert client.wait() == 0
    expect_whole_profile(desk, era=era)


@pytest.mark.parametrize("leave, starts", [(close_both, 1), (interrupt, 2)])
def test_a_launch_meanwhile_waits_for_that_start(project, desk, leave, starts):
    leave(begin(desk))
    until(lambda: len(project.starts()) == starts)
    # Until mcpvisor has seen the client leave, another launch is only a second window.
    until(lambda: any(project.home.glob(".cache/mcpvisor/turns/*listing")))
    client = desk.start()
    greeting = client.begin_greeting()
    until(lambda: any(row["supervisor"] == client.popen.pid for row in desk.daemon.rows()))
    project.open_gate()
    assert "result" in client.answer(greeting)
    client.notify("notifications/initialized")
    assert client.tools() and len(project.starts()) == starts
    assert client.pid() and not any(start["overlap"] for start in project.starts())


def test_a_launch_straight_after_a_signal_ends_a_slow_listing_and_never_overlaps_it(project, desk):
    interrupt(begin(desk))
    client = desk.start()
    greeting = client.begin_greeting()
    client.until(lambda: len(project.starts()) == 3, "its own start")
    project.open_gate()
    assert "result" in client.answer(greeting)
    assert not any(start["overlap"] for start in project.starts())


def test_a_server_that_hangs_is_given_up_after_the_end_of_input(project, desk):
    client = begin(desk)
    close_both(client)
    assert client.wait() == 0
    project.expect_nothing_left()
    assert len(project.starts()) == 1 and not desk.profiles()


def test_a_server_that_hangs_is_not_tried_again(project, desk):
    for starts in 2, 3:
        interrupt(begin(desk))
        until(lambda: not project.processes(), "all to end", lambda _: time.sleep(0.2))
        assert len(project.starts()) == starts
    project.open_gate()
    assert [desk.visit(), desk.visit()] == [STARTED, ASLEEP]


@pytest.mark.parametrize("case", ["not lazy", "listed", "login"])
def test_no_other_start_is_repeated(project, desk, case):
    if case == "login":
        desk.server(start_gate=project.gate(), complain=["Open http://localhost/login"])
    client = begin(desk, lazy=case != "not lazy")
    if case == "login":
        client.expect_stderr("/login")
    if case == "listed":
        project.open_gate()
        client.notify("notifications/initialized")
        client.until(desk.profiles)
    interrupt(client)
    project.expect_nothing_left()
    assert len(project.starts()) == 1


@pytest.mark.parametrize("leave", [close_both, interrupt])
def test_a_check_that_is_cut_short_twice_running_is_seen_through(project, desk, leave):
    desk.server(start_gate=project.gate(), offers=f"names_in({project.gate('tools')!r})")
    project.open_gate()
    desk.visit()
    desk.age(2 * DAY)
    os.remove(project.gate())
    project.write("../tools", "new")
    for starts in 2, 3:
        project.expect_nothing_left()
        window = desk.open()
        window.until(lambda: len(project.starts()) == starts)
        leave(window.client)
    project.open_gate()
    project.expect_nothing_left()
    assert (desk.visit(), desk.last.first_offered) == (ASLEEP, ["new"])
