"""`adopt --hook claude-code`, with the script run as Claude Code runs it."""

import json
import shlex
import socket
import subprocess

import pytest

from adopting import (
    COPY,
    ENTRY,
    HOOK,
    install_claude_plugin,
    npm_binary,
    snapshot,
    succeed,
    track,
    write_config,
    write_json,
)
from client import Client
from limits import needs_linux
from project import MCPVISOR, SERVER

PREFIX = "CLAUDE_CODE_SHELL_PREFIX"
ON = "adopt", "--yes", "--hook", "claude-code"
OFF = *ON, "--undo"
CHILD = {"CLAUDE_CODE_CHILD_SESSION": "1"}


@pytest.fixture
def settings(project):
    return project.home / ".claude/settings.json"


def launch(project, words=SERVER, env=None):
    """Claude Code gives a server a socket, and speaks at once."""
    ours, theirs = socket.socketpair()
    with theirs:
        program = project.launch(project.home / HOOK, shlex.join(words), env=env, stdin=theirs)
    program.popen.stdin = ours.makefile("wb", buffering=0)
    ours.close()
    Client.__init__(program, program.popen.stdin, program.popen.stdout)
    program.greet()
    return program


def names(project):
    rows = json.loads(project.cli("status", "--json").stdout)["servers"]
    return sorted(row["name"] for row in rows)


def findings_on_commands(project):
    """doctor also judges the machine's processes, which are other tests' too."""
    found = json.loads(project.cli("doctor", "--json").stdout)["findings"]
    return [finding for finding in found if finding["kind"] == "command"]


def options_of(program):
    words = program.process.command.split()
    return words[words.index("run") + 2 : words.index("--")]


def test_each_server_is_supervised_under_its_entrys_name(project):
    track(project, write_config(project, ".mcp.json", "tracked"))
    bundled = {**ENTRY, "args": ["app.py", "${CLAUDE_PLUGIN_ROOT}"]}
    plugin = install_claude_plugin(project, "pl", {"bundled": bundled})
    twins = {name: {**ENTRY, "args": ["app.py", "it's $A"], "env": {"WHO": name}} for name in "ab"}
    local = {str(project.folder): {"mcpServers": {"local": {**ENTRY, "args": ["app.py", "x"]}}}}
    assert "supervises tracked, bundled." in succeed(project, *ON, "--lazy")
    write_json(project, project.home / ".claude.json", {"mcpServers": twins, "projects": local})
    programs = [
        launch(project),
        launch(project, [*SERVER, str(plugin)], {"CLAUDE_PLUGIN_ROOT": plugin}),
        launch(project, [*SERVER, "it's $A"], {"WHO": "b", "API-KEY": "x"}),
        launch(project, [*SERVER, "x"]),
    ]
    assert names(project) == ["b", "bundled", "local", "tracked"]
    assert all(options_of(program) == ["--lazy"] for program in programs)
    assert programs[2].call("context")["argv"][-1] == "it's $A"
    assert programs[2].call("context")["env"]["API-KEY"] == "x"
    assert json.loads(succeed(project, "adopt", "--json"))["unsupervised"] == []


def test_an_adopted_entry_has_one_supervisor(project):
    succeed(project, *ON)
    launch(project, [MCPVISOR, "run", "--name", "own", "--", *SERVER])
    assert names(project) == ["own"]


def test_one_server_gets_options_of_its_own_or_is_left_alone(project):
    write_config(project, ".mcp.json", "notes")
    succeed(project, *ON, "--lazy", "--call-timeout", "2m")
    succeed(project, "adopt", "-y", "notes", "--no-lazy", "--", "--drop-env", "A")
    succeed(project, *ON, "--", "--linger=1s")
    assert options_of(launch(project)) == "--call-timeout 2m --drop-env A --linger 1s".split()
    assert "mcpvisor" not in project.read(".mcp.json")
    assert "told to leave it alone" in succeed(project, *OFF, "notes") + succeed(project, "adopt")
    bare = launch(project)
    assert bare.pid() == bare.process.pid


@needs_linux
@pytest.mark.parametrize("marks", [CHILD, {}], ids=["marked", "as by an old Claude Code"])
@pytest.mark.parametrize(
    "shell, line",
    [
        ("/bin/sh", "cat"),
        ("/bin/sh", r"""echo "$0" 'a\nb' "$PS1$CDPATH"; cat >&2; exit 2"""),
        ("/bin/bash", "[[ a ]] && echo $0 $- $SHLVL && env | grep a.b && pwd -P >| /dev/null"),
    ],
)
def test_all_else_runs_as_it_would_have(project, marks, shell, line):
    succeed(project, *ON, "--lazy")
    rc = project.write("rc", "echo read")
    env = {**marks, "SHELL": "/bin/bash", "SHLVL": "1", "CDPATH": "/c", "a.b": "1", "BASH_ENV": rc}
    env |= {"LC_ALL": "xx_YY.UTF-8", "PS1": "$ ", "SHELLOPTS": "pipefail"}

    def outcome(*argv):
        event = '{"hook_event_name": "PreToolUse", "tool_input": {"jsonrpc": "2.0"}}'
        done = subprocess.run(
            argv, env=project.environment(env), input=event, capture_output=True, text=True
        )
        return done.returncode, done.stdout, done.stderr

    assert outcome(project.home / HOOK, line) == outcome(shell, "-c", line)
    assert not project.logs()


@pytest.mark.parametrize("left", [None, "#!/bin/sh\necho exec nonsense; exit 2\n"])
def test_a_server_starts_when_mcpvisor_is_gone_or_broken(project, left):
    succeed(project, *ON, "--lazy", executable=npm_binary(project))
    (project.home / COPY).unlink()
    if left:
        project.write(project.home / COPY, left, 0o755)
    program = launch(project, env={"API-KEY": "x"})
    assert program.pid() == program.process.pid
    assert program.call("context")["env"]["API-KEY"] == "x"


@pytest.mark.parametrize(
    "text",
    [
        None,
        "",
        "{}",
        '{\n  "model": "a"\n}\n',
        '\ufeff{\r\n\t"env": {\r\n\t\t"A": "1"\r\n\t}\r\n}',
        '{ // mine\n  "env": { },\n}',
    ],
)
def test_an_undo_leaves_the_settings_as_they_were(project, settings, text):
    if text is not None:
        project.write(settings, "").write_bytes(text.encode())
    before = snapshot(project.home)
    succeed(project, *ON)
    assert str(project.home / HOOK) in settings.read_text()
    assert "already launches" in succeed(project, *ON)
    succeed(project, *OFF)
    assert (settings.read_bytes().decode() if settings.exists() else None) == text
    succeed(project, "uninstall", "--yes")
    assert snapshot(project.home) == before


@pytest.mark.parametrize("more", [{}, {"A": "1"}])
def test_an_undo_keeps_what_claude_code_has_written_since(project, settings, more):
    succeed(project, *ON)
    write_json(project, settings, {"model": "a", "env": {**more, PREFIX: str(project.home / HOOK)}})
    succeed(project, "adopt", "--undo", "--all", "--yes")
    assert json.loads(settings.read_text()) == {"model": "a", **({"env": more} if more else {})}


@pytest.mark.parametrize("where", ["home/.claude", "weather/.claude", None])
def test_it_refuses_to_displace_another_prefix(project, where):
    if where:
        write_json(project, project.root / where / "settings.json", {"env": {PREFIX: "/bin/log"}})
    before = snapshot(project.home)
    done = project.cli(*ON, env={PREFIX: None if where else "/bin/log"})
    assert done.returncode == 1 and (where or "your environment") in done.stderr
    assert snapshot(project.home) == before


@pytest.mark.parametrize("words", [OFF, ("uninstall", "--yes")])
def test_the_script_stays_while_a_process_may_run_it(project, settings, words):
    succeed(project, *ON)
    script = project.home / HOOK
    user = project.launch("cat", env={PREFIX: script})
    assert f"Kept {script}" in succeed(project, *words) and not settings.exists()
    program = launch(project)
    assert program.pid() == program.process.pid
    user.finish()
    succeed(project, *words)
    assert not script.parent.exists()


def test_each_of_two_profiles_has_a_hook_of_its_own(project, settings):
    before = snapshot(project.home)
    work = {"CLAUDE_CONFIG_DIR": project.home / ".claude-work"}
    succeed(project, *ON, "--lazy")
    assert "no options" in succeed(project, *ON, env=work)
    succeed(project, *OFF)
    prefix = json.loads((project.home / ".claude-work/settings.json").read_text())["env"][PREFIX]
    assert not settings.exists() and subprocess.run([prefix, "true"], input=b"").returncode == 0
    succeed(project, "uninstall", "--yes")
    assert snapshot(project.home) == before


@pytest.mark.parametrize("lost, clue", [(HOOK, "block nothing"), (COPY, "supervises nothing")])
def test_doctor_finds_a_hook_that_has_lost_a_part_and_its_fix_works(project, lost, clue):
    binary = npm_binary(project)
    succeed(project, *ON, executable=binary)
    (project.home / lost).unlink()
    [finding] = findings_on_commands(project)
    assert clue in finding["text"] and finding["mend"].endswith("adopt --hook claude-code")
    assert "will launch" in succeed(project, *ON, executable=binary)
    assert findings_on_commands(project) == []


def test_settings_that_cannot_be_undone_keep_the_script_and_the_copy(project, settings):
    succeed(project, *ON, executable=npm_binary(project))
    settings.chmod(0o444)
    assert project.cli("uninstall", "--yes").returncode == 1
    assert options_of(launch(project)) == []
