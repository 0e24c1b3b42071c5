"""A server sees the same with mcpvisor as without, behind each release of npm: `./dev npm`."""

import json
import os
import subprocess
import tarfile

import pytest

from launchers import BROKEN, Npx
from project import REPOSITORY, Project
from surroundings import ARGUMENTS, TOOL, is_npm_resident, seen_by, seen_directly, supervised

INSTALLED = REPOSITORY / "build/npms"
RELEASES = dict(map(str.split, (REPOSITORY / "tests/npm/releases").read_text().splitlines()))
COMMANDS = {"npx": ["npx", "demo"], "start": ["npm", "--silent", "start", "--"]}
STRANGER = 61001


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def hands_over(release):
    return tuple(map(int, release.split("."))) >= (9, 1)


@pytest.fixture
def project(release):
    """With that npm first on PATH, and a Node of its time."""
    scratch = Project()
    programs = scratch.root / "bin"
    programs.mkdir()
    for name in "npm", "npx":
        (programs / name).symlink_to(INSTALLED / release / f"package/bin/{name}-cli.js")
    (programs / "node").symlink_to(INSTALLED / f"node{RELEASES[release]}/bin/node")
    scratch.env["PATH"] = f"{programs}:/usr/bin:/bin"
    scratch.env.update(npm_config_offline="true", npm_config_update_notifier="false")
    scratch.write("package.json", json.dumps({"scripts": {"prestart": "true", "start": "demo"}}))
    scratch.server("node_modules/.bin/demo", prelude=TOOL)
    yield scratch
    scratch.close()


@pytest.fixture(params=COMMANDS)
def command(request):
    return COMMANDS[request.param]


def compare(project, command):
    """Returns what the server saw, and leaves it running."""
    expected = seen_directly(project, command)
    run = supervised(project, command)
    assert seen_by(run) == expected
    return run, expected


def test_the_server_is_as_it_would_be_without_us(project, command, hands_over):
    run, seen = compare(project, [*command, *ARGUMENTS])
    assert len(seen["argv"]) > 1 and seen["limits"]["RLIMIT_NOFILE"][0] > 256
    assert is_npm_resident(project) != hands_over
    assert run.failed_call("exit") and seen_by(run) == seen
    assert run.finish() == 0 and not project.processes()


@pytest.mark.parametrize("name", ["npm", "node"])
def test_behind_a_shim(project, command, name):
    name = command[0] if name == "npm" else name
    confine = "unshare --user --map-current-user --uts setpriv --no-new-privs"
    script = f'#!/bin/sh\nexec {confine} {project.root}/bin/{name} "$@"\n'
    shim = project.write(f"../shims/{name}", script, 0o755)
    project.env["PATH"] = f"{shim.parent}:{project.env['PATH']}"
    _, seen = compare(project, command)
    assert seen["namespaces"] == {"user", "uts"} and "NoNewPrivs:\t1" in seen["status"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be dropped")
def test_as_root_in_another_users_folder(project, command, release):
    project.journal_path.touch()
    for path in project.root, *project.root.rglob("*"):
        if path != project.runtime:
            os.chown(path, STRANGER, STRANGER, follow_symlinks=False)
    _, seen = compare(project, command)
    drops_root = release.startswith(("7.", "8.", "9.0."))
    assert seen["user"] == [STRANGER * drops_root] * 2


def test_with_the_users_own_shell(project, command):
    shell = project.write("../shell", '#!/bin/sh\nOWN_SHELL=1 exec sh "$@"\n', 0o755)
    project.write(project.home / ".npmrc", f"script-shell={shell}\n")
    compare(project, command)


def test_a_cold_install_runs_its_script(project, release, hands_over):
    if release.startswith(("8.13.", "8.15.")):
        pytest.skip("this npx asks the registry even for a tarball")
    log = project.root / "installed"
    scripts = {"postinstall": f"echo $npm_lifecycle_event >{log}"}
    manifest = {"name": "cold", "version": "1.0.0", "bin": "server.py", "scripts": scripts}
    project.write("../package/package.json", json.dumps(manifest))
    project.server("../package/server.py")
    with tarfile.open(project.root / "cold.tgz", "w:gz") as archive:
        archive.add(project.root / "package", "package")
    project.env.update(npm_config_yes="true", npm_config_unsafe_perm="true")
    project.env["npm_config_dangerously_allow_all_scripts"] = "true"  # from npm 12
    run = project.run(command=["npx", f"file:{project.root}/cold.tgz"])
    assert run.version() == "1" and log.read_text() == "postinstall\n"
    assert is_npm_resident(project) != hands_over


@pytest.fixture
def npx(project, hands_over):
    if not hands_over:
        pytest.skip("nothing is remembered of this npm")
    del project.env["npm_config_offline"]
    manifest = {"name": "@me/app", "version": "2.0.0", "bin": "./a.js", "config": {"a": {"b": 1}}}
    project.write("../app/package.json", json.dumps({**manifest, "engines": {"node": ">=14"}}))
    project.write(project.home / ".npmrc", "fund = false\r\ninit-author-name=Me\r\n")
    with Npx(project) as launcher:
        yield launcher


@pytest.mark.parametrize("words", [["-y", "notes@latest"], ["-p", "notes", "notes"]], ids=" ".join)
def test_a_remembered_launch_gives_the_server_what_npx_would(project, npx, words):
    assert project.run(command=["npx", *words]).finish() == 0
    command = ["npx", *words, *ARGUMENTS]
    for folder in project.folder, project.write("../app/src/empty", "").parent, project.home:
        expected = seen_directly(project, command, cwd=folder)
        before = npx.runs()
        run = supervised(project, command, cwd=folder)
        assert seen_by(run) == expected and npx.runs() == before
        assert run.finish() == 0


def test_an_upgrade_and_a_broken_release(npx):
    npx.visit()
    npx.publish("1.0.1")
    run = npx.upgrade()
    assert run.version() == "1.0.1" and len(npx.folders()) == 2
    npx.publish("1.0.2", **BROKEN)
    npx.restart()
    assert run.version() == "1.0.1" and "1.0.2 exited" in npx.release()["problem"]
    npx.registry.down = True
    npx.restart()
    assert run.version() == "1.0.1" and "503" in npx.release()["problem"]


def test_a_start_gets_past_an_upgrade_that_was_killed(project, npx, release):
    npx.registry.max_age = 0
    npx.publish("1.0.0")
    subprocess.run(npx.command(), env=project.env, input=b"", capture_output=True, timeout=60)
    # npm moves the old copy aside, to a name of its own making, and that is still taken.
    module = INSTALLED / release / "package/node_modules/@npmcli/arborist/lib/retire-path.js"
    ask = f"require('{module}')('{npx.folders()[0]}/node_modules/notes')"
    aside = subprocess.check_output(["node", "-p", ask], env=project.env, text=True).strip()
    project.write(f"{aside}/left", "")
    npx.publish("1.0.1")
    assert npx.visit() == "1.0.1"
    assert ("ENOTEMPTY" in npx.stderr) == release.startswith(("9.", "10."))
