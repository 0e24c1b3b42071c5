"""One call from a shell, until its command has exited, against the bare server and other CLIs."""

import json
import statistics
import subprocess
import time
from pathlib import Path

from harness.clients import EDITOR
from harness.contenders import Turns
from harness.lab import SERVER
from harness.report import MILLISECONDS, TIMES, Target, middle_half, table
from harness.servers import MODULES

CALLERS = Path(__file__).resolve().parents[1] / "callers/node_modules/.bin"
EXAMPLE = Path(__file__).resolve().parents[3] / "src/examples/weather.py"
RIVALS = ["Inspector", "mcporter"]
# A command, a tool, its arguments, and a part of its answer.
SUBJECTS = {
    "bench-server": (SERVER, "small", {}, "first"),
    "weather.py": (["/usr/bin/python3", str(EXAMPLE)], "forecast", {"city": "Oslo"}, "Oslo: sunny"),
    "server-memory": (
        ["node", str(MODULES / ".bin/mcp-server-memory")],
        "search_nodes",
        {"query": "Oslo"},
        "entities",
    ),
}


def by_hand(server, tool, arguments, place):
    """The server's own start, handshake, call and stop."""
    with subprocess.Popen(
        server, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **place
    ) as process:

        def send(**message):
            line = json.dumps({"jsonrpc": "2.0", **message}, separators=",:")
            process.stdin.write(line + "\n")
            process.stdin.flush()
            return process.stdout.readline() if "id" in message else ""

        send(id=1, method="initialize", params=EDITOR.hello)
        send(method="notifications/initialized")
        return send(id=2, method="tools/call", params={"name": tool, "arguments": arguments})


def each(flag, values):
    return [word for value in values for word in (flag, value)]


def command_lines(lab, server, tool, arguments):
    words = [f"{key}={value}" for key, value in arguments.items()]
    inspector = [CALLERS / "mcp-inspector", "--cli", *server, "--method", "tools/call"]
    mcporter = [
        CALLERS / "mcporter",
        "call",
        "--stdio",
        server[0],
        *each("--stdio-arg", server[1:]),
    ]
    return {
        "mcpvisor": [lab.programs.mcpvisor, "call", tool, *words, "--", *server],
        "Inspector": [*inspector, "--tool-name", tool, *each("--tool-arg", words)],
        "mcporter": [
            *mcporter,
            "--name",
            "subject",
            "--tool",
            tool,
            "--args",
            json.dumps(arguments),
        ],
    }


def take_turns(lab, server, tool, arguments, expected):
    node = lab.programs.mcpvisor.parent / "node24/bin"
    if not node.exists():
        raise FileNotFoundError(f"{node} is missing; ./dev bench one-line installs it")
    env = lab.env | {"PATH": f"{node}:{lab.env['PATH']}"}
    place = dict(cwd=lab.workspace("one-line"), env=env, text=True, stderr=subprocess.DEVNULL)

    def act(command):
        began = time.monotonic()
        if command:
            # With a timeout, Python would poll for the exit.
            answer = subprocess.check_output(command, stdin=subprocess.DEVNULL, **place)
        else:
            answer = by_hand(server, tool, arguments, place)
        took = time.monotonic() - began
        assert expected in answer, (command, answer)
        return {"time": took}

    entrants = {"direct": None, **command_lines(lab, server, tool, arguments)}
    return Turns(entrants, lab.turns(30), act)


def measure(lab):
    times, verdicts = [], []
    for name, subject in SUBJECTS.items():
        turns = take_turns(lab, *subject)
        times.append([name, *(MILLISECONDS(turns.median(way, "time")) for way in turns)])
        extra = turns.differences("mcpvisor", "direct", "time")
        better = min(RIVALS, key=lambda rival: turns.median(rival, "time"))
        gains = turns.ratios(better, "mcpvisor", "time")
        verdicts.append([name])
        for values, show, target in (extra, MILLISECONDS, ("≤", 0.02)), (gains, TIMES, ("≥", 3)):
            median = statistics.median(values)
            verdict = Target(*target, show).judge(median)
            verdicts[-1] += [show(median), middle_half(values, show), verdict]
    table(["One call", "Its own start and stop", "`mcpvisor call`", *RIVALS], times)
    judged = ["Middle half", "Target"]
    table(
        ["`mcpvisor call`", "Beyond its own", *judged, "As fast as the better", *judged], verdicts
    )
