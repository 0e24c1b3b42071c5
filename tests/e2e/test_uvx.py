"""What is remembered of uvx, and what is not."""

import fcntl
import subprocess

import pytest


@pytest.mark.parametrize(
    "words",
    [
        ["uvx", "notes"],
        ["uvx", "-q", "--from", "notes>=1", "notes"],
        ["uvx", "--with", "helper", "notes==1.0.0"],
        ["uv", "tool", "run", "notes"],
    ],
    ids=" ".join,
)
def test_other_ways_to_name_a_package(project, uvx, words):
    uvx.registry.publish("helper", "1", {"helper.py": ""})
    assert project.run(command=words).finish() == 0
    uvx.registry.down = True
    assert project.run(command=words).version() == "1.0.0" and not uvx.is_resident()


def test_a_broken_dependency_leaves_the_last_good_set(uvx):
    uvx.registry.max_age = 0
    uvx.registry.publish("helper", "1", {"helper.py": ""})
    uvx.publish("1.0.1", requires=["helper"])
    uvx.visit()
    uvx.registry.publish("helper", "2", {"helper.py": "raise SystemExit(4)"})
    assert uvx.upgrade().version() == "1.0.1"
    assert "1.0.1 with newer dependencies exited with status 4" in uvx.release()["problem"]


def test_a_restart_asks_the_index_though_uv_would_not(uvx):
    uvx.visit(spec="notes")
    uvx.publish("1.0.1")
    assert uvx.upgrade(spec="notes").version() == "1.0.1"


def test_a_file_of_constraints_is_heeded_at_each_start(project, uvx):
    uvx.publish("2.0.0")
    for version in "2.0.0", "1.0.0":
        file = project.write("constraints.txt", f"notes=={version}")
        assert uvx.visit(spec="notes", env={"UV_CONSTRAINT": file}) == version


def test_an_installed_tool_wins(project, uvx):
    uvx.publish("0.9.0")
    uvx.visit(spec="notes")
    subprocess.run(
        ["uv", "tool", "install", "notes==0.9.0"], env=project.env, check=True, timeout=60
    )
    assert uvx.visit(spec="notes") == "0.9.0"


@pytest.mark.parametrize(
    "flags", [["--no-cache"], ["--refresh"], ["--env-file", "settings"]], ids=" ".join
)
def test_uv_stays_where_it_has_more_to_do(project, uvx, flags):
    project.write("settings", "MORE=1")
    assert project.run(command=["uvx", *flags, "notes"]).version() == "1.0.0"
    assert uvx.is_resident() and not list(uvx.store.glob("*"))


def test_the_cache_is_locked_against_cleaning_as_uv_locks_it(project, uvx):
    def can_clean():
        with (uvx.cache / ".lock").open() as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return True
            except BlockingIOError:
                return False

    for flags in ["--keep-launcher"], []:
        run = uvx.run(*flags)
        assert not can_clean()
        assert project.cli("sleep", "notes").returncode == 0 and can_clean()
        assert run.finish() == 0


def test_what_uv_fails_at_is_told(project, uvx):
    run = project.start(command=["uvx", "no-such-package"])
    assert "no-such-package" in run.answer(run.begin_greeting())["error"]["message"]
