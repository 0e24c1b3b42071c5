"""What is watched when nothing is said: the entry that the tree runs, and what belongs to it."""

import json
import os
import time

import pytest

from client import failure_of, value_of
from project import PYTHON

READ_PROMPT = "open('src/prompts/hello.md').read()"


def pid_of(run):
    return run.call("whoami")["pid"]


def wrapper(project, *lines):
    """A script that no reader could follow."""
    run = f'x=app; exec {PYTHON} -B "$(echo dist)/$x.py"'
    project.write("start.sh", "\n".join(["#!/bin/sh", *lines, run]), 0o755)
    return ["./start.sh"]


def test_an_entry_behind_a_wrapper_is_found_and_its_lists_may_change(project):
    project.server("dist/app.py")
    run = project.run(command=wrapper(project))
    assert run.greeting["capabilities"]["tools"]["listChanged"]
    first = pid_of(run)
    assert pid_of(run) == first and len(project.starts()) == 1
    project.server("dist/app.py", version="2")
    assert run.version() == "2"
    assert "dist/**/*.py" in run.stderr


def test_an_edit_between_the_launch_and_the_look_is_not_missed(project, era):
    gate = project.gate()
    pause = f"import os, time\nopen('{gate}.loaded', 'w')\n"
    pause += f"while not os.path.exists('{gate}'): time.sleep(0.01)"
    project.server("dist/app.py", prelude=pause)
    run = project.start(command=wrapper(project), era=era)
    run.until(lambda: os.path.exists(f"{gate}.loaded"))
    project.server("dist/app.py", version="2")
    project.open_gate()
    run.greet()
    assert run.version() == "2"


def test_a_server_that_is_broken_behind_a_wrapper_starts_once_it_is_fixed(project):
    project.write("dist/app.py", "this is not Python")
    run = project.start("--max-failures", "1", command=wrapper(project))
    run.expect_stderr("waiting for a change")
    project.server("dist/app.py")
    run.until(project.starts)


def test_a_wrapper_may_choose_another_entry(project):
    project.server("dist/app.py")
    run = project.run(command=wrapper(project))
    (project / "dist/app.py").unlink()
    project.server("next/app.py", version="2")
    project.write("start.sh", f"#!/bin/sh\nexec {PYTHON} -B next/app.py")
    run.until(lambda: run.version() == "2")
    project.server("next/app.py", version="3")
    assert run.version() == "3"


def test_a_launch_that_builds_is_watched_by_its_sources_and_settles(project):
    project.server("src/app.py")
    project.backdate("src")
    build = 'mkdir -p dist; sleep 0.02; (cat src/app.py; date "+# %N") >dist/app.py'
    run = project.run(command=wrapper(project, build))
    run.until(lambda: pid_of(run) == pid_of(run))
    before = len(project.starts())
    project.server("src/app.py", version="2")
    assert run.version() == run.version() == "2"
    assert before <= 2 and len(project.starts()) == before + 1


def test_a_sleeper_keeps_what_was_seen(project):
    project.server("dist/app.py")
    project.backdate("dist")
    command = wrapper(project)
    first = project.run("--lazy", command=command)
    first.tools()
    first.until(lambda: list(project.home.glob(".cache/mcpvisor/profiles/*.json")))
    first.finish()
    run = project.run("--lazy", command=command)
    assert "whoami" in run.tools() and len(project.starts()) == 1
    project.server("dist/app.py", version="2")
    run.until(lambda: len(project.starts()) == 2)


def test_a_prompt_reloads_but_a_test_or_a_store_does_not(project):
    project.write("pyproject.toml", "")
    project.write("src/prompts/hello.md", "1")
    project.server("src/mcp/app.py", version_from=READ_PROMPT)
    run = project.run(command=[PYTHON, "-B", "src/mcp/app.py"])
    first = pid_of(run)
    for store in ("src/mcp/notes.md", "src/prompts/saved.md", "src/memory.json"):
        run.call("write", path=store)
    project.write("src/mcp/test_app.py", "assert True")
    project.write("src/memory.json", "written by another window")
    assert pid_of(run) == first
    project.write("src/prompts/hello.md", "2")
    assert run.version() == "2"


@pytest.mark.parametrize("file", [".env", "uv.lock", "shared/words.py", "extra.txt"])
def test_what_belongs_to_the_entry_reloads(project, file):
    project.write("pyproject.toml", "")
    project.write("shared/words.py", "")
    project.server("src/app.py", prelude="if False:\n    import shared.words")
    run = project.run("--also-watch", "extra.txt", command=[PYTHON, "-B", "src/app.py"])
    first = pid_of(run)
    project.write(file, "# edited")
    assert pid_of(run) != first


def test_an_inferred_reload_cuts_no_call_and_the_one_behind_is_told_why(project):
    run = project.run("--drain-timeout", "10ms", "--hold-timeout", "500ms")
    slow = run.begin_call("wait", gate=project.gate())
    run.until(lambda: project.calls("wait"))
    project.server(version="2")
    text = failure_of(run.answer(run.begin_call("whoami")))
    assert "app.py changed, and the reload waits for a call in flight" in text
    assert "whoami" in run.tools()
    project.open_gate()
    value_of(run.answer(slow))
    assert run.version() == "2"


def test_a_call_that_has_waited_for_such_a_reload_is_told_why(project):
    run = project.run("--drain-timeout", "0s")
    run.begin_call("wait", gate=project.gate())
    run.until(lambda: project.calls("wait"))
    project.server(version="2")
    later = run.begin_call("whoami")
    run.expect_stderr("the reload waits for a call in flight")
    project.open_gate()
    own, note = (item["text"] for item in run.answer(later)["result"]["content"])
    assert json.loads(own)["version"] == "2"
    assert "the reload let an earlier call finish first" in note


def compiled(project):
    project.server("src/app.py")
    project.backdate("src")
    project.server("dist/app.py")
    return project.run("--dev", command=[PYTHON, "-B", "dist/app.py"])


def texts(run):
    return [item["text"] for item in run.answer(run.begin_call("whoami"))["result"]["content"]]


def test_dev_says_that_a_source_is_newer_than_its_build(project):
    run = compiled(project)
    assert len(texts(run)) == 1
    project.server("src/app.py", version="2")
    os.utime(project / "src/app.py", (time.time() - 60,) * 2)  # so that no build is expected
    assert "src/app.py is newer than its build, dist/app.py" in texts(run)[1]
    project.server("dist/app.py", version="2")
    assert len(texts(run)) == 1 and run.version() == "2"


def test_dev_waits_for_a_watching_compiler(project):
    run = compiled(project)
    compile_late = "until [ src/app.py -nt dist/app.py ]; do sleep 0.02; done; sleep 2.5"
    project.launch("sh", "-c", f"{compile_late}; cp src/app.py dist/app.py", "--watch")
    project.server("src/app.py", version="2")
    assert run.version() == "2"
