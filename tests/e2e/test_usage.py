"""`mcpvisor usage`: what is counted, however a session is carried or ends."""

import json
import signal
import struct
from datetime import datetime, timedelta, timezone

import pytest

from project import SERVER
from web import Endpoint, call

NAMED = "--name", "a", "--no-watch"
KEY_OF_A = 0xE6C632B61E964E1F  # XXH3 of "a", whose lowest bit is set


def usage(project, **options):
    done = project.cli("usage", "--json", **options)
    assert (done.returncode, done.stderr) == (0, "")
    return {row["name"]: row for row in json.loads(done.stdout)["servers"]}


def counts(project, name="a", **options):
    row = usage(project, **options)[name]
    return row["sessions"], row["calls"], row["starts"]


def folder(project):
    return project.home / ".local/state/mcpvisor/usage"


def store_day(project, days_ago, calls):
    """Writes a file as the manual describes it. Every later release must read it."""
    time = datetime.now(timezone.utc).replace(microsecond=0) - timedelta(days=days_ago)
    row = struct.pack(
        "<8Q192s", KEY_OF_A, 5, 2, calls, 3, int(time.timestamp()) * 1000, 7, 4000, b"a"
    )
    folder(project).mkdir(parents=True, exist_ok=True)
    file = folder(project) / f"{time:%Y-%m-%d}.v1"
    file.write_bytes((b"mcpvuse1".ljust(256, b"\0") + row).ljust(65536, b"\0"))
    return file, f"{time:%Y-%m-%dT%H:%M:%S}.000Z"


def test_windows_count_once_while_open_and_however_they_end(project):
    windows = [project.start(*NAMED) for _ in range(4)]
    for window in windows:
        window.greet()
    calls = [(window, window.begin_call("echo", a="marzipan")) for window in windows * 50]
    for window, id in calls:
        window.answer(id)
    assert counts(project) == (4, 200, 4)
    windows[0].finish()
    for window, number in zip(windows[1:], (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)):
        window.call("echo")
        window.process.send(number)
    project.expect_nothing_left()
    assert counts(project) == (4, 203, 4)
    for file in folder(project).iterdir():
        assert file.stat().st_mode & 0o777 == 0o600
        assert b"marzipan" not in file.read_bytes() and b"echo" not in file.read_bytes()
    assert folder(project).stat().st_mode & 0o777 == 0o700


def test_sleep_saves_a_start_unless_the_server_is_woken(project, desk):
    desk.server(page_size=5)
    desk.visit(name="a")
    asleep, woken = desk.open(name="a"), desk.open(name="a")
    tools = len(asleep.all_tools())
    assert "Never called (about " in project.cli("usage").stdout
    woken.request("resources/read", {"uri": "file:///a"})
    assert counts(project) == (3, 1, 2) and len(project.starts()) == 2
    assert usage(project)["a"]["tools"] == tools > 5
    assert project.cli("usage").stdout.splitlines()[-2:] == [
        "Sleeping saved 1 start: 1 of 3 sessions needed no process.",
        "Every server was called.",
    ]


def test_a_broken_server_saves_no_start_and_is_not_called_unused(project):
    for _ in range(2):
        window = project.start("--name", "a", verb="connect", command=["python3", "missing.py"])
        assert "error" in window.answer(window.begin_greeting())
        window.finish()
    assert counts(project)[0] == 2
    assert project.cli("usage").stdout.splitlines()[-2:] == [
        "Sleeping saved no start. With --lazy, a server sleeps until it is called.",
        "Never listed tools, so may have failed to start: a",
    ]
    project.cli("shutdown")


def test_the_daemon_counts_for_connect_and_a_guest_is_no_session(project, daemon, era):
    daemon.serve(a=daemon.entry())
    for window in daemon.connect(era=era), daemon.connect(era=era):
        window.call("echo")
    tools = window.request("tools/list")["result"]["tools"]
    assert project.cli("call", "a", "echo").returncode == 0
    assert counts(project) == (2, 3, len(project.starts()))
    row = usage(project)["a"]
    assert (row["tools"], row["listBytes"]) == (len(tools), len(json.dumps(tools)))
    age = datetime.now(timezone.utc) - datetime.fromisoformat(row["lastCall"][:-1] + "+00:00")
    assert timedelta() <= age < timedelta(minutes=5)


def test_http_counts_and_a_stateless_request_is_no_session(project):
    endpoint = Endpoint.run(project, *NAMED)
    endpoint.open_session().call("echo")
    endpoint.post_modern(call("echo")).value()
    assert counts(project) == (1, 2, len(project.starts()))


def test_finishing_a_listing_is_no_session(project, desk):
    desk.server(start_gate=project.gate())
    window = desk.start(name="a")
    window.begin_greeting()
    window.until(project.starts)
    window.close_output()
    window.close_input()
    project.open_gate()
    project.expect_nothing_left()
    assert desk.profiles() and counts(project) == (1, 0, len(project.starts()))


def test_one_off_commands_count_nothing_and_usage_says_how_to_begin(project, cli):
    assert cli("call", "echo", "--", *SERVER).returncode == 0
    assert "mcpvisor adopt" in cli("usage").stdout
    assert usage(project) == {}
    assert not list(project.home.iterdir())


def test_stored_days_add_up_and_expire(project, cli):
    expired, _ = store_day(project, 31, calls=100)
    first, _ = store_day(project, 28, calls=10)
    file, time = store_day(project, 2, calls=1)
    row = dict(name="a", sessions=10, calls=11, starts=6, lastCall=time, tools=7, listBytes=4000)
    assert usage(project) == {"a": row} and not expired.exists()
    # A client may have kept this variable from its servers.
    assert usage(project, env={"XDG_STATE_HOME": project.root}) == {"a": row}
    assert usage(project, env={"XDG_STATE_HOME": project.home / ".local/state"}) == {"a": row}
    later = project.write(file.with_suffix(".v2"), "?")
    done = cli("usage")
    assert done.stdout.splitlines()[1].split() == "a 10 11 6 2 d ago 7 3.9 KiB ~1000".split()
    assert f"Counted since {first.stem}," in done.stdout
    assert done.returncode == 0 and str(later) in done.stderr


def test_a_name_is_only_text(project, cli):
    name = "../x\x1b]0;y\x07\n"
    project.session("--name", name)
    assert usage(project) == {
        name: dict(
            name=name, sessions=1, calls=0, starts=1, lastCall=None, tools=None, listBytes=None
        )
    }
    assert cli("usage").stdout.endswith("failed to start: ../x\\x1b]0;y\\x07\\x0a\n")


@pytest.mark.parametrize("content", [b"", b"\xff" * 65536], ids=["emptied", "overwritten"])
def test_a_session_outlives_damage_and_counts_on(project, content):
    window = project.run(*NAMED)
    for _ in range(2):
        for file in folder(project).iterdir():
            file.write_bytes(content)
        window.call("echo")
        assert counts(project) == (0, 1, 0)


def test_a_session_needs_no_place_for_counts(project, cli):
    project.write(folder(project), "in the way")
    assert project.run(*NAMED).version() == "1"
    assert str(folder(project)) in cli("usage").stderr
    assert project.run(*NAMED, env={"HOME": None}).version() == "1"
