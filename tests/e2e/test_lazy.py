"""A lazy server that nobody calls has no process."""

import json
import os
import signal
import time

import pytest

from client import LEGACY, MODERN
from processes import Process
from project import MCPVISOR
from sleeping import TOOLS_CHANGED
from waiting import until
from web import Endpoint, call, request

DISCOVER = "server/discover"


def profiles(project):
    return sorted((project.home / ".cache/mcpvisor/profiles").glob("*"))


def visit(project, *flags, **options):
    """Lists the tools and leaves, as most sessions do. Returns how many starts that took."""
    before = len(project.starts())
    client = project.run("--lazy", *flags, **options)
    client.listed = client.all_tools()
    client.request("resources/templates/list")  # the last of what mcpvisor asks for
    assert client.finish() == 0
    return len(project.starts()) - before


def row(project):
    return json.loads(project.cli("status", "--json").stdout)["servers"][0]


@pytest.mark.parametrize("verb", ["run", "connect"])
def test_a_sleeper_gives_the_answers_of_a_running_server(project, daemon, era, verb):
    def opening():
        client = project.run("--lazy", "--linger", "0s", era=era, verb=verb)
        lists = "tools/list", "prompts/list", "resources/list", "resources/templates/list"
        return client, [client.greeting, client.all_tools(), *map(client.request, lists)]

    project.server(page_size=5)
    first, awake = opening()
    first.finish()
    until(lambda: not daemon.rows())
    second, asleep = opening()
    assert asleep == awake and len(project.starts()) == 1
    assert (row(project)["state"], row(project)["asleep"]) == ("stopped", True)
    assert " asleep " in project.cli("status").stdout
    for state in "ready", "stopped":
        assert project.cli("wait", "weather", "--state", state).returncode == 0
    assert second.version() == "1" and second.all_tools() == awake[1]
    assert not second.received(TOOLS_CHANGED) and not row(project)["asleep"]


def test_what_a_sleeper_was_told_reaches_its_process(project):
    visit(project)
    client = project.run("--lazy")
    assert client.request("ping")["result"] == {}
    assert client.request("logging/setLevel", {"level": "debug"})["result"] == {}
    client.notify("notifications/roots/list_changed")
    client.tools()
    assert len(project.starts()) == 1
    state = client.call("whoami")
    assert (state["level"], state["initialized"]) == ("debug", True)


@pytest.mark.parametrize("page_size", [5, 1000])
def test_a_list_that_turns_out_different_is_announced_and_stored(project, era, page_size):
    project.server(page_size=page_size, tools_file=project.gate("tools"))
    visit(project, era=era)
    project.write(project.gate("tools"), "upgraded")
    client = project.run("--lazy", era=era)
    if era == MODERN:
        client.begin("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
    assert "upgraded" not in client.all_tools()
    client.pid()
    client.expect(TOOLS_CHANGED)
    assert "upgraded" in client.all_tools()
    client.finish()
    assert "upgraded" in project.run("--lazy", era=era).all_tools()
    assert len(project.starts()) == 2


def test_a_list_that_was_lost_before_it_could_be_compared_is_announced(project):
    project.server(page_size=3, list_gate=project.gate())
    project.open_gate()
    visit(project)
    os.remove(project.gate())
    client = project.run("--lazy")
    client.all_tools()
    assert project.cli("start", row(project)["name"]).returncode == 0
    client.until(lambda: project.messages("tools/list", pid=project.starts()[1]["pid"]))
    Process.of(project.starts()[1]["pid"]).send(signal.SIGKILL)
    client.expect(TOOLS_CHANGED)
    project.open_gate()


@pytest.mark.parametrize("habit", ["unknown", "ignored"])
def test_a_probe_that_the_server_turns_down_is_then_refused_without_a_start(project, habit):
    project.server(**{habit: ["server/discover"]})
    for is_stored in False, True:
        client = project.start("--lazy", era=MODERN)
        probe = client.begin_greeting()
        if habit == "unknown" or is_stored:
            client.answer(probe)
        client.era = LEGACY
        client.greet()
        assert client.answer(probe)["error"]["code"] == -32601
        assert client.tools() and client.finish() == 0
    assert len(project.starts()) == 1


@pytest.mark.parametrize("habit", [{"exit_on": DISCOVER}, {"unknown": [DISCOVER]}], ids=str)
def test_a_probe_that_fails_in_a_launch_of_its_own_is_then_refused(project, habit):
    project.server(**habit)
    visit(project)
    for _ in "12":
        before = project.starts()
        client = project.start("--lazy", era=MODERN)
        assert "error" in client.request(DISCOVER)
        client.finish()
        project.expect_nothing_left()
        visit(project)
    assert project.starts() == before


def test_a_client_that_has_learnt_to_probe_gets_the_servers_own_answer(project):
    visit(project)
    assert "result" in project.start("--lazy", era=MODERN).request("server/discover")


def test_over_http_and_under_serve(project, daemon):
    def day():
        daemon.configure(a=daemon.entry(lazy=True))
        serve = project.launch(
            MCPVISOR, "serve", "-c", daemon.config, "--http", "0", env={"MCPVISOR_TOKEN": "t"}
        )
        endpoint = Endpoint(serve, "/mcp/a", "t")
        session = endpoint.open_session()
        for method in "tools/list", "resources/templates/list":
            assert session.post(request(method)).answer()
            assert endpoint.post_modern(request(method)).answer()
        return serve, endpoint, session

    serve, _, _ = day()
    project.cli("shutdown")
    serve.wait()
    before = len(project.starts())
    _, endpoint, session = day()
    assert len(project.starts()) == before
    assert endpoint.send("GET", path="/readyz").status == 200
    assert session.call("whoami")["initialized"]
    assert endpoint.post_modern(call("whoami")).value()["version"] == "1"


def test_a_profile_is_for_one_client_environment_and_content(project):
    assert [visit(project), visit(project)] == [1, 0]
    assert visit(project, capabilities={"sampling": {}}) == 1
    assert visit(project, era="2025-06-18") == 1
    assert visit(project, env={"API_KEY": "one"}) == visit(project, env={"API_KEY": "two"}) == 1
    assert visit(project, env={"CLAUDE_CODE_SESSION_ID": "new"}) == 0
    project.server(version="2")
    assert [visit(project), visit(project)] == [1, 0]


def test_an_unwatched_server_goes_by_its_script(project):
    assert [visit(project, "--no-watch"), visit(project, "--no-watch")] == [1, 0]
    project.server(version="22")
    assert visit(project, "--no-watch") == 1


def test_links_in_path_are_resolved(project):
    def starts_with_link(name):
        (project.root / name).symlink_to(project.home)
        return visit(project, env={"PATH": f"{project.root / name}:{project.env['PATH']}"})

    assert [starts_with_link("one"), starts_with_link("two")] == [1, 0]


def test_status_names_the_variable_behind_a_miss(project):
    visit(project, env={"TAB": "marzipan"})
    client = project.run("--lazy", env={"TAB": "trombone"})
    client.tools()
    assert "differs from earlier ones in TAB," in row(project)["notAsleep"]
    assert not any(b"marzipan" in file.read_bytes() for file in profiles(project))


def test_an_edit_or_start_wakes_a_sleeper(project):
    visit(project)
    client = project.run("--lazy")
    client.tools()
    project.server(extra_tools=["new"])
    client.expect(TOOLS_CHANGED)
    assert "new" in client.tools()
    client.finish()
    project.run("--lazy")
    assert project.cli("start", "weather").returncode == 0 and len(project.starts()) == 3


def test_a_failed_start_is_not_hidden_twice(project):
    outage = project.gate("outage")
    project.server(prelude=f"assert not os.path.exists({outage!r}), 'no database'")
    visit(project)
    project.open_gate("outage")
    assert "no database" in project.run("--lazy").failed_call("whoami")
    os.remove(outage)
    assert [visit(project), visit(project)] == [1, 0]


@pytest.mark.parametrize("flags", [(), ("--lazy",)])
def test_after_an_idle_stop_lists_and_pings_wake_nothing(project, era, flags):
    project.server(page_size=5)
    client = project.run("--idle-stop", "200ms", *flags, era=era)
    names = client.all_tools()
    until(lambda: row(project)["asleep"])
    before = len(project.starts())
    assert client.all_tools() == names and "result" in client.request("resources/list")
    assert era == MODERN or "result" in client.request("ping")
    assert len(project.starts()) == before
    assert client.version() == "1"
    assert bool(profiles(project)) == bool(flags)


def test_a_server_that_pushes_unasked_is_not_lazy(project):
    project.server(experimental={"claude/channel": {}})
    assert [visit(project), visit(project)] == [1, 1]
    assert project.programs[-1].stderr.count("lazy doesn't apply") == 1


def test_a_list_that_holds_a_secret_is_not_stored(project):
    project.server(extra_tools=['uses-marzipan"trombone'])
    assert visit(project, env={"API_KEY": 'marzipan"trombone'}) == 1
    assert not profiles(project) and "one of its secrets" in project.programs[-1].stderr


DAMAGES = {
    "cut": lambda file: file.write_bytes(file.read_bytes()[:-100]),
    "altered": lambda file: file.write_text(file.read_text().replace("whoami", "whoareyou")),
    "older format": lambda file: file.write_text(
        file.read_text().replace('"format":2', '"format":1')
    ),
    "huge": lambda file: os.truncate(file, 1 << 34),
    "old": lambda file: os.utime(file, (0, time.time() - 31 * 86400)),
    "open to others": lambda file: file.chmod(0o666),
    "a pipe": lambda file: (file.unlink(), os.mkfifo(file)),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_profile_costs_one_start(project, damage):
    visit(project)
    DAMAGES[damage](*profiles(project))
    assert [visit(project), visit(project)] == [1, 0]


def test_an_unwritable_store_costs_only_the_saving(project):
    project.write(project.home / ".cache", "a file")
    assert [visit(project), visit(project)] == [1, 1]
    assert "its profile can't be stored" in project.programs[-1].stderr


def test_ten_windows_at_once_leave_one_whole_private_profile(project):
    clients = [project.start("--lazy") for _ in range(10)]
    for client in clients:
        client.begin_greeting()
        client.notify("notifications/initialized")
        client.begin("resources/templates/list")
    assert [client.finish() for client in clients] == [0] * 10
    assert [file.stat().st_mode & 0o777 for file in profiles(project)] == [0o600]
    assert visit(project) == 0


def test_the_store_is_bounded(project):
    for number in range(1100):
        os.utime(
            project.write(project.home / f".cache/mcpvisor/profiles/{number}", ""),
            (0, time.time() - 60),
        )
    visit(project)
    assert len(profiles(project)) == 1024 and visit(project) == 0


def test_doctor_never_trusts_a_profile(project, daemon):
    daemon.configure(a=daemon.entry(lazy=True))
    for count in 1, 2:
        report = project.cli("doctor", "--probe", "-c", daemon.config).stdout
        assert "answered in" in report and "--lazy" not in report
        assert len(project.starts()) == count


def test_an_empty_list_of_tools_is_not_stored(project, era):
    habit = (
        'if not os.path.exists("fixed"):\n    DEFAULTS["results"] = {"tools/list": {"tools": []}}'
    )
    project.write("app.py", project.read("app.py").replace("\nMETA = ", f"\n{habit}\nMETA = ", 1))
    assert visit(project, era=era) == 1 and not profiles(project)
    project.write("fixed", "")
    assert [visit(project, era=era), visit(project, era=era)] == [1, 0]
