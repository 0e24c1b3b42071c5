"""Small calls in one Streamable HTTP session, against the npm bridges at their leanest."""

import os
from pathlib import Path

from harness import procfs
from harness.contenders import Turns, command_of
from harness.driver import Driver
from harness.lab import SERVER, find_program, until
from harness.report import Target, compare, number

BENCH = Path(__file__).resolve().parents[1]
BRIDGES = {
    "supergateway": ["--outputTransport", "streamableHttp", "--stateful", "--logLevel", "none"]
    + ["--stdio", " ".join(SERVER)],
    "mcp-proxy": ["--host", "127.0.0.1", "--server", "stream", "--no-eventStore", "--", *SERVER],
}
WARM_UP_CALLS = 5000  # for Node's compiler


def bridge_command(name):
    script = BENCH / "node_modules/.bin" / name
    if not script.exists():
        raise FileNotFoundError(f"{script} is missing; ./dev bench installs it")
    shim = (BENCH / "loopback.js").as_uri()
    return [find_program("node"), "--import", shim, script, *BRIDGES[name]]


def serve(lab, name, command):
    folder, token = lab.workspace(name), os.urandom(24).hex()
    process = lab.start(command, cwd=folder, env=lab.env | {"MCPVISOR_TOKEN": token})

    def listeners():
        if process.poll() is not None:
            raise RuntimeError(f"{name} exited with status {process.returncode}")
        return procfs.tcp_listeners(process.pid)

    [(is_loopback, port)] = until(listeners, f"{name} to listen")
    if not is_loopback:
        raise RuntimeError(f"{name} listens beyond loopback")
    driver = Driver(lab, ["http", str(port), token], folder)
    driver.flood(64, calls=WARM_UP_CALLS // (10 if lab.is_quick else 1))
    return driver


def measure(lab):
    commands = {name: bridge_command(name) for name in BRIDGES}
    commands["run --http"] = command_of(lab, "run", "--http", "0")
    drivers = {name: serve(lab, name, command) for name, command in commands.items()}
    for window, targets in (64, {"run --http": Target("≥", 5)}), (1, {}):
        turns = Turns(drivers, lab.turns(10), lambda each: each.flood(window, milliseconds=100))
        faster = max(BRIDGES, key=lambda name: turns.median(name, "rate"))
        title = f"HTTP calls a second, {window} in flight"
        compare(title, turns, "rate", number, targets, baseline=faster)
