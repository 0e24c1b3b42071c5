"""An update of the package reaches the copy that configs name."""

import subprocess

import pytest

from adopting import COPY, launch_entry, npm_binary, succeed, write_config
from limits import needs_linux
from project import MCPVISOR

OTHER_RELEASE = "#!/bin/sh\necho mcpvisor %s\n"


@pytest.mark.parametrize(
    "words, version, is_renewed",
    [
        (["status"], "0.1.0", True),
        (["--version"], "0.1.0", True),
        (["status"], "10.0.0", False),
        (["adopt", "--dry-run"], "0.1.0", False),
    ],
)
def test_any_command_of_a_newer_release_renews_it(project, words, version, is_renewed):
    copy = project.write(project.home / COPY, OTHER_RELEASE % version, 0o755)
    done = project.cli(*words)
    assert done.returncode == 0 and (f"updated {copy}" in done.stderr) == is_renewed
    assert copy.read_bytes().startswith(b"#!") != is_renewed
    assert project.cli(*words).stderr == ""


@needs_linux
def test_the_next_launch_runs_what_npm_has_installed_since(project):
    file = write_config(project, project.home / ".cursor/mcp.json", "notes")
    succeed(project, "adopt", "--all", "--yes", executable=npm_binary(project))
    copy = project.home / COPY

    def inode_that_runs():
        client = launch_entry(project, file, "notes")
        return subprocess.check_output(["stat", "-Lc%i", f"/proc/{client.process.pid}/exe"])

    first = inode_that_runs()
    with npm_binary(project).open("ab") as update:
        update.write(b"another build")
    assert inode_that_runs() != first and copy.read_bytes().endswith(b"another build")


def test_an_update_that_is_broken_or_gone_leaves_the_copy_at_work(project):
    file = write_config(project, project.home / ".cursor/mcp.json", "notes")
    binary = npm_binary(project)
    succeed(project, "adopt", "--all", "--yes", executable=binary)
    binary.write_text(f'#!/bin/sh\necho tried >>"$0.log"; {project.home / COPY} --version; exit 1')
    for _ in range(2):
        assert launch_entry(project, file, "notes").version()
    assert binary.with_suffix(".log").read_text() == "tried\n"
    binary.unlink()
    assert launch_entry(project, file, "notes").version()


def test_from_npx_it_names_a_command_that_lasts(project):
    write_config(project, project.home / ".cursor/mcp.json", "notes")
    binary = npm_binary(project, "_npx/1/node_modules/@mcpvisor/linux-x64/bin")
    shim = project.root / "_npx/1/node_modules/.bin/mcpvisor"
    project.write(shim, f'#!/bin/sh\nexec {MCPVISOR} "$@"\n', 0o755)
    env = {"PATH": f"{shim.parent}:/usr/bin:/bin"}
    said = succeed(project, "adopt", "--all", "--yes", executable=binary, env=env)
    assert f"{project.home / COPY} status" in said
