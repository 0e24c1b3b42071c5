"""`mcpvisor uninstall` takes away all that mcpvisor made, and nothing else."""

import shutil
import subprocess

import pytest

from adopting import (
    COPY,
    entry_in,
    launch_entry,
    npm_binary,
    snapshot,
    succeed,
    track,
    write_config,
    write_json,
)
from limits import needs_linux
from namespaces import unshare
from project import MCPVISOR, SERVER

STATE = ".local/state/mcpvisor"


@pytest.fixture
def files(project):
    return [
        write_config(project, project.home / ".cursor/mcp.json", "a"),
        write_config(project, project.home / "api/.mcp.json", "a"),
        track(project, write_config(project, project.home / "team/.mcp.json", "a")),
    ]


def adopt(project, files, *flags):
    binary = npm_binary(project)
    for file in files:
        succeed(project, "adopt", "-y", "--lazy", *flags, file, executable=binary)
    return binary


@pytest.mark.parametrize("lost", [None, "adopted", "backups"])
def test_the_home_folder_is_as_it_was(project, files, lost):
    """Earlier releases kept only backups, and a user may delete those."""
    (project.home / ".cache").mkdir(mode=0o755)
    before = snapshot(project.home)
    binary = adopt(project, files, "--share", "a", "--call-timeout", "2m")
    assert launch_entry(project, files[0], "a").finish() == 0
    if lost:
        shutil.rmtree(project.home / STATE / lost)
    asked = project.cli("uninstall", executable=binary)
    assert asked.returncode == 2 and "mcpvisor" in files[0].read_text()
    assert all(f"undo {file}" in asked.stdout for file in files) and "daemon" in asked.stdout
    assert asked.stdout.endswith("/backups\n" if lost != "backups" else "/adopted\n")

    said = succeed(project, "uninstall", "--yes", executable=binary)
    assert said.endswith("npm uninstall --global mcpvisor @mcpvisor/linux-x64\n")
    assert snapshot(project.home) == before and not [*project.runtime.iterdir()]
    project.expect_nothing_left()
    assert "nothing" in succeed(project, "uninstall")


def test_undo_all_reaches_every_adopted_file(project, files):
    originals = [file.read_text() for file in files]
    adopt(project, files)
    succeed(project, "adopt", "--undo", "--all", "--yes")
    assert [file.read_text() for file in files] == originals


@pytest.mark.parametrize("verb", ["run", "connect"])
def test_a_client_that_is_still_open_goes_on_and_stores_nothing(project, verb):
    client = project.run("--lazy", verb=verb)
    assert client.version()
    assert "servers still run under mcpvisor" in succeed(project, "uninstall", "--yes")
    assert client.version() and client.finish() == 0
    project.cli("shutdown")
    project.expect_nothing_left()
    assert not snapshot(project.home) and "can't write" not in client.stderr
    project.session()
    assert project.logs()


def test_it_removes_nothing_that_it_did_not_make(project, files):
    by_hand = {"command": MCPVISOR, "args": ["run", "--name", "mine", "--", *SERVER]}
    own = [
        write_json(project, project.home / ".config/mcpvisor/servers.json", {}),
        write_json(project, project.home / ".claude.json", {"mcpServers": {"mine": by_hand}}),
        project.write(project.home / STATE / "notes.txt", "mine"),
        project.write(project.home / ".local/share/mcpvisor/bin/tool", "mine"),
        project.write(project.home / ".local/share/mcpvisor/bin/mcpvisor.old", "mine"),
        project.write(project.home / STATE / "backups/my-copy.json", "mine"),
        project.write(project.home / STATE / "token.txt", "mine"),
        project.write(project.home / ".local/share/mcpvisor/hooks/claude-code.original", "mine"),
        project.write(project.runtime / "notes.txt", "mine"),
        project.write(project.root / "outside/a.log", "mine"),
        project.write(".roo/mcp.json", "{ broken"),
    ]
    contents = [file.read_text() for file in own]
    (project.home / STATE / "logs").symlink_to(project.root / "outside")
    draft = project.write(project.home / ".local/share/mcpvisor/hooks/claude-code.0a1b2c3d", "")
    adopt(project, files)
    project.session()
    said = succeed(project, "uninstall", "--yes")
    assert not draft.exists()
    assert [file.name for file in (project.root / "outside").iterdir()] == ["a.log"]
    assert [file.read_text() for file in own] == contents and not (project.home / COPY).exists()
    assert f"mine in {own[1]} still runs mcpvisor" in said and str(own[2]) in said


@pytest.mark.parametrize("trouble", ["broken", "read-only"])
def test_a_file_that_cannot_be_undone_keeps_its_backups_and_its_binary(project, files, trouble):
    before = snapshot(project.home)
    adopt(project, files)
    stuck, adopted, mode = files[1], files[1].read_text(), files[1].stat().st_mode
    stuck.write_text(adopted + "}") if trouble == "broken" else stuck.chmod(0o444)
    done = project.cli("uninstall", "--yes")
    assert done.returncode == 1 and str(stuck) in done.stderr
    assert "its backups are kept" in done.stdout and f"Kept {project.home / COPY}" in done.stdout
    [backup] = (project.home / STATE).rglob("*.bak")
    assert str(backup.parent).endswith(str(stuck)) and "mcpvisor" not in files[0].read_text()

    stuck.chmod(mode)
    stuck.write_text(adopted)
    assert launch_entry(project, stuck, "a").finish() == 0
    succeed(project, "uninstall", "--yes", executable=project.home / COPY)
    assert snapshot(project.home) == before


def test_it_names_a_file_that_is_gone_before_it_asks(project, files):
    adopt(project, files)
    files[1].unlink()
    assert f"{files[1]} was adopted, and is gone" in project.cli("uninstall").stdout


def test_it_finds_what_was_stored_with_and_without_xdg_variables(project, files):
    before = snapshot(project.home)
    adopt(project, files)
    env = {f"XDG_{kind}_HOME": project.home / kind for kind in ("STATE", "CACHE")}
    for variables in env, {}:
        project.session(env=variables)
    succeed(project, "uninstall", "--yes", env=env)
    assert snapshot(project.home) == before


def test_the_folders_that_it_caused_in_npms_cache_go(project, npx):
    npx.visit()
    users = npx.folders()
    npx.publish("2.0.0")
    assert npx.upgrade().finish() == 0
    assert npx.folders() != users
    succeed(project, "uninstall", "--yes")
    assert npx.folders() == users


@needs_linux
@pytest.mark.parametrize("call", ["rename", "unlink"])
def test_killed_at_any_point_it_leaves_every_server_able_to_start(project, files, call):
    if (
        not shutil.which("strace")
        or subprocess.run(["strace", "true"], capture_output=True).returncode
    ):
        pytest.skip("strace can't be used here")
    files, before = files[:2], snapshot(project.home)
    adopt(project, files)
    adopted = shutil.copytree(project.home, project.root / "adopted", copy_function=shutil.copy2)
    for count in range(1, 100):
        shutil.copytree(adopted, project.home, dirs_exist_ok=True)
        calls = f"?{call},?{call}at,?{call}at2".removesuffix(",?unlinkat2")
        kill = "-o", "/dev/null", "-e", f"inject={calls}:signal=KILL:when={count}"
        env = project.environment({"ASAN_OPTIONS": "detect_leaks=0"})  # not under ptrace
        argv = ["strace", *kill, MCPVISOR, "uninstall", "--yes"]
        status = subprocess.run(argv, env=env, cwd=project.folder, capture_output=True).returncode
        assert all(shutil.which(entry_in(file, "a")["command"]) for file in files)
        succeed(project, "uninstall", "--yes")
        assert {k: v for k, v in snapshot(project.home).items() if v[1]} == {
            k: v for k, v in before.items() if v[1]
        }
        if status == 0:
            break
    assert 3 < count < 99


@needs_linux
def test_a_file_that_is_mounted_by_itself_is_named_as_one(project, files):
    script = f"mount --bind {files[1]} {files[0]} && exec {MCPVISOR} adopt -y {files[0]}"
    argv = [*unshare("--mount"), "sh", "-c", script]
    done = subprocess.run(argv, env=project.environment(), capture_output=True, text=True)
    assert done.returncode == 1 and "mount its folder instead" in done.stderr
