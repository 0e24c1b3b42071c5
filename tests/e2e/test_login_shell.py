"""A program that only the login shell finds, as in an editor that the desktop has started."""

import json
import shutil

import pytest

from project import PYTHON

SHELLS = {
    "bash": ".profile",
    "dash": ".profile",
    "zsh": ".zshrc",
    "fish": ".config/fish/config.fish",
}


@pytest.fixture
def folder(project):
    """Has `notes`, and the interpreter that it asks for."""
    source = project.source().replace(f"#!{PYTHON}", "#!/usr/bin/env its-python", 1)
    folder = project.write(project.home / ".versions/22/bin/notes", source, 0o755).parent
    (folder / "its-python").symlink_to(PYTHON)
    project.env.update(PATH="/usr/bin:/bin", SHELL="/bin/sh")
    return folder


def log_in_with(project, folder, before="", file=".profile"):
    line = f'echo asked >>{project.root}/asked\n{before}\nexport PATH="{folder}:$PATH"\n'
    project.write(project.home / file, line)


def times_asked(project):
    return len(project.read("../asked").split()) if (project.root / "asked").exists() else 0


@pytest.mark.parametrize("shell", SHELLS)
def test_it_is_found_and_gets_that_path(project, folder, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    log_in_with(project, folder, "printf 'Welcome, PATH=/nowhere'", SHELLS[shell])
    run = project.run(command=["notes"], env={"SHELL": shutil.which(shell)})
    assert run.call("context")["env"]["PATH"].startswith(f"{folder}:")
    assert "gets the login shell's PATH, as its own has no notes" in run.stderr
    assert run.failed_call("exit") and run.version() == "1" and times_asked(project) == 1


def test_so_is_the_interpreter_of_a_program_with_a_full_path(project, folder):
    log_in_with(project, folder)
    assert "has no its-python" in project.run(command=[folder / "notes"]).stderr


def test_the_shell_is_not_asked_for_what_is_found(project, folder):
    log_in_with(project, folder)
    assert project.run().call("context")["env"]["PATH"] == "/usr/bin:/bin"
    assert not times_asked(project)


def test_a_prompt_takes_nothing_of_the_clients(project, folder):
    log_in_with(project, folder, "read -r answer; read -r answer </dev/tty")
    assert project.run(command=["notes"]).version() == "1"


def test_a_shell_that_hangs_is_ended(project, folder):
    log_in_with(project, folder, "sleep 100")
    run = project.start(command=["notes"])
    run.close_input()
    assert run.wait() == 127 and "command not found in PATH=/usr/bin:/bin" in run.stderr
    project.expect_nothing_left()


def test_the_daemon_finds_it_too_and_windows_share_it(project, folder):
    log_in_with(project, folder)
    one, other = (project.run("--linger", "0s", verb="connect", command=["notes"]) for _ in "12")
    assert one.pid() == other.pid() and "unshared" not in one.stderr
    project.cli("shutdown")


def test_doctor_agrees_for_what_mcpvisor_launches(project, folder):
    log_in_with(project, folder)
    project.write("servers.json", json.dumps({"mcpServers": {"notes": {"command": "notes"}}}))
    report = json.loads(project.cli("doctor", "-c", "servers.json", "--probe", "--json").stdout)
    assert not [one for one in report["findings"] if one["weight"] == "problem"]
