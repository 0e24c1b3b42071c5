"""What is watched, given or inferred, and that the watches survive what happens to folders."""

import contextlib
import json
import os
import py_compile
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

from polling import either_way, needs_events  # noqa: F401
from project import MCPVISOR, PYTHON
from waiting import until

pytestmark = pytest.mark.usefixtures("either_way")


def restarts_for(run, project, name):
    """A call takes in every finished write, so the pid after it settles the question."""
    before = run.pid()
    project.write(name, f"# {before}\n")
    return run.pid() != before


def watch_count(run, folder=None):
    mark = f" ino:{folder.stat().st_ino:x} " if folder else "inotify wd:"
    count = 0
    for info in Path(f"/proc/{run.process.pid}/fdinfo").iterdir():
        with contextlib.suppress(FileNotFoundError):  # a scan has closed it since
            count += info.read_text().count(mark)
    return count


def point(link, target):
    """Makes or retargets a symbolic link in one step."""
    link.parent.mkdir(parents=True, exist_ok=True)
    link.with_name("new-link").symlink_to(target)
    link.with_name("new-link").replace(link)


@pytest.mark.parametrize(
    "flags, seen, unseen",
    [
        (
            (),
            ["helper.py", "pkg/deep/new.py"],
            ["data.json", "notes.md", ".venv/lib/a.py", "node_modules/a.py", "../outside.py"],
        ),
        (
            ("-w", "src"),
            ["src/data.json", "src/a/b/c"],
            ["helper.py", "src/.git/index", "src/a.log", "src/a.db", "src/.a.swp", "src/a~"],
        ),
        (("-w", "src/**/*.{ts,tsx}"), ["src/a.ts", "src/x/y/b.tsx"], ["src/a.js", "a.ts"]),
        (("-w", "*.toml", "--watch", "../common"), ["a.toml", "../common/a"], ["src/a.toml"]),
        (("-w", "[ab]"), ["a", "b"], ["c", "ab"]),
        (("-w", "with space,comma"), ["with space,comma/é\nx"], ["with space"]),
        (("-w", "node_modules/mine"), ["node_modules/mine/a.js"], ["node_modules/other/a.js"]),
        (
            ("-w", ".", "--ignore", "*.json", "--ignore", "src/gen"),
            ["src/a.txt", "gen/a"],
            ["a.json", "src/b.json", "src/gen/a", "src/a.log"],
        ),
        (("--ignore", "test_*.py"), ["helper.py"], ["test_a.py", "pkg/test_b.py"]),
    ],
    ids=lambda value: " ".join(value) or "inferred" if isinstance(value, tuple) else "",
)
def test_what_is_watched(project, flags, seen, unseen):
    (project / "src").mkdir()
    run = project.run(*flags)
    assert [name for name in unseen + seen if restarts_for(run, project, name)] == seen


@pytest.mark.parametrize(
    "command",
    [
        [PYTHON, "-u", "-X", "utf8", "pkg/__main__.py"],
        [PYTHON, "-m", "pkg"],
        ["./pkg/__main__.py"],
        ["env", "A=1", PYTHON, "pkg/__main__.py"],
        ["uv", "run", "pkg/__main__.py"],
    ],
    ids=lambda command: " ".join(map(os.path.basename, command)),
)
def test_the_script_is_found_through_what_runs_it(project, command):
    project.server("pkg/__main__.py")
    uv = project.write("../bin/uv", f'#!/bin/sh\nshift; exec {PYTHON} "$@"\n', 0o755)
    run = project.run(command=command, env={"PATH": f"{uv.parent.resolve()}:{os.defpath}"})
    assert "watching pkg/" in run.stderr or "watching **/*.py" in run.stderr
    project.server("pkg/__main__.py", version="2")
    assert run.version() == "2"


def test_a_script_in_the_home_folder_does_not_have_all_of_it_watched(project):
    project.server(project.home / "app.py")
    run = project.run(cwd=project.home)
    assert not restarts_for(run, project, project.home / "code/other.py")
    project.server(project.home / "app.py", version="2")
    assert run.version() == "2"


def test_an_installed_package_is_not_watched(project):
    script = project.server(".venv/lib/python3/site-packages/tool/main.py")
    assert "watching nothing" in project.run(command=[PYTHON, script]).stderr


@needs_events
def test_dependency_folders_are_never_entered_and_restarts_add_no_watch(project):
    for number in range(50):
        project.write(f"node_modules/package{number}/lib/a.js", "")
    run = project.run("-w", ".")
    watches = watch_count(run)
    assert 0 < watches < 10
    for version in "234":
        project.write("passing/a/b", "")
        run.version()
        shutil.rmtree(project / "passing")
        project.server(version=version)
        assert run.version() == version
    assert watch_count(run) == watches


def make_slow_to_scan(folder):
    """Minutes of reading, on next to no disk."""
    folder.mkdir(parents=True)
    for number in range(500):
        with open(folder / f"{number}.bin", "wb") as sparse:
            sparse.truncate(500 << 20)


def configure(project, **watched):
    entries = {
        name: {"command": PYTHON, "args": ["app.py"], "watch": paths}
        for name, paths in watched.items()
    }
    return project.write("servers.json", json.dumps({"mcpServers": entries}))


@needs_events
def test_a_watcher_that_goes_during_its_scan_leaves_no_watch(project):
    make_slow_to_scan(project / "data/slow")
    daemon = project.launch(MCPVISOR, "serve", "-c", configure(project, a=[]))
    until(project.starts)
    configure(project, a=["data"])
    until(lambda: watch_count(daemon, project / "data/slow") == 1, "the scan to begin")
    configure(project, a=[])
    until(lambda: watch_count(daemon, project / "data/slow") == 0, "its watches to go")


@needs_events
def test_long_scans_do_not_hold_up_a_neighbour(project):
    make_slow_to_scan(project / "data")
    config = configure(project, a=["app.py"], **{name: ["data"] for name in "bcdefg"})
    project.launch(MCPVISOR, "serve", "-c", config)
    until((project.runtime / "daemon.sock").exists)
    client = project.launch(MCPVISOR, "connect", "a", "-c", config)
    client.greet()
    project.server(version="2")
    assert client.version() == "2"


@pytest.mark.skipif("MCPVISOR_SANITIZED" in os.environ, reason="UBSan needs descriptors")
def test_a_folder_that_cannot_be_opened_is_tried_again_and_not_taken_for_empty(project):
    project.write("src/lib/a", "1")
    run = project.run("-w", "src")
    first = run.pid()
    usual = resource.prlimit(run.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(run.process.pid, resource.RLIMIT_NOFILE, (3, usual[1]))
    os.utime(project / "src")
    assert run.pid() == first
    run.expect_stderr("it can't be read: Too many open files")
    resource.prlimit(run.process.pid, resource.RLIMIT_NOFILE, usual)
    assert run.pid() == first
    assert restarts_for(run, project, "src/lib/a")


def test_another_checkout_in_the_folder_is_left_out_but_a_submodule_is_not(project):
    project.write("topic/.git", "gitdir: /elsewhere/.git/worktrees/topic\n")
    project.write("clone/.git/HEAD", "")
    project.write("module/.git", "gitdir: ../.git/modules/module\n")
    project.write(".git/HEAD", "")
    names = ["topic/a.py", "clone/deep/a.py", "module/a.py", "a.py"]
    run = project.run()
    assert [name for name in names if restarts_for(run, project, name)] == names[2:]
    run.finish()
    assert restarts_for(project.run("-w", "."), project, "topic/a.py")


@needs_events
def test_polling_uses_no_watch_and_sees_a_write_through_a_hard_link(project):
    os.link(project / "app.py", project.root / "other-name.py")
    run = project.run("--poll")
    project.server(project.root / "other-name.py", version="2")
    assert run.version() == "2"
    assert watch_count(run) == 0 and "polling" not in run.stderr


def test_a_path_that_does_not_exist_yet_is_named_and_then_watched(project):
    run = project.run("-w", "out/deep/er")
    assert "out/deep/er doesn't exist" in run.stderr
    assert restarts_for(run, project, "out/deep/er/a")


def test_removing_a_file_or_moving_a_folder_is_a_change(project):
    project.write("src/lib/a", "1")
    project.write("src/b", "1")
    run = project.run("-w", "src")
    pids = [run.pid()]
    (project / "src/b").unlink()
    pids.append(run.pid())
    (project / "src/lib").rename(project / "src/moved")
    pids.append(run.pid())
    assert restarts_for(run, project, "src/moved/a")
    (project / "src/moved").rename(project / "away")
    pids.append(run.pid())
    assert len(set(pids)) == 4
    assert not restarts_for(run, project, "away/a")


def test_the_project_itself_may_be_replaced(project):
    run = project.run()
    project.folder.rename(project.root / "old")
    project.server(version="2")
    assert run.version() == "2"
    shutil.rmtree(project.folder)
    run.version()
    project.server(version="3")
    assert run.version() == "3"


def test_a_linked_file_is_watched_where_it_lies(project):
    project.write("../elsewhere/real", "1")
    point(project / "src/link", "../../elsewhere/real")
    run = project.run("-w", "src")
    assert restarts_for(run, project, "../elsewhere/real")
    assert not restarts_for(run, project, "../elsewhere/neighbour")
    shutil.rmtree(project.root / "elsewhere")
    assert restarts_for(run, project, "../elsewhere/real")


def test_a_linked_folder_is_followed_but_not_in_circles(project):
    project.write("../library/a", "1")
    point(project / "src/library", "../../library")
    point(project / "src/circle", ".")
    point(project / "src/knot", "knot")
    os.mkfifo(project / "src/fifo")
    run = project.run("-w", "src")
    assert restarts_for(run, project, "../library/a")


@pytest.mark.parametrize(
    "script, link",
    [
        ("current/app.py", None),
        ("link.py", "current/app.py"),
        ("link.py", "../links/hop.py"),
        ("linked/app.py", "current"),
    ],
    ids=["in the path", "in a link's target", "second in a chain", "in a chain of folders"],
)
@pytest.mark.parametrize("is_given", [False, True], ids=["inferred", "given"])
def test_a_link_on_the_way_to_the_script_may_be_retargeted(project, script, link, is_given):
    def release(version):
        folder = project.server(project.root / version / "app.py", version=version).parent
        point(project / "current", folder)
        point(project.root / "links/hop.py", folder / "app.py")

    release("1")
    if link:
        point(project / script.split("/")[0], link)
    run = project.run(*(("-w", script) if is_given else ()), command=[PYTHON, script])
    release("2")
    assert run.version() == "2"
    shutil.rmtree(project.root / "1")
    project.server(project.root / "2/app.py", version="3")
    assert run.version() == "3"


@pytest.mark.parametrize("prefix", [None, "cache"])
def test_cached_bytecode_does_not_hide_an_edit(project, prefix):
    def edit(version):
        module = project.write("helper.py", f"VERSION = '{version}'")
        os.utime(module, (1_000_000, 1_000_000))

    edit("1")
    project.server(prelude="import helper", version_from="helper.VERSION")
    run = project.run(env={"PYTHONPYCACHEPREFIX": prefix and project.root / prefix})
    assert list(project.root.rglob("helper.*.pyc"))
    for version in "23":
        edit(version)
        assert run.version() == version


def test_nor_does_bytecode_that_the_old_process_writes_after_the_edit(project):
    module = project.write("helper.py", "VERSION = '1'")
    os.utime(module, (1_000_000, 1_000_000))
    stale = Path(py_compile.compile(module)).read_bytes()
    project.server(prelude="import helper", version_from="helper.VERSION")
    run = project.run("--verbose", "-w", "*.py")
    slow = run.begin_call("wait", gate=project.gate())
    [cache] = project.folder.rglob("helper.*.pyc")
    run.until(lambda: project.calls("wait"))
    os.utime(project.write("helper.py", "VERSION = '2'"), (1_000_000, 1_000_000))
    later = run.begin_call("whoami")
    run.expect_stderr("stopping")
    cache.write_bytes(stale)  # as a process does that was compiling it at the time
    project.open_gate()
    run.answer(slow)
    run.answer(later)
    assert run.version() == "2"


@needs_events
def test_an_overflow_of_events_loses_no_edit(project):
    room = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if room > 200_000:
        pytest.skip("this machine's event queue is too long to fill")
    noise = [project.write(name, "") for name in ("a.log", "b.log")]
    run = project.run()
    with run.process.suspended():
        for number in range(room + 1):
            os.utime(noise[number % 2])
        project.server(version="2")
        project.write("pkg/new.py", "")
    assert run.version() == "2"
    assert restarts_for(run, project, "pkg/new.py")


@needs_events
@pytest.mark.parametrize("limit, most", [("watches", 0), ("watches", 6), ("instances", 0)])
def test_when_inotify_runs_out_it_warns_and_polls(project, limit, most):
    # The limit is that of a user namespace of our own, not the machine's.
    script = f'echo {most} >/proc/sys/user/max_inotify_{limit} && exec "$@"'
    under = ["unshare", "--user", "--map-root-user", "sh", "-c", script, "sh"]
    if not shutil.which("unshare") or subprocess.run([*under, "true"]).returncode != 0:
        pytest.skip("user namespaces are not allowed here")
    names = [f"pkg{number}/a.py" for number in range(6)]
    for name in names:
        project.write(name, "")
    run = project.run("--backoff", "10ms", under=under)
    assert all(restarts_for(run, project, name) for name in names)
    project.server(version="2")
    run.until(lambda: project.starts()[-1]["version"] == "2", "a reload with no request")
    assert run.stderr.count("polling") == 1 and f"max_user_{limit}" in run.stderr


def test_a_data_file_beside_the_source_is_no_reason_to_restart(project):
    project.server(scribble="state.json")
    run = project.run()
    assert run.call("write", path="state.json")["pid"] == run.pid()
    assert len(project.starts()) == 1


def test_a_server_that_restarts_itself_is_slowed_and_the_file_named_once(project):
    project.server(scribble="state.json")
    run = project.run("-w", ".", "--backoff", "10ms", "--backoff-max", "20ms", "--debounce", "5ms")
    run.until(lambda: len(project.starts()) >= 9)
    assert run.stderr.count("--ignore 'state.json'") == 1
    assert run.version() == "1"


def test_a_loop_waits_while_the_old_process_serves_and_a_call_skips_the_wait(project):
    project.server(scribble="state.json")
    run = project.run("-w", ".", "--backoff", "1h", "--backoff-max", "1h")
    run.expect_stderr("changed, ready")  # "again" only if the first had answered by then
    for _ in range(20):
        run.request("ping")
    assert len(project.starts()) == 2
    project.server(version="2")
    assert run.version() == "2"


def test_a_file_that_every_call_writes_is_named(project):
    run = project.run("-w", ".")
    for _ in range(7):
        run.call("write", path="history.json")
    assert run.stderr.count("--ignore 'history.json'") == 1


@needs_events
def test_stale_typescript_is_named_by_the_log_doctor_and_adopt(project):
    project.write("tsconfig.json", '{"compilerOptions": {"rootDir": "src", "outDir": "dist"}}')
    os.utime(project.write("dist/index.js", ""), (1, 1))
    project.write("src/index.ts", "")
    project.write("bin/node", f"#!/bin/sh\nexec {PYTHON} app.py\n", 0o755)
    project.env["PATH"] = f"{project / 'bin'}:{project.env['PATH']}"
    entry = {"command": "node", "args": ["dist/index.js"]}
    config = project.write(".mcp.json", json.dumps({"mcpServers": {"a": entry}}))
    log = project.session("--quiet", command=["node", "dist/index.js"])
    adopted = project.cli("adopt", "--yes", config)
    for said in log, project.cli("doctor", "-c", config).stdout, adopted.stderr:
        assert "dist/index.js is older than src/index.ts" in said
        assert "--watch src --build 'npx tsc -p .'" in said
