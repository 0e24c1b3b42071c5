"""A server sees the same with mcpvisor as without, behind each release of npm: `./dev npm`."""

import json
import os
import tarfile

import pytest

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
