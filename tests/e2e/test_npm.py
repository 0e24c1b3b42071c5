"""npm makes way for the server. These run the npm on PATH."""

import json
import os
import shutil
import socket
import subprocess
import tarfile

import pytest

from limits import needs_linux
from processes import Process
from project import MCPVISOR, PYTHON
from surroundings import ARGUMENTS, TOOL, is_npm_resident, seen_by, seen_directly, supervised

pytestmark = pytest.mark.skipif(not shutil.which("npx"), reason="npm is not installed")


@pytest.fixture(autouse=True)
def offline(project):
    project.env.update(npm_config_offline="true", npm_config_update_notifier="false")
    project.write("package.json", "{}")
    project.server("node_modules/.bin/demo", prelude=TOOL)


@pytest.mark.parametrize("launcher", [["npx", "demo"], ["npm", "exec", "--", "demo"]])
def test_the_server_gets_what_npm_would_have_given_it(project, launcher):
    command = [*launcher, *ARGUMENTS]
    expected = seen_directly(project, command)
    run = supervised(project, command)
    assert seen_by(run) == expected and expected["argv"] == ARGUMENTS
    assert not is_npm_resident(project)
    server = Process.of(run.pid())
    assert server.parent.command.startswith("mcpvisor-keeper")
    assert f"pid {server.pid}" in run.stderr
    assert "status 7" in run.failed_call("exit", status=7)
    assert run.version() == "1"


def test_a_cold_install_whose_script_calls_npx(project):
    log = project.root / "installed"
    manifest = {
        "name": "cold",
        "version": "1.0.0",
        "bin": {"cold": "server.py"},
        "scripts": {
            "postinstall": "env -u npm_config_package npx -c "
            f"'echo $npm_lifecycle_event:$npm_config_script_shell >{log}'"
        },
    }
    project.write("../package/package.json", json.dumps(manifest))
    project.server("../package/server.py")
    with tarfile.open(project.root / "cold.tgz", "w:gz") as archive:
        archive.add(project.root / "package", "package")
    run = project.run(command=["npx", "-y", "--package", project.root / "cold.tgz", "cold"])
    assert run.version() == "1" and not is_npm_resident(project)
    assert log.read_text() == "npx:\n"


@pytest.mark.parametrize("place", ["variable", "project", "user"])
def test_the_users_own_script_shell_is_used(project, place):
    log = project.root / "shell-log"
    shell = project.write("../shell", f'#!/bin/sh\necho "$2" >>{log}\nexec sh "$@"\n', 0o755)
    if place == "variable":
        project.env["npm_config_script_shell"] = str(shell)
    else:
        folder = project.home if place == "user" else project.folder
        project.write(folder / ".npmrc", f"# mine\r\nscript-shell = {shell}\r\n")
    expected = seen_directly(project, ["npx", "demo"])
    assert seen_by(supervised(project, ["npx", "demo"])) == expected
    first, second = log.read_text().splitlines()
    assert first == second and not is_npm_resident(project)


@pytest.mark.parametrize("line", ["prefix=~/global", "globalconfig=${HOME}/global/etc/npmrc"])
def test_so_is_one_in_a_file_that_another_names(project, line):
    shell = project.write("../shell", '#!/bin/sh\nJAILED=1 exec sh "$@"\n', 0o755)
    project.write(project.home / ".npmrc", line)
    project.write(project.home / "global/lib/empty", "")
    project.write(project.home / "global/etc/npmrc", "fund=false")
    run = supervised(project, ["npx", "demo"])
    assert not is_npm_resident(project) and run.finish() == 0
    project.write(project.home / "global/etc/npmrc", f"script-shell={shell}")
    assert seen_by(supervised(project, ["npx", "demo"])) == seen_directly(project, ["npx", "demo"])


def test_a_package_script_is_handed_over_after_its_prelude(project):
    scripts = {"prestart": "touch ready", "start": f"test -e ready && {PYTHON} app.py"}
    project.write("package.json", json.dumps({"scripts": scripts}))
    run = project.run(command=["npm", "start"])
    assert run.version() == "1" and not is_npm_resident(project)


@pytest.mark.parametrize("why", ["asked", "wrapper", "poststart", "unclear shell"])
def test_npm_is_left_be(project, why):
    scripts = {"start": "demo", "poststart": "true"}
    project.write("package.json", json.dumps({"scripts": scripts}))
    if why == "unclear shell":
        project.write(".npmrc", "script-shell=${SH}")
    command = {"wrapper": ["nice", "npx", "demo"], "poststart": ["npm", "start"]}
    flags = ["--keep-launcher"] * (why == "asked")
    run = project.run(*flags, command=command.get(why, ["npx", "demo"]), env={"SH": "sh"})
    assert run.version() == "1" and is_npm_resident(project)


@needs_linux
@pytest.mark.parametrize("name", ["npx", "node"])
def test_a_shim_still_confines_the_server(project, name):
    script = f'#!/bin/sh\nexec setpriv --no-new-privs nice {shutil.which(name)} "$@"\n'
    shim = project.write(f"../shims/{name}", script, 0o755)
    project.env["PATH"] = f"{shim.parent}:{project.env['PATH']}"
    expected = seen_directly(project, ["npx", "demo"])
    assert "NoNewPrivs:\t1" in expected["status"]
    assert seen_by(supervised(project, ["npx", "demo"])) == expected


@needs_linux
def test_what_npm_does_to_itself_holds_for_the_server(project):
    hook = project.write("../hook.js", "process.umask(0o077)")
    project.env["NODE_OPTIONS"] = f"--require {hook}"
    expected = seen_directly(project, ["npx", "demo"])
    assert "Umask:\t0077" in expected["status"]
    assert seen_by(supervised(project, ["npx", "demo"])) == expected


def test_so_does_its_priority(project):
    hook = project.write("../hook.js", "require('os').setPriority(19)")
    run = project.run(command=["npx", "demo"], env={"NODE_OPTIONS": f"--require {hook}"})
    assert os.getpriority(os.PRIO_PROCESS, run.pid()) == 19


def test_a_call_of_the_shell_in_another_form_is_passed_on(project):
    hook = """const child = require("child_process"), {spawn} = child;
        child.spawn = (shell, [flag, line], options) => spawn(shell, [flag, "--", line], options)"""
    project.env["NODE_OPTIONS"] = f"--require {project.write('../hook.js', hook)}"
    expected = seen_directly(project, ["npx", "demo"])
    assert seen_by(supervised(project, ["npx", "demo"])) == expected
    assert is_npm_resident(project)


def test_what_npm_fails_at_is_told(project):
    run = project.start(command=["npx", "--no", "--", "no-such-package"])
    assert "npm" in run.answer(run.begin_greeting())["error"]["message"]


def test_a_keeper_follows_the_plan_of_an_earlier_release(project):
    """On macOS a supervisor's keepers are whichever binary is in its place by then."""
    shell = project.write("../shell", '#!/bin/sh\ntouch used\nexec sh "$@"\n', 0o755)
    project.write("node_modules/.bin/demo", "#!/bin/sh\necho $PPID\n", 0o755)
    plan = {"MCPVISOR_HAND_OVER": json.dumps({"event": "npx", "shell": str(shell)})}
    ours, lifeline = socket.socketpair()
    brief = [str(lifeline.fileno()), str(project.root / "record"), "tree/0", shutil.which("npx")]
    with ours, lifeline:
        keeper = subprocess.run(
            ["mcpvisor-keeper", *brief, "npx", "demo"],
            executable=MCPVISOR,
            cwd=project.folder,
            env=project.environment(plan),
            input=b"",
            capture_output=True,
            pass_fds=[lifeline.fileno()],
            start_new_session=True,
            timeout=60,
            check=True,
        )
    assert keeper.stdout and (project / "used").exists()


def test_a_server_is_launched_again_after_the_binary_is_replaced(project):
    program = shutil.copy(MCPVISOR, project.root / "mcpvisor")
    run = project.launch(program, "run", "--", "npx", "demo")
    run.greet()
    os.replace(shutil.copy(MCPVISOR, project.root / "newer"), program)
    assert "status 7" in run.failed_call("exit", status=7)
    assert run.version() == "1"
