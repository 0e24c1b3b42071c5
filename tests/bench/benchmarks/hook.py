"""What the script of `adopt --hook claude-code` adds to a hook, a Bash call and a launch."""

import json
import shlex
import socket
import statistics
import subprocess
import time

from harness.clients import EDITOR
from harness.contenders import Turns
from harness.lab import SERVER, find_program
from harness.report import MILLISECONDS, Target, middle_half, table

NAME = "subject"
EVENT = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}
GREETING = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": EDITOR.hello}


def write_users_file(lab, size):
    """The server is the user's own, so the search for its name passes every project."""
    past = {"history": [{"display": 'Fix the "forecast" test.\n' * 4, "pastedContents": {}}] * 50}
    count = round(size / len(json.dumps({"projects": {"": past}}, indent=2)))
    projects = {f"/projects/{number}": past for number in range(count)}
    servers = {NAME: {"command": SERVER[0], "args": SERVER[1:]}}
    text = json.dumps({"projects": projects, "mcpServers": servers}, indent=2)
    (lab.home / ".claude.json").write_text(text)


def run(lab, command, variables, message, expected, is_server):
    """Until a server has answered, or anything else has exited. Stdin is a socket, as in use."""
    place = dict(cwd=lab.workspace("hook"), env=lab.env | variables, stderr=subprocess.DEVNULL)
    ours, theirs = socket.socketpair()
    with ours, theirs:
        began = time.monotonic()
        with subprocess.Popen(command, stdin=theirs, stdout=subprocess.PIPE, **place) as process:
            ours.sendall(json.dumps(message, separators=",:").encode() + b"\n")
            output = process.stdout.readline().decode()
            answered = time.monotonic()
            ours.shutdown(socket.SHUT_WR)
        took = (answered if is_server else time.monotonic()) - began
    assert expected in output and process.returncode == 0, (command, output)
    return {"time": took}


def expect_supervision(lab, command):
    """A script that fell back to the bare server would look fast."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with lab.start(command, cwd=lab.workspace("hook"), bufsize=0, **pipes) as process:
        process.stdin.write(json.dumps(GREETING, separators=",:").encode() + b"\n")
        process.stdout.readline()
        assert [row["name"] for row in json.loads(lab.ask("status", "--json"))["servers"]] == [NAME]


def measure(lab):
    lab.ask("adopt", "--yes", "--hook", "claude-code")
    settings = json.loads((lab.home / ".claude/settings.json").read_text())
    script, bash = settings["env"]["CLAUDE_CODE_SHELL_PREFIX"], find_program("bash")
    child = {"CLAUDE_CODE_CHILD_SESSION": "1", "SHELL": bash}
    hook = 'read -r event; echo "$event"'
    call = f"eval 'echo done' < /dev/null && pwd -P >| {lab.folder_in_memory()}/cwd"

    def through_script(shell, line):
        return [shell, "-c", line], [shell, "-c", shlex.join([script, line])]

    adopted = [lab.programs.mcpvisor, "run", "--name", NAME, "--", *SERVER]
    hooked = [script, shlex.join(SERVER)]
    launch = adopted, hooked, {}, GREETING, "serverInfo", True
    subjects = {
        "A hook": (0, *through_script("/bin/sh", hook), child, EVENT, "PreToolUse", False),
        "A Bash call": (0, *through_script(bash, call), child, {}, "done", False),
        "A server's launch": (0, *launch),
    }
    subjects |= {f"{name}, 5 MB `.claude.json`": (5e6, *it[1:]) for name, it in subjects.items()}

    rows = []
    for name, (size, without, through, *how, is_server) in subjects.items():
        write_users_file(lab, size)
        if is_server:
            expect_supervision(lab, through)
        ways = {"without": without, "through": through}
        turns = Turns(ways, lab.turns(100), lambda command: run(lab, command, *how, is_server))
        extra = turns.differences("through", "without", "time")
        median = statistics.median(extra)
        times = [MILLISECONDS(turns.median(way, "time")) for way in ways]
        verdict = "" if is_server else Target("≤", 0.005, MILLISECONDS).judge(median)
        rows.append([name, *times, MILLISECONDS(median), middle_half(extra, MILLISECONDS), verdict])
    table(["Claude Code's hook", "Without", "With", "Beyond", "Middle half", "Target"], rows)
