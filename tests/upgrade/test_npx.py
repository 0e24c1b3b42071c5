"""Somebody who never installs mcpvisor, and runs it through npx."""

import re
import shlex
import shutil

from installed import shell_out
from project import MCPVISOR
from user import snapshot

VERBS = re.findall(r"^  ([a-z]+)  ", shell_out(MCPVISOR, "--help"), re.MULTILINE)
PROGRAM = r"(?:npx (?:-\S+ )*)?(?:'[^'\n]*/mcpvisor'|[^\s`'\"(]*mcpvisor)"
# In a sentence only a known verb makes a command, but in an indented table any word does.
COMMAND = re.compile(
    rf"{PROGRAM} (?:{'|'.join(VERBS)})\b(?: --[a-z-]+)*|(?<=\n  ){PROGRAM} [a-z]+(?=  )"
)


def expect_advice_to_run(user, output):
    """Each command that is named outside the diff, as typed into a shell afterwards."""
    prose = [line for line in output.splitlines() if not line.startswith(("+", "-", "@@"))]
    commands = COMMAND.findall("\n".join(prose))
    for command in commands:
        # Some would undo what the test goes on to look at.
        is_harmless = shlex.split(command)[-1] in ("status", "usage")
        user.run("sh", "-c", command if is_harmless else f"{command} --help")
    return commands


def test_adopt_and_uninstall(user, tarballs):
    npx = ["npx", "--yes", *(f"--package={file}" for file in tarballs), "mcpvisor"]
    before = snapshot(user.home)
    output = user.run(*npx, "adopt", "--all", "--lazy", "--yes", cwd=user.notes.parent)

    assert list(user.npm_cache.glob("_npx/*/node_modules/mcpvisor"))
    shutil.rmtree(user.npm_cache)
    for name in *user.own, "notes":
        assert user.entry(name)[0] == str(user.copy) and "--lazy" in user.entry(name)
    user.use()
    assert expect_advice_to_run(user, output), "adopt doesn't say what to run next"

    output = user.run(*npx, "uninstall", "--yes")
    user.expect_home(before)
    shutil.rmtree(user.npm_cache)
    expect_advice_to_run(user, output)
    user.use()
