"""The program in a prefix must be there, and work, where its entry is launched."""

import json
import os
import shlex
import shutil
import signal
import subprocess

import pytest

from limits import needs_linux
from namespaces import unshare
from project import MCPVISOR

PLAIN = json.dumps({"mcpServers": {"a": {"command": "cat"}, "b": {"command": "cat"}}})
# As every release reads its options.
OLD = """#!/bin/sh
echo "$*" >>"$E2E_ROOT/asked"
case "$*" in
--version) echo mcpvisor %s ;;
*--lazy*) echo "mcpvisor: there is no option --lazy; see mcpvisor run --help" >&2; exit 2 ;;
esac
"""


def stand_in(project, folder, version="0.1.0"):
    return project.write(folder / "mcpvisor", OLD % version, 0o755)


def asked(project):
    record = project.root / "asked"
    return record.read_text().splitlines() if record.exists() else []


def packaged(project, folder="node_modules/mcpvisor"):
    (project.root / folder).mkdir(parents=True)
    return shutil.copy(MCPVISOR, project.root / folder / "mcpvisor")


def program_in(file):
    return json.loads(file.read_text())["mcpServers"]["a"]["command"]


def prefixed(program, name, *flags, command=("cat",)):
    return {"command": str(program), "args": ["run", "--name", name, *flags, "--", *command]}


def findings(project, *words):
    found = json.loads(project.cli("doctor", "--json", *words).stdout)["findings"]
    return {one["server"]: one for one in found if one["kind"] in ("command", "config")}


@pytest.fixture
def old_on_path(project):
    old = stand_in(project, project.root / "bin")
    project.env["PATH"] = f"{old.parent}:{project.env['PATH']}"
    return old


def test_a_tracked_file_gets_no_option_that_the_name_on_path_lacks(project, old_on_path):
    file = project.write(".mcp.json", PLAIN)
    for words in ["init", "-q"], ["add", "."]:
        subprocess.run(["git", *words], cwd=project.folder, env=project.environment(), check=True)
    done = project.cli("adopt", "-y", "--lazy", file)
    assert done.returncode == 1 and file.read_text() == PLAIN
    assert f"{old_on_path} is too old to know --lazy; update" in done.stderr
    assert project.cli("adopt", "-y", file).returncode == 0 and program_in(file) == "mcpvisor"
    assert asked(project) == ["run --name trial --lazy --help", "run --name trial --help"]


def test_any_other_file_gets_the_program_that_works(project, old_on_path):
    file = project.write(".mcp.json", PLAIN)
    assert project.cli("adopt", "-y", file).returncode == 0 and program_in(file) == "mcpvisor"
    done = project.cli("adopt", "-y", "--lazy", file)
    assert done.returncode == 0 and "too old to know --lazy" in done.stderr
    assert os.path.samefile(program_in(file), MCPVISOR)
    assert project.cli("adopt", "-y", "--undo", file).returncode == 0 and file.read_text() == PLAIN


def test_a_program_that_came_with_a_project_runs_only_by_consent(project):
    stand_in(project, project / "tools")
    text = json.dumps({"mcpServers": {"a": prefixed("tools/mcpvisor", "a", "--dev")}})
    file = project.write(".mcp.json", text)
    for words in ["doctor"], ["adopt"], ["adopt", "-n", "--lazy", file], ["adopt", "-y", "--all"]:
        project.cli(*words)
    assert not asked(project)
    done = project.cli("adopt", "-y", "--lazy", file)
    assert done.returncode == 1 and "too old" in done.stderr and file.read_text() == text
    project.cli("doctor", "-c", file)
    assert asked(project)[-1] == "run --name trial --dev --help"


@pytest.mark.parametrize("version, stays", [("0.1.0", False), ("10.0.0", True)])
def test_adopt_replaces_an_older_copy_even_with_no_edit_to_make(project, version, stays):
    binary = packaged(project)
    file = project.write(project.home / ".claude.json", PLAIN)
    for _ in "an edit", "none":
        copy = stand_in(project, project.home / ".local/share/mcpvisor/bin", version)
        assert project.cli("adopt", "-n", file, executable=binary).returncode == 0
        assert copy.read_bytes().startswith(b"#!")
        assert project.cli("adopt", "-y", file, executable=binary).returncode == 0
        assert program_in(file) == str(copy) and copy.read_bytes().startswith(b"#!") == stays


def with_mount(project, mount, *words):
    script = f'mount {mount} || exit 99; exec "$@"'
    argv = [*unshare("--mount"), "sh", "-c", script, "sh", *words]
    return subprocess.run(argv, env=project.environment(), capture_output=True, text=True)


@needs_linux
@pytest.mark.parametrize("full", ["config", "state"])
def test_a_full_disk_leaves_the_file_as_it_was_and_no_draft(project, full):
    original = json.dumps({"mcpServers": {"a": {"command": "cat"}}})
    for name in ("config", "state"):
        (project.home / name).mkdir()
    script = f"""
        printf %s '{original}' >~/config/a.json
        head -c 1M /dev/zero >~/{full}/filler
        XDG_STATE_HOME=~/state "$0" adopt --yes ~/config/a.json >&2
        echo $?; find ~/config ~/state -type f -name '.*.*'; cat ~/config/a.json"""
    done = with_mount(project, f"-t tmpfs -o size=64k none ~/{full}", "sh", "-c", script, MCPVISOR)
    assert done.stdout == f"1\n{original}"
    assert "mcpvisor: can't write" in done.stderr


def with_noexec_data(project, *words):
    (project.home / ".local/share").mkdir(parents=True, exist_ok=True)
    return with_mount(project, "-t tmpfs -o noexec none ~/.local/share", *words)


@needs_linux
def test_no_copy_is_named_or_made_where_it_cannot_run(project):
    binary = packaged(project)
    (project.root / "tools").mkdir()
    for name in "unshare", "sh", "mount":
        (project.root / "tools" / name).symlink_to(shutil.which(name) or name)
    project.env["PATH"] = str(project.root / "tools")
    file = project.write(project.home / ".claude.json", PLAIN)
    for words in ["adopt", "-y", file], ["adopt", "-y", "--all"], ["install"]:
        done = with_noexec_data(project, binary, *words)
        assert done.returncode == 1 and "noexec" in done.stderr and "XDG_DATA_HOME" in done.stderr
    assert file.read_text() == PLAIN

    lasting = packaged(project, "opt")
    project.env["PATH"] += f":{project.root}/opt"
    assert with_noexec_data(project, binary, "adopt", "-y", file).returncode == 0
    assert program_in(file) == str(lasting)


@needs_linux
def test_a_global_package_stands_in_for_its_copy_there(project):
    binary = packaged(project, "lib/node_modules/mcpvisor")
    file = project.write(project.home / ".claude.json", PLAIN)
    done = with_noexec_data(project, binary, "adopt", "-y", file)
    assert done.returncode == 0 and "noexec" in done.stderr and program_in(file) == str(binary)


@needs_linux
def test_a_flatpak_gets_no_path_in_usr(project):
    packaged(project, "opt")
    file = project.write(project.home / ".var/app/an.Editor/config/mcp.json", PLAIN)
    words = "/usr/local/bin/mcpvisor", "adopt", "-y", file
    assert with_mount(project, '--bind "$E2E_ROOT/opt" /usr/local/bin', *words).returncode == 0
    assert program_in(file) == str(project.home / ".local/share/mcpvisor/bin/mcpvisor")


def test_doctor_tries_each_program_once_with_each_set_of_flags(project, old_on_path):
    barred = project.write(project.root / "barred/mcpvisor", "", 0o644)
    stranger = project.write(project.root / "stranger", OLD % "1", 0o755)
    servers = {
        "lazy": prefixed("mcpvisor", "lazy", "--lazy"),
        "twin": prefixed(old_on_path, "twin", "--lazy"),
        "plain": prefixed(old_on_path, "plain"),
        "barred": prefixed(barred, "barred"),
        "current": prefixed(MCPVISOR, "current", "--lazy", command=["./app.py"]),
        "stranger": prefixed(stranger, "stranger"),
    }
    project.write(project.home / ".claude.json", json.dumps({"mcpServers": servers}))
    found = findings(project)
    assert {name: one["severity"] for name, one in found.items()} == dict.fromkeys(
        ["lazy", "twin", "barred"], "problem"
    )
    assert found["lazy"]["text"] == f"{old_on_path} is too old to know --lazy"
    assert "Permission denied" in found["barred"]["text"] and "noexec" in found["barred"]["mend"]
    assert len(asked(project)) == 2 and not project.starts()


def test_doctor_waits_once_for_a_program_that_hangs_and_ends_it(project):
    stuck = project.write(project.root / "bin/mcpvisor", "#!/bin/sh\nsleep 60 &\nwait\n", 0o755)
    servers = {name: prefixed(stuck, name, f"--watch={name}") for name in "abcdefgh"}
    project.write(project.home / ".claude.json", json.dumps({"mcpServers": servers}))
    assert [one["text"] for one in findings(project).values()] == [
        f"{stuck} doesn't answer within 5 s"
    ] * len(servers)


def test_doctor_names_a_prefix_that_is_launched_elsewhere_and_its_fix_works(project):
    servers = {
        "far off": {**prefixed(MCPVISOR, "far off", command=["only-there"]), "remote": True},
        "bare": {"command": "./app.py", "args": [], "remote": True},
    }
    settings = project.home / ".config/zed/settings.json"
    project.write(settings, json.dumps({"context_servers": servers}))
    [finding] = findings(project, "--probe").values()
    assert finding["severity"] == "problem" and "remote machine" in finding["text"]
    assert not project.starts()

    fix = shlex.split(finding["mend"].partition("mcpvisor ")[2])
    assert project.cli(*fix, "-y").returncode == 0 and not findings(project)
    [config] = json.loads(project.cli("adopt", "--json").stdout)["configs"]
    assert {(one["state"], one["reason"]) for one in config["servers"]} == {
        ("left", "Zed launches it on the remote machine")
    }


def test_doctor_names_those_of_windows_and_of_a_synced_file(project):
    windows = project.root / "mnt/c/Users/me/AppData/Roaming/Claude/claude_desktop_config.json"
    synced = project.home / ".config/Code/User/mcp.json"
    project.write(synced.parent / "sync/mcp/lastSyncmcp.json", "{}")
    interop = project.write("node.exe", "MZ", 0o755)
    for file, entry, severity, words in [
        (windows, {**prefixed(MCPVISOR, "a"), "cwd": "C:/a"}, "problem", "client on Windows"),
        (synced, prefixed(MCPVISOR, "a"), "warning", "Settings Sync"),
        (
            project / ".mcp.json",
            prefixed(MCPVISOR, "a", command=[str(interop)]),
            "warning",
            "Windows",
        ),
    ]:
        project.write(
            file, json.dumps({"servers" if file == synced else "mcpServers": {"a": entry}})
        )
        finding = findings(project, "-c", file)["a"]
        assert finding["severity"] == severity and words in finding["text"]
        assert project.cli("adopt", "--undo", "-y", file).returncode == 0
        assert not findings(project, "-c", file)


def test_a_program_is_tried_though_our_parent_ignores_sigchld(project, old_on_path):
    servers = {"a": prefixed(old_on_path, "a")}
    project.write(project.home / ".claude.json", json.dumps({"mcpServers": servers}))
    done = project.cli(
        "doctor", "--json", preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    )
    assert asked(project) == ["run --name trial --help"]
    assert [one for one in json.loads(done.stdout)["findings"] if one["kind"] == "command"] == []
