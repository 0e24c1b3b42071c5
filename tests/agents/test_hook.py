"""`adopt --hook claude-code`, with the real Claude Code.

What the hook must leave unchanged is observed in three sessions: before the hook, with it, and
after the binary that its script names has been deleted.
"""

import json
import shutil
from pathlib import Path
from subprocess import DEVNULL

import pytest

import plugins
from agents import ClaudeCode
from model import Model
from plugins import PLUGIN, run, write_json
from processes import Process
from project import MCPVISOR, PYTHON
from session import Session
from waiting import until

PREFIX = "CLAUDE_CODE_SHELL_PREFIX"
HOOK = "--hook", "claude-code"
# Their values are new in each session.
PASSING = {
    f"CLAUDE_CODE_{name}"
    for name in "SESSION_ID MESSAGING_SOCKET MESSAGING_TOKEN CHILD_NOTES_DIR".split()
} | {"CLAUDE_CODE_LAUNCHED_BY_SESSION_IDS", "CLAUDE_PID", "CLAUDE_ENV_FILE"}
# A shell sets the last of these for each program that it starts.
EXPECTED_TO_DIFFER = {*PASSING, PREFIX, "MCPVISOR_TREE", "_"}


class Claude(ClaudeCode):
    """With no server yet, and with a copy of mcpvisor that a test may delete."""

    def __init__(self, project, model):
        super().__init__(project, model)
        self.settings = project.home / ".claude/settings.json"
        self.script = project.home / ".local/share/mcpvisor/hooks/claude-code"
        self.binary = project.root / "bin/mcpvisor"
        self.binary.unlink()
        shutil.copy(MCPVISOR, self.binary)

    def configure(self, entry):
        return None

    def mcpvisor(self, *words):
        return run(self.project, self.binary, *words)

    def hook(self, *flags):
        self.mcpvisor("adopt", "--yes", *HOOK, *flags)
        assert json.loads(self.settings.read_text())["env"][PREFIX] == str(self.script)
        assert str(self.binary) in self.script.read_text()

    def status(self):
        return json.loads(self.project.cli("status", "--json").stdout)["servers"]

    def entry(self, name, folder=None, *arguments, **habits):
        """Of a server whose file doesn't give its name away, though its `whoami` does."""
        file = (folder or self.project.root) / f"{name.encode().hex()}.py"
        self.project.server(file, version=name, unknown=["server/discover"], **habits)
        return {"command": PYTHON, "args": [str(file), *arguments]}

    def start(self, *allowed):
        """Tools are called by their whole names."""
        prompt, turns = self.model.new_conversation()
        _, env = self.command(prompt)
        flags = [f"--allowedTools={tool}" for tool in allowed]
        words = ["claude", "--permission-mode=default", *flags, "-p", prompt]
        program = self.project.launch(*words, env=env, stdin=DEVNULL, stdout=DEVNULL)
        return Session(self.model, turns, program, "")

    def each_way(self, observe):
        """Returns what is seen before the hook, with it, and once mcpvisor is gone."""
        seen = []
        for change in (lambda: None), self.hook, self.binary.unlink:
            change()
            seen.append(observe())
            self.project.expect_nothing_left()
        return seen


@pytest.fixture
def claude(project):
    project.env |= {"PWD": str(project.folder), "SHLVL": "1"}  # as in a terminal
    model = Model(ClaudeCode.api)
    yield Claude(project, model)
    model.close()


def await_servers(session, *servers):
    """Returns the servers' tools. Claude Code takes a turn without those that are slow."""

    def have_come():
        if all(f"mcp__{server}__whoami" in session.tools() for server in servers):
            return True
        session.call("Read", file_path="/nonexistent")

    until(have_come, f"the tools of {servers}")
    return {name: schema for name, schema in session.tools().items() if name.startswith("mcp__")}


def supervisor_of(pid, session):
    """Its command, if there is one. No second one, and no shell, may stand before a server."""
    between, process = [], Process.of(pid).parent
    while process != session.program.process:
        assert process.pid > 1, "it isn't Claude Code's"
        between.append(process.command)
        process = process.parent
    programs = [Path(command.split()[0]).name for command in between]
    assert programs in ([], ["mcpvisor-keeper", "mcpvisor"]), between
    return between[-1] if between else None


def lasting(claude, variables):
    """Less those that may differ. They also show that the command went through the script."""
    assert variables.get(PREFIX) == (str(claude.script) if claude.script.exists() else None)
    return {name: value for name, value in variables.items() if name not in EXPECTED_TO_DIFFER}


def git(project, *words):
    return run(project, "git", "-c", "user.name=Ann", "-c", "user.email=ann@example.org", *words)


def test_plugin_tracked_and_later_servers_sleep(claude, project):
    folder = plugins.folder_of_plugin(project)
    charts = claude.entry("charts", folder)
    charts["args"] = [charts["args"][0].replace(str(folder), "${CLAUDE_PLUGIN_ROOT}")]
    plugins.install_in_claude_code(project, {"charts": charts})
    write_json(project, ".mcp.json", {"mcpServers": {"tides": claude.entry("tides")}})
    git(project, "init", "--quiet")
    git(project, "add", ".")
    git(project, "commit", "--quiet", "--message", "Begin")
    servers = {"charts": f"plugin_{PLUGIN}_charts", "tides": "tides"}

    def start():
        session = claude.start(*(f"mcp__{server}" for server in servers.values()))
        return session, await_servers(session, *servers.values())

    session, unhooked = start()
    session.finish()
    claude.hook("--lazy")
    for name, scope in ("winds", "local"), ("stars", "user"):
        entry = claude.entry(name)
        run(project, "claude", "mcp", "add", "-s", scope, name, "--", PYTHON, *entry["args"])
        servers[name] = name
    assert json.loads(project.cli("adopt", "--json").stdout)["unsupervised"] == []

    session, tools = start()
    assert unhooked.items() < tools.items() and len(tools) == 2 * len(unhooked)
    for name, server in servers.items():
        assert session.value(f"mcp__{server}__whoami")["version"] == name
    session.finish()
    project.expect_nothing_left()

    starts = len(project.starts())
    session, stored = start()
    assert stored == tools
    asleep = dict.fromkeys(servers, True)
    for name, server in servers.items():
        assert {row["name"]: row["asleep"] for row in claude.status()} == asleep
        assert len(project.starts()) == starts
        woken = session.value(f"mcp__{server}__whoami")
        assert (woken["version"], woken["pid"]) == (name, project.starts()[starts]["pid"])
        asleep[name], starts = False, starts + 1
    session.finish()
    project.expect_nothing_left()
    assert git(project, "status", "--porcelain", "--ignored") == ""


def test_a_server_is_launched_as_written_and_ends_with_claude_code(claude, project):
    arguments = "two words", "it's", '"$HOME" `id` \\', "", "*", "a;b|c", "pwd -P >| x", "é\nè"
    entry = claude.entry("odd", None, *arguments, ignore_eof=True, clean_up=0.03)
    entry["env"] = {"API-KEY": "dummy", "a.b": "two\nlines"}
    write_json(project, ".mcp.json", {"mcpServers": {"odd": entry}})

    def observe():
        session = claude.start("mcp__odd")
        await_servers(session, "odd")
        pid = session.value("mcp__odd__whoami")["pid"]
        context = session.value("mcp__odd__context")
        is_supervised = bool(supervisor_of(pid, session))
        session.finish()
        project.expect_nothing_left()
        [first, *_] = [entry["name"] for entry in project.journal("signal") if entry["pid"] == pid]
        variables = lasting(claude, context.pop("env"))
        return is_supervised, {**variables, **context, "first signal": first}

    is_supervised, (before, hooked, orphaned) = zip(*claude.each_way(observe))
    assert is_supervised == (False, True, False)
    assert before["argv"] == list(arguments) and entry["env"].items() < before.items()
    assert hooked == before
    assert orphaned == before


def test_an_adopted_entry_has_one_supervisor(claude, project):
    config = write_json(project, ".mcp.json", {"mcpServers": {"own": claude.entry("own")}})
    claude.mcpvisor("adopt", "--yes", config)

    def observe():
        session = claude.start("mcp__own")
        await_servers(session, "own")
        supervisor = supervisor_of(session.value("mcp__own__whoami")["pid"], session)
        assert [row["name"] for row in claude.status()] == ["own"]
        session.finish()
        project.expect_nothing_left()
        return supervisor

    before = observe()
    claude.hook("--lazy")
    assert before and observe() == before


BASH_CALLS = {
    "shell": 'readlink /proc/$$/exe; echo "$0 ${BASH_VERSION-} ${ZSH_VERSION-}"',
    "options": 'echo "$-"; set -o; umask; grep -E "^Sig(Ign|Blk)" /proc/self/status',
    "parent": "cat /proc/$PPID/comm",
    "output": "echo out; echo error >&2; printf '%s|' 'it'\\''s' \"a  b\" é '$HOME' \\! '\\n'",
    "lines": "cat <<'END'\none $HOME\n\ttwo\nEND\necho three | tr a-z A-Z",
    "input": "cat; echo ended",
    "status": "echo failing; exit 7",
    "missing": "no-such-command",
    "profile": "greet; wave",
    "cd": "cd 'sub folder' && export LEFT=over",
    "after cd": 'pwd; echo "${LEFT-unset}"',
    "server's line": "cat app.py",
}


@pytest.mark.parametrize(
    "login_shell, shell", [("bash", "bash"), ("zsh", "zsh"), ("dash", None)], ids=lambda name: name
)
def test_bash_calls_are_unchanged(claude, project, login_shell, shell):
    project.env |= {"SHELL": shutil.which(login_shell), "API-KEY": "dummy"}
    project.write("sub folder/app.py", "print('hello')\n")
    for profile in ".bashrc", ".zshrc":
        project.write(project.home / profile, "greet() { echo hello; }\nalias wave='echo waved'\n")
    dump = project.root / "variables"

    def observe():
        session = claude.start("Bash")
        session.call("Bash", command=f"env -0 > {dump}")
        variables = dict(pair.split("=", 1) for pair in dump.read_text().split("\0")[:-1])
        dump.unlink()
        seen = {name: session.call("Bash", command=line) for name, line in BASH_CALLS.items()}
        session.finish()
        return seen | lasting(claude, variables)

    before, hooked, orphaned = claude.each_way(observe)
    assert Path(before["shell"].split()[0]).name in ([shell] if shell else ["bash", "zsh"])
    assert before["after cd"].split("\n") == [str(project / "sub folder"), "unset"]
    assert "7" in before["status"] and before["profile"] == "hello\nwaved"
    assert before["API-KEY"] == "dummy"
    assert hooked == before
    assert orphaned == before


GUARD = """\
import json, os, sys
event = json.load(sys.stdin)
seen = {"input": event.get("tool_input"), "argv": sys.argv[1:], "cwd": os.getcwd()}
with open(os.environ["E2E_ROOT"] + "/hooks", "a") as file:
    print(json.dumps({"event": event["hook_event_name"], **seen, **os.environ}), file=file)
if event["hook_event_name"] == "SessionStart":
    print("The tide is high.")
elif event["hook_event_name"] == "PostToolUse":
    output = {"hookEventName": "PostToolUse", "additionalContext": "The ink is dry."}
    print(json.dumps({"hookSpecificOutput": output}))
elif event["hook_event_name"] == "PreToolUse" and "forbidden" in event["tool_input"]["file_path"]:
    print("That file is guarded.", file=sys.stderr)
    sys.exit(2)
"""


def add_hooks(claude):
    """One is a plain command, as a server's is; the others need a shell."""
    guard = f"{PYTHON} {claude.project.write('guard.py', GUARD)}"
    lines = {
        "SessionStart": f'{guard} "$0" "$(readlink /proc/$$/exe)" "$CLAUDE_PROJECT_DIR"',
        "PreToolUse": f"{guard} 'two words'",
        "PostToolUse": f"cat | {guard} ~ *.py && true",
        "SessionEnd": guard,
    }
    hooks = {event: [{"hooks": [{"type": "command", "command": lines[event]}]}] for event in lines}
    for event in "PreToolUse", "PostToolUse":
        hooks[event][0]["matcher"] = "Write"
    write_json(claude.project, claude.settings, {"hooks": hooks})


def expect_a_blocked_write(session, project):
    result = session.call("Write", file_path=str(project / "forbidden"), content="text")
    assert "That file is guarded." in result and not (project / "forbidden").exists()
    return result


def test_hooks_are_unchanged(claude, project):
    add_hooks(claude)
    project.env["SHELL"] = shutil.which("zsh")
    record, allowed = project.root / "hooks", project / "allowed"

    def observe():
        session = claude.start("Write")
        assert "The tide is high." in json.dumps(session.turns[-1].body)
        seen = {"refusal": expect_a_blocked_write(session, project)}
        session.call("Write", file_path=str(allowed), content='{"jsonrpc": "2.0"}\n' * 5000)
        assert "The ink is dry." in json.dumps(session.turns[-1].body)
        session.finish()
        for number, line in enumerate(record.read_text().splitlines()):
            facts = lasting(claude, json.loads(line))
            seen |= {(number, name): value for name, value in facts.items()}
        record.unlink()
        allowed.unlink()
        return seen

    before, hooked, orphaned = claude.each_way(observe)
    events = [before[number, "event"] for number in range(5)]
    assert events == ["SessionStart", "PreToolUse", "PreToolUse", "PostToolUse", "SessionEnd"]
    assert hooked == before
    assert orphaned == before


@pytest.mark.parametrize(
    "name, value",
    [
        ("LC_ALL", "xx_YY.UTF-8"),  # a locale that isn't installed, as ssh often brings
        ("SHELLOPTS", "braceexpand:hashall:interactive-comments:pipefail"),
        ("PS1", "(venv) $ "),
    ],
    ids=["LC_ALL", "SHELLOPTS", "PS1"],
)
def test_a_variable_that_means_something_to_bash_changes_nothing(claude, project, name, value):
    add_hooks(claude)
    project.env |= {"SHELL": shutil.which("zsh"), name: value}

    def observe():
        session = claude.start("Bash", "Write")
        seen = [session.call("Bash", command=f"printenv {name}")]
        seen.append(expect_a_blocked_write(session, project))
        session.finish()
        return seen

    before = observe()
    claude.hook()
    assert before[0] == value.strip()
    assert observe() == before


def test_approvals_and_denials_are_unchanged(claude, project):
    names = "approved", "undecided", "rejected", "by_name", "by_command"
    servers = {name: claude.entry(name) for name in names}
    write_json(project, ".mcp.json", {"mcpServers": servers})
    choices = {
        "enabledMcpjsonServers": ["approved", "by_name", "by_command"],
        "disabledMcpjsonServers": ["rejected"],
    }
    write_json(project, ".claude/settings.local.json", choices)
    denied = [
        {"serverName": "by_name"},
        {"serverCommand": [PYTHON, *servers["by_command"]["args"]]},
    ]
    rules = {
        "allow": ["mcp__approved__whoami", "Bash(touch allowed)"],
        "deny": ["mcp__approved__echo", "Bash(touch denied)"],
    }
    write_json(project, claude.settings, {"deniedMcpServers": denied, "permissions": rules})
    trust = {"projects": {str(project.folder): {"hasTrustDialogAccepted": True}}}
    write_json(project, project.home / ".claude.json", trust)
    files = "allowed", "denied", "unasked"

    def observe():
        seen = {"listed": run(project, "claude", "mcp", "list")}
        seen["started to list"] = {start["version"] for start in project.starts()}
        session = claude.start()
        seen["tools"] = set(await_servers(session, "approved", "undecided"))
        assert session.value("mcp__approved__whoami")["version"] == "approved"
        for tool in "approved__echo", "approved__length", "rejected__whoami", "by_command__whoami":
            seen[tool] = session.call(f"mcp__{tool}", text="tide")
        for file in files:
            seen[file] = session.call("Bash", command=f"touch {file}")
        session.finish()
        project.expect_nothing_left()
        assert [file for file in files if (project / file).exists()] == ["allowed"]
        assert [call["params"]["name"] for call in project.messages("tools/call")] == ["whoami"]
        seen["started"] = {start["version"] for start in project.starts()}
        (project / "allowed").unlink()
        project.journal_path.unlink()
        return seen

    before, hooked, orphaned = claude.each_way(observe)
    # With -p, Claude Code has nobody to ask, and starts what isn't rejected.
    assert before["started to list"] == {"approved"}
    assert before["started"] == {"approved", "undecided"}
    assert "mcp__approved__echo" not in before["tools"]
    assert hooked == before
    assert orphaned == before


@pytest.mark.parametrize("words", [("adopt", "--undo", *HOOK), ("uninstall",)], ids=lambda w: w[0])
def test_the_script_is_kept_while_claude_code_runs(claude, project, words):
    add_hooks(claude)
    settings = claude.settings.read_bytes()
    claude.hook()
    session = claude.start("Bash", "Write")  # with no server, so that no child shows the variable

    said = claude.mcpvisor(*words, "--yes")
    assert f"Kept {claude.script}" in said and f"pid {session.program.process.pid}" in said
    assert claude.settings.read_bytes() == settings
    claude.binary.unlink()
    assert session.call("Bash", command=f'echo "${PREFIX}"') == str(claude.script)
    expect_a_blocked_write(session, project)
    session.finish()
    project.expect_nothing_left()

    done = project.cli(*words, "--yes")
    assert done.returncode == 0 and "Kept" not in done.stdout, done.stdout + done.stderr
    assert not claude.script.parent.exists()
