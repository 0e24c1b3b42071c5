"""A server that has started once starts again, whatever its registry does: npx and uvx alike."""

import json
import shutil

import pytest

from client import MODERN
from launchers import BROKEN, DUE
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
    (file,) = launcher.store.glob("*.json")
    record = json.loads(file.read_text())
    file.write_text(file.read_text().replace(str(record["checkedMs"]), "1"))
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
    run = launcher.run(*DUE)
    if run.version() == "1.0.0":  # the machine is too busy for an install in time
        run.expect_stderr("will try 1.0.1 in place of 1.0.0")
    assert run.finish() == 0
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
    run = launcher.upgrade()
    assert run.version() == "1.0.0"
    assert f"1.0.1 {words}" in run.stderr and "going back to 1.0.0" in run.stderr
    assert f"stays with 1.0.0, as 1.0.1 {words}" in project.cli("status").stdout
    assert run.finish() == 0
    starts = len(project.starts())
    assert launcher.visit() == "1.0.0" and len(project.starts()) == starts + 1
    assert f"1.0.1 {words}" in launcher.stderr
    launcher.publish("1.0.2")
    assert launcher.upgrade().version() == "1.0.2" and launcher.release()["problem"] is None


def test_a_failure_that_the_old_release_shares_is_not_held_against_the_new(project, launcher):
    needs_key = {"prelude": "os.environ['KEY']"}
    launcher.source = lambda version, **_: project.source(version=version, **needs_key)
    launcher.publish("1.0.1")
    assert launcher.visit(env={"KEY": "1"}) == "1.0.1"
    launcher.publish("1.0.2")
    run = project.start(*DUE, "--max-failures", "1", command=launcher.command())
    assert "KEY" in run.answer(run.begin_greeting())["error"]["message"]
    until(lambda: not list(launcher.store.glob("*.lock")))
    assert run.finish() == 0
    launcher.registry.down = True
    assert launcher.visit(env={"KEY": "1"}) == "1.0.2"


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
    (file,) = launcher.store.glob("*.json")
    file.write_text(file.read_text().replace(str(json.loads(file.read_text())["checkedMs"]), "1"))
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
