#!/usr/bin/env python3
"""Plays an MCP client while mcpvisor supervises a scratch copy of weather.py.

Usage: demo.py MCPVISOR
"""

import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NoReturn, TextIO

Json = dict[str, Any]

BOLD, DIM, RED, GREEN, PLAIN = "1", "2", "31", "32", "0"
COLOUR = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
PATIENCE_SECONDS = 60
COMMAND = ["run", "--", "python3", "weather.py"]


def show(text: str, style: str = PLAIN, mark: str = "") -> None:
    for line in text.splitlines():
        print(f"\033[{style}m{mark}{line}\033[0m" if COLOUR else mark + line, flush=True)


def step(title: str) -> None:
    print()
    show(title, BOLD)


def fail(reason: str) -> NoReturn:
    sys.exit(f"demo: {reason}")


class Client:
    """One session with mcpvisor, for the whole demo."""

    def __init__(self, process: "subprocess.Popen[str]", stderr: TextIO) -> None:
        assert process.stdin and process.stdout
        self.requests, self.replies, self.stderr = process.stdin, process.stdout, stderr
        self.ids = itertools.count(1)

    def show_stderr(self) -> None:
        time.sleep(0.1)  # Only so that a line appears under the step that caused it.
        show(self.stderr.read(), DIM, "  | ")

    def send(self, message: Json) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.requests, flush=True)

    def request(self, method: str, params: Json) -> Json:
        request_id = next(self.ids)
        self.send({"id": request_id, "method": method, "params": params})
        notifications = []
        for line in self.replies:
            message = json.loads(line)
            if message.get("id") != request_id:
                notifications.append(message["method"])
                continue
            self.show_stderr()
            show("\n".join(notifications), DIM, "  < ")
            result: Json = message.get("result") or fail(f"{method} was refused: {line}")
            return result
        fail(f"mcpvisor ended without answering {method}")

    def greet(self) -> None:
        show("initialize", mark="  > ")
        hello = {
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": {"name": "demo", "version": "1.0.0"},
        }
        show(json.dumps(self.request("initialize", hello)["serverInfo"]), GREEN, "  < ")
        self.send({"method": "notifications/initialized"})

    def call(self, tool: str, arguments: Json, expect: str, is_error: bool = False) -> None:
        show(f"{tool} {json.dumps(arguments)}", mark="  > ")
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        text = "\n".join(block["text"] for block in result["content"])
        failed = result.get("isError", False)
        show(text, RED if failed else GREEN, "  < ")
        if expect not in text or failed != is_error:
            fail(f"expected {'an error' if is_error else 'an answer'} with {expect!r}")


def edit(script: Path, old: str, new: str) -> None:
    show(f"{script.name}: {old}  becomes  {new}", mark="  ")
    script.write_text(script.read_text().replace(old, new))


def processes_under(home: Path) -> list[int]:
    """Every descendant inherits the scratch HOME, even one that has lost its parent."""
    found = []
    for environ in Path("/proc").glob("[0-9]*/environ"):
        try:
            if b"HOME=" + bytes(home) in environ.read_bytes().split(b"\0"):
                found.append(int(environ.parent.name))
        except OSError:
            continue  # It has ended, or is another user's.
    return found


def play(client: Client, script: Path) -> None:
    oslo = {"city": "Oslo"}

    step("1. A call")
    client.greet()
    client.call("forecast", oslo, expect="Oslo: sunny")

    step("2. An edit: the very next call runs the new code")
    edit(script, 'SKY = "sunny"', 'SKY = "snowy"')
    client.call("forecast", oslo, expect="Oslo: snowy")

    step("3. A broken edit: the call says what is wrong, until it is fixed")
    edit(script, 'SKY = "snowy"', 'SKY = "windy')
    client.call("forecast", oslo, expect="SyntaxError", is_error=True)
    edit(script, 'SKY = "windy', 'SKY = "windy"')
    client.call("forecast", oslo, expect="Oslo: windy")

    step("4. A crash: the call gets the server's last words, and the session goes on")
    client.call("crash", {}, expect="struck by lightning", is_error=True)
    client.call("forecast", oslo, expect="Oslo: windy")


def leave(client: Client, process: "subprocess.Popen[str]", home: Path) -> None:
    step("5. A clean exit: the client closes its end")
    running = processes_under(home)
    if len(running) < 2:
        fail(f"expected to find mcpvisor and its server, found {running}")
    client.requests.close()
    status = process.wait()
    client.show_stderr()
    left = processes_under(home)
    if status != 0 or left:
        fail(f"exit status {status}, processes left: {left}")
    show(f"exit status 0; of {len(running)} processes, none is left", GREEN, "  ")


def demo(mcpvisor: Path, scratch: Path) -> None:
    home, project, log = scratch / "home", scratch / "weather", scratch / "stderr"
    home.mkdir()
    project.mkdir()
    script = Path(shutil.copy(Path(__file__).with_name("weather.py"), project))

    show(" ".join(["$ mcpvisor", *COMMAND]), BOLD)
    show("> is the client's request, < what it gets, | mcpvisor's stderr", DIM)
    with log.open("w") as sink, log.open() as stderr:
        process = subprocess.Popen(
            [mcpvisor, *COMMAND],
            cwd=project,
            env={
                "HOME": str(home),
                "MCPVISOR_RUNTIME_DIR": str(scratch / "run"),
                # This interpreter comes first: a version manager's shim needs the real HOME.
                "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            },
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=sink,
            text=True,
        )
        client = Client(process, stderr)
        try:
            play(client, script)
            leave(client, process, home)
        finally:
            process.kill()
            process.wait()
            client.show_stderr()


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    signal.signal(signal.SIGALRM, lambda *_: fail(f"not done after {PATIENCE_SECONDS} s"))
    signal.alarm(PATIENCE_SECONDS)
    with tempfile.TemporaryDirectory(prefix="mcpvisor-demo-") as scratch:
        demo(Path(sys.argv[1]).resolve(), Path(scratch))


if __name__ == "__main__":
    main()
