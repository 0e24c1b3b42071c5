"""A server that has started once starts again, whatever its registry does: npx and uvx alike."""

import shutil

import pytest

from client import MODERN
from launchers import BROKEN, DUE
from project import MCPVISOR
from sleeping import TOOLS_CHANGED
from surroundings import ARGUMENTS, seen_by, seen_directly, supervised
from waiting import until


@pytest.fixture(params=["npx", "uvx"])
def launcher(request):
    return request.getfixturevalue(request.param)


def test_a_second_start_asks_nobody_and_gives_the_server_the_same(project, launcher):
    assert launcher.visit() == "1.0.0"
    command = [*launcher.command(), *ARGUMENTS]
    elsewhere = project.write("../other/sub/empty", "").parent
    options = {"cwd": elsewhere, "env": {"NOTES_TOKEN": "another"}}
    expected = seen_directly(project, command, **options)
    launcher.registry.requests.clear()
    assert seen_by(supervised(project, command, **options)) == expected
    assert not launcher.registry.requests and not launcher.is_resident()


def test_the_launcher_is_gone_after_the_first_start_too(launcher):
    assert launcher.run().version() == "1.0.0" and not launcher.is_resident()


def test_keep_launcher_turns_it_all_off(launcher):
    launcher.visit()
    launcher.registry.requests.clear()
    assert launcher.run("--keep-launcher").version() == "1.0.0"
    assert launcher.registry.requests and launcher.is_resident() and launcher.release() is None


@pytest.mark.parametrize("habit", ["down", "silent"])
def test_it_starts_while_the_registry_fails(launcher, habit):
    launcher.visit()
    setattr(launcher.registry, habit, True)
    run = launcher.run(*DUE)
    assert run.version() == "1.0.0"
    run.expect_stderr("stays with 1.0.0, as ")
    assert "registry" in until(lambda: launcher.release()["problem"])


def test_a_registry_that_has_failed_is_left_alone_for_a_while(launcher):
    launcher.visit()
    launcher.set_back("checkedMs")
    launcher.registry.down = True
    run = launcher.run()
    run.expect_stderr("stays with 1.0.0, as ")
    until(lambda: not list(launcher.store.glob("*.lock")))
    assert run.finish() == 0
    launcher.registry.requests.clear()
    assert launcher.visit() == "1.0.0" and not launcher.registry.requests


def test_a_new_release_waits_for_recheck(launcher):
    launcher.visit()
    launcher.publish("1.0.1")
    assert launcher.visit() == "1.0.0"
    launcher.fetch_behind_a_session()
    launcher.registry.down = True
    assert launcher.visit() == "1.0.1"


def test_a_restart_gets_the_newest_and_names_its_tools(project, launcher, daemon, era):
    tool = {"name": "find", "inputSchema": {"type": "object"}}
    launcher.publish("1.0.1", extra_tools=["old", "same", tool])
    run = launcher.run(era=era)
    assert "old" in run.tools() and run.version() == "1.0.1"
    launcher.publish("1.1.0", extra_tools=["new", "same", {**tool, "description": "Finds."}])
    control = daemon.control(*project.runtime.glob("*.sock"))
    control.ask("events/subscribe")
    launcher.restart()
    assert run.version() == "1.1.0" and "new" in run.tools()
    words = (
        "has gone from 1.0.1 to 1.1.0; tools added: new; tools changed: find; tools removed: old"
    )
    run.expect_stderr(words)
    assert control.event(reason="upgrade")
    release = launcher.release()
    assert (release["package"], release["version"], release["problem"]) == ("notes", "1.1.0", None)
    assert "notes 1.1.0, checked " in project.cli("status", "notes").stdout


@pytest.mark.parametrize(
    "habits, words",
    [
        (BROKEN, "exited with status 3 before it answered"),
        ({"unknown": ["initialize"]}, "refused the handshake"),
        ({"mute": True}, "did not answer within"),
    ],
    ids=["dies", "refuses", "hangs"],
)
def test_a_release_that_cannot_start_leaves_the_last_good_one(project, launcher, habits, words):
    launcher.visit()
    launcher.publish("1.0.1", **habits)
    run = launcher.run_when_due()
    assert run.version() == "1.0.0"
    assert f"1.0.1 {words}" in run.stderr and "going back to 1.0.0" in run.stderr
    assert f"stays with 1.0.0, as 1.0.1 {words}" in project.cli("status").stdout
    assert run.finish() == 0
    starts = len(project.starts())
    assert launcher.visit() == "1.0.0" and len(project.starts()) == starts + 1
    assert f"1.0.1 {words}" in launcher.stderr
    launcher.publish("1.0.2")
    assert launcher.upgrade().version() == "1.0.2" and launcher.release()["problem"] is None


@pytest.mark.parametrize("habits", [BROKEN, {"unknown": ["initialize"]}], ids=["dies", "refuses"])
def test_so_it_does_at_a_restart(launcher, habits):
    launcher.visit()
    launcher.publish("1.0.1", **habits)
    assert launcher.upgrade().version() == "1.0.0" and "1.0.1" in launcher.release()["problem"]


@pytest.mark.parametrize("habits", [BROKEN, {"unknown": ["initialize"]}], ids=["dies", "refuses"])
def test_a_first_release_that_never_served_is_not_remembered(project, launcher, habits):
    launcher.registry.max_age = 0
    launcher.publish("1.0.1", **habits)
    run = project.start(command=launcher.command())
    assert "error" in run.answer(run.begin_greeting()) and run.finish() == 0
    launcher.publish("1.0.2")
    assert launcher.visit() == "1.0.2" and launcher.visit() == "1.0.2"


def test_a_release_that_a_client_gave_up_on_is_not_tried_on_the_next(project, launcher):
    launcher.visit()
    launcher.publish("1.0.1", mute=True)
    launcher.fetch_behind_a_session()
    starts = len(project.starts())
    run = project.start("--name", "notes", command=launcher.command())
    run.begin_greeting()
    run.until(lambda: len(project.starts()) > starts)
    run.popen.terminate()
    project.expect_nothing_left()
    launcher.set_back("trialMs")
    assert launcher.visit() == "1.0.0" and len(project.starts()) == starts + 2


def test_an_entry_that_a_new_release_fails_keeps_its_own(project, launcher):
    def other():
        run = project.run("--name", "other", command=launcher.command())
        run.tools()
        return run.version()

    assert launcher.visit() == other() == "1.0.0"
    launcher.source = lambda version: project.source("os.environ['KEY']", version=version)
    launcher.publish("1.0.1")
    assert launcher.upgrade(env={"KEY": "1"}).version() == "1.0.1"
    assert other() == "1.0.0"


def test_a_servers_own_failure_is_told_though_the_registry_is_silent(project, launcher):
    launcher.source = lambda version: project.source("os.environ['KEY']", version=version)
    launcher.publish("1.0.1")
    launcher.visit(env={"KEY": "1"})
    launcher.registry.silent = True
    run = project.start("--start-timeout", "4s", command=launcher.command())
    assert "KeyError" in run.answer(run.begin_greeting())["error"]["message"]


def test_a_failure_that_the_old_release_shares_is_not_held_against_the_new(project, launcher):
    needs_key = {"prelude": "os.environ['KEY']"}
    launcher.source = lambda version, **_: project.source(version=version, **needs_key)
    launcher.publish("1.0.1")
    assert launcher.visit(env={"KEY": "1"}) == "1.0.1"
    launcher.publish("1.0.2")
    launcher.fetch_behind_a_session(env={"KEY": "1"})
    run = project.start("--max-failures", "1", command=launcher.command())
    assert "KEY" in run.answer(run.begin_greeting())["error"]["message"]
    assert run.finish() == 0
    assert "1.0.2 exited" in run.stderr
    assert not any("exited" in file.read_text() for file in launcher.store.glob("*.json"))


def test_a_pinned_release_is_never_asked_about(project, launcher):
    launcher.visit(spec="notes@1.0.0")
    launcher.publish("1.0.1")
    launcher.registry.requests.clear()
    run = launcher.run(*DUE, spec="notes@1.0.0")
    launcher.restart()
    assert run.version() == "1.0.0" and not launcher.registry.requests
    assert "notes 1.0.0, pinned" in project.cli("status", "notes").stdout


def test_a_sleeper_upgrades_in_its_check(project, launcher, desk):
    options = {"name": "notes", "command": launcher.command()}
    desk.visit(**options)
    launcher.publish("1.0.1", offers="['has_new']")
    window = desk.open("--recheck", "1ms", **options)
    assert window.first_offered == []
    window.expect(TOOLS_CHANGED)
    assert window.offered() == ["new"] and window.version() == "1.0.1"
    window.expect_stderr("tools added: has_new")


def test_a_sleeper_keeps_its_profile_through_a_broken_release(project, launcher, desk):
    options = {"name": "notes", "command": launcher.command()}
    desk.visit(**options)
    launcher.publish("1.0.1", **BROKEN)
    window = desk.open("--recheck", "1ms", **options)
    window.expect_stderr("going back to 1.0.0")
    window.await_sleep()
    row = window.row()
    assert not row["checkFailure"] and not window.received(TOOLS_CHANGED)
    assert row["release"]["version"] == "1.0.0" and "1.0.1" in row["release"]["problem"]
    assert window.version() == "1.0.0"


def test_another_clients_profile_goes_with_the_old_release(project, launcher, desk):
    options = {"name": "notes", "command": launcher.command(), "era": MODERN}
    desk.visit(**options)
    launcher.publish("1.0.1", offers="['has_new']")
    assert launcher.upgrade().finish() == 0
    assert desk.open(**options).first_offered == ["new"]


def test_a_waking_call_does_not_wait_for_the_registry(project, launcher, desk):
    options = {"name": "notes", "command": launcher.command()}
    desk.visit(**options)
    launcher.registry.silent = True
    launcher.registry.requests.clear()
    window = desk.open("--recheck", "1ms", **options)
    window.until(lambda: launcher.registry.requests, "its check to ask")
    assert window.version() == "1.0.0"


def test_a_cleared_cache_costs_only_the_saving(launcher):
    launcher.visit()
    shutil.rmtree(launcher.cache)
    assert launcher.visit() == "1.0.0"
    launcher.registry.down = True
    assert launcher.visit() == "1.0.0"


def test_the_last_good_release_is_installed_again_if_the_newest_is_broken(launcher):
    launcher.visit()
    shutil.rmtree(launcher.cache)
    launcher.publish("1.0.1", **BROKEN)
    assert launcher.visit() == "1.0.0"


@pytest.mark.parametrize("damage", ["cut", "bytes", "folder", "altered", "writable"])
def test_so_does_a_damaged_store(project, launcher, damage):
    launcher.visit()
    (file,) = launcher.store.glob("*.json")
    text = file.read_text()
    if damage == "folder":
        file.unlink()
        file.mkdir()
    elif damage == "writable":
        file.chmod(0o666)
    else:
        texts = {"cut": text[:99], "bytes": "\0\xff{" * 99}
        file.write_text(texts.get(damage, text.replace("1.0.0", "6.6.6")))
    launcher.registry.requests.clear()
    assert launcher.visit() == "1.0.0" and launcher.registry.requests


def test_ten_windows_meet_a_new_release_with_one_install(project, launcher):
    launcher.visit()
    launcher.set_back("checkedMs")
    launcher.publish("1.0.1")
    launcher.registry.requests.clear()
    windows = [project.start(command=launcher.command()) for _ in range(10)]
    for window in windows:
        window.greet()
    assert {window.version() for window in windows} <= {"1.0.0", "1.0.1"}
    until(lambda: not list(launcher.store.glob("*.lock")))
    fetches = [path for path in launcher.registry.requests if path.endswith((".tgz", ".whl"))]
    assert 1 <= len(fetches) <= 2 and launcher.visit() == "1.0.1"


def test_a_client_that_leaves_takes_the_lookup_with_it(project, launcher):
    launcher.visit()
    launcher.registry.silent = True
    launcher.registry.requests.clear()
    run = project.start(*DUE, command=launcher.command())
    run.until(lambda: launcher.registry.requests, "the registry to be asked")
    assert run.finish() == 0
    project.expect_nothing_left()


def test_so_do_a_stop_and_an_edit_of_its_entry(project, launcher, daemon):
    program, *words = launcher.command()
    entry = {"command": program, "args": words, "env": dict(project.env)}
    daemon.serve(notes=entry)
    client = daemon.connect("notes")
    launcher.registry.silent = True
    for end in lambda: project.cli("stop", "notes"), lambda: daemon.configure(notes=daemon.entry()):
        launcher.registry.requests.clear()
        project.launch(MCPVISOR, "restart", "notes")
        until(lambda: launcher.registry.requests, "the registry to be asked")
        end()
        until(lambda: not list(launcher.store.glob("*.lock")) and not launcher.is_resident())
    assert client.version() == "1"
