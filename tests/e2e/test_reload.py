"""The call after a build runs that build, and the restart costs the client nothing."""

import os
import shutil

import pytest

from client import LEGACY, META, MODERN, failure_of, value_of
from limits import beyond_portable
from polling import either_way  # noqa: F401
from project import PYTHON

pytestmark = pytest.mark.usefixtures("either_way")

TOOLS_CHANGED = "notifications/tools/list_changed"
ACKNOWLEDGED = "notifications/subscriptions/acknowledged"


def test_each_call_runs_the_edit_before_it(project, era):
    run = project.run("--backoff", "1h", "--backoff-max", "1h", era=era)
    for version in map(str, range(2, 10)):
        project.server(version=version)
        assert run.version() == version
    assert [start["overlap"] for start in project.starts()] == [False] * 9


def test_an_edit_reloads_with_no_request(project):
    run = project.run()
    project.server(version="2")
    run.expect_stderr("ready again")
    assert project.starts()[-1]["version"] == "2"


def test_a_burst_of_edits_is_one_restart(project):
    run = project.run("--debounce", "300ms")
    with run.process.suspended():
        for number in range(20):
            project.write(f"module{number}.py", "")
    run.expect_stderr("ready again")
    run.version()
    assert len(project.starts()) == 2


def test_only_a_change_of_content_counts(project):
    run = project.run()
    first = run.pid()
    os.utime(project / "app.py")
    project.server()
    project.write("passing.py", "").unlink()
    assert run.pid() == first


def test_an_edit_that_keeps_size_and_time_counts(project):
    run = project.run()
    project.server(version="2")
    before = (project / "app.py").stat()
    assert run.version() == "2"
    project.server(version="3")
    os.utime(project / "app.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run.version() == "3"


def test_saves_by_rename_keep_being_seen(project):
    run = project.run("-w", "app.py")
    for version in "234":
        project.server("app.py.new", version=version).replace(project / "app.py")
        assert run.version() == version


def test_the_old_process_serves_until_a_clean_build_is_whole(project):
    project.server("dist/app.py")
    # A pause in the removal, with the entry still there, would otherwise be an edit of its own.
    run = project.run("--debounce", "5s", command=[PYTHON, "dist/app.py"])
    for version in "23":
        old = run.pid()
        shutil.rmtree(project / "dist")
        assert run.pid() == old
        project.write("dist/lib/helper.py", f"VERSION = '{version}'")
        assert run.pid() == old
        project.server("dist/app.py", prelude="from lib.helper import *", version_from="VERSION")
        assert run.version() == version
    assert "dist/app.py is missing" in run.stderr


@beyond_portable("takes a file that is open for writing as finished")
def test_an_entry_that_is_open_for_writing_is_a_build_under_way(project):
    run = project.run()
    old = run.pid()
    with open(project / "app.py", "w") as script:
        script.write(project.source(version="2"))
        script.flush()
        assert run.pid() == old
    assert run.version() == "2"
    assert len(project.starts()) == 2


def test_a_build_that_never_ends_becomes_an_error_that_names_the_file(project):
    run = project.run()
    (project / "app.py").unlink()
    run.until(lambda: run.answer(run.begin_call("whoami"))["result"].get("isError"))
    assert "app.py is missing" in run.failed_call("whoami")
    assert "whoami" in run.tools()
    project.server(version="2")
    assert run.version() == "2"


@pytest.mark.parametrize("flags", [(), ("--no-watch",)], ids=["watched", "unwatched"])
def test_a_program_that_the_linker_still_holds_is_waited_for(project, flags):
    shutil.copy("/bin/sh", project / "program")
    with open(project / "program", "ab"):
        run = project.start(*flags, command=["./program", "-c", f"exec {PYTHON} app.py"])
        greeting = run.begin_greeting()
        run.until(lambda: "being written" in run.stderr or run.process.children)
    assert "result" in run.answer(greeting)
    assert "next try" not in run.stderr


def test_a_broken_edit_is_reported_to_the_caller_and_a_mend_is_taken_at_once(project, era):
    run = project.run("--backoff", "1h", "--backoff-max", "1h", era=era)
    project.write("app.py", "def broken(:\n")
    text = run.failed_call("whoami")
    assert "SyntaxError" in text and "status 1" in text
    error = run.request("tools/list")["error"]
    assert error["code"] == -32603 and "SyntaxError" in error["message"]
    project.server(version="2")
    assert run.version() == "2"


def test_a_call_in_flight_finishes_on_the_old_process(project, era):
    run = project.run(era=era)
    slow = run.begin_call("wait", gate=project.gate())
    run.until(lambda: project.calls("wait"))
    project.server(version="2")
    later = run.begin_call("whoami")
    project.open_gate()
    assert value_of(run.answer(slow))["version"] == "1"
    assert value_of(run.answer(later))["version"] == "2"
    assert len(project.calls("wait")) == 1


def test_with_nobody_waiting_a_call_outlasts_the_drain_timeout(project):
    project.write("lib/a.py", "1")
    run = project.run("--drain-timeout", "0ms", "-w", "lib", "--build", "true", "--verbose")
    slow = run.begin_call("wait", gate=project.gate())
    run.until(lambda: project.calls("wait"))
    project.write("lib/a.py", "2")
    run.expect_stderr("built in")
    for _ in range(20):
        run.request("ping")
    project.open_gate()
    assert value_of(run.answer(slow))["pid"] == project.starts()[0]["pid"]
    run.expect_stderr("ready again")


def test_a_call_cut_short_is_told_why_and_not_run_again(project, era):
    run = project.run("--drain-timeout", "50ms", "--also-watch", "app.py", era=era)
    slow = run.begin_call("wait", gate=project.gate())
    run.until(lambda: project.calls("wait"))
    project.server(version="2")
    assert run.version() == "2"
    text = failure_of(run.answer(slow))
    assert "reload" in text and "drainTimeout" in text
    assert len(project.calls("wait")) == 1


def test_a_draining_server_still_hears_responses_and_cancellations(project):
    run = project.run("--drain-timeout", "1h", "--verbose", "-w", "app.py")
    asking, waiting = run.begin_call("ask"), run.begin_call("wait", gate=project.gate())
    question = run.expect("roots/list")
    run.until(lambda: project.calls("wait"))
    project.server(version="2")
    later = run.begin_call("whoami")
    run.expect_stderr("stopping")
    run.send(id=question["id"], result={"roots": []})
    assert value_of(run.answer(asking))["result"] == {"roots": []}
    run.notify("notifications/cancelled", requestId=waiting)
    assert value_of(run.answer(later))["version"] == "2"
    assert project.messages("notifications/cancelled") and not run.answers(waiting)


def test_a_later_edit_does_not_hold_a_request_longer(project):
    run = project.run()
    project.server(version="2", start_gate=project.gate())
    call = run.begin_call("whoami")
    run.until(lambda: len(project.starts()) == 2)
    project.server(version="3", start_gate=project.gate("later"))
    project.open_gate()
    assert value_of(run.answer(call))["version"] == "2"
    project.open_gate("later")
    assert run.version() == "3"


def test_an_edit_during_the_first_start_is_not_lost(project, era):
    project.server(start_gate=project.gate())
    run = project.start(era=era)
    greeting = run.begin_greeting()
    run.until(project.starts)
    project.server(version="2")
    project.open_gate()
    assert "result" in run.answer(greeting)
    assert run.version() == "2"


def test_calls_that_race_with_edits_each_run_once_and_never_on_older_code(project, era):
    run = project.run(era=era)
    calls = {}
    for version in range(2, 12):
        project.server("next", version=str(version)).replace(project / "app.py")
        calls.update({run.begin_call("whoami"): version for _ in range(5)})
        if version % 3 == 0:
            run.answer(max(calls))
    for call, version in calls.items():
        assert int(value_of(run.answer(call))["version"]) >= version
    assert len(project.calls("whoami")) == len(calls)


def test_the_legacy_session_is_replayed_and_the_replies_hidden(project):
    run = project.run(capabilities={"roots": {"listChanged": True}})
    run.request("logging/setLevel", {"level": "debug"})
    run.request("logging/setLevel", {"level": "error"})
    run.request("resources/subscribe", {"uri": "a:kept"})
    run.request("resources/subscribe", {"uri": "a:dropped"})
    run.request("resources/unsubscribe", {"uri": "a:dropped"})
    project.server(version="2")
    state = run.call("whoami")
    assert (state["level"], state["subscribed"]) == ("error", ["a:kept"])
    methods = [message["method"] for message in project.messages(pid=state["pid"])]
    assert methods[:2] == ["initialize", "notifications/initialized"]
    first, second = project.messages("initialize")
    assert first["params"] == second["params"]
    assert [m["id"] for m in run.messages if "method" not in m] == list(range(1, 8))
    assert run.expect("notifications/resources/updated")["params"] == {"uri": "a:kept"}


def test_a_modern_successor_is_greeted_privately_and_never_in_the_old_way(project):
    run = project.start(era=MODERN)
    run.version()
    project.server(version="2")
    methods = [message["method"] for message in project.messages(pid=run.pid())]
    assert methods == ["server/discover", "tools/call"]
    assert [message["id"] for message in run.messages] == [1, 2]


def test_a_watched_server_advertises_list_changes_and_is_never_cached(project, era):
    run = project.run(era=era)
    capabilities = run.greeting["capabilities"]
    assert all(capabilities[kind]["listChanged"] for kind in ("tools", "prompts", "resources"))
    assert capabilities["resources"]["subscribe"]
    results = [run.greeting, run.request("tools/list")["result"]]
    results.append(run.request("resources/read", {"uri": "a:b"})["result"])
    assert [result.get("ttlMs") for result in results] == [0 if era == MODERN else None] * 3


def test_an_unwatched_server_is_left_as_it_is(project):
    run = project.run("--no-watch", era=MODERN)
    assert run.greeting["capabilities"]["tools"] == {}
    assert run.request("tools/list")["result"]["ttlMs"] == 60000
    project.server(version="2")
    assert run.version() == "1"


def test_a_legacy_client_is_told_of_a_new_tool(project):
    run = project.run(era=LEGACY)
    assert "forecast" not in run.tools()
    project.server(extra_tools=["forecast"])
    run.expect(TOOLS_CHANGED)
    assert "forecast" in run.tools()
    assert len(run.received(TOOLS_CHANGED)) == 1


def test_a_list_that_is_as_it_was_is_not_announced(project):
    run = project.run()
    run.tools()
    project.server(version="2")
    assert run.version() == "2"
    run.request("ping")
    assert not run.received(TOOLS_CHANGED)


def test_a_modern_listen_outlives_the_process_and_tells_of_a_new_tool(project):
    run = project.run(era=MODERN)
    run.begin("subscriptions/listen", {"notifications": {"toolsListChanged": True}}, id="ear")
    assert run.expect(ACKNOWLEDGED)["params"]["notifications"] == {"toolsListChanged": True}
    run.tools()
    project.server(extra_tools=["forecast"])
    assert run.expect(TOOLS_CHANGED)["params"]["_meta"][META + "subscriptionId"] == "ear"
    assert "forecast" in run.tools()
    assert len(project.messages("subscriptions/listen")) == 2
    assert len(run.received(ACKNOWLEDGED)) == 1 and not run.answers("ear")
    assert not run.received("notifications/prompts/list_changed")


def test_a_modern_client_without_a_listen_is_told_nothing(project):
    run = project.run(era=MODERN)
    run.tools()
    project.server(extra_tools=["forecast"])
    assert "forecast" in run.tools()
    assert not [message for message in run.messages if "method" in message]
