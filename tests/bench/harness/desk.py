"""Eight real npx servers, and the windows in which they are open."""

import json
import time
from pathlib import Path

from harness import procfs
from harness.clients import EDITOR
from harness.editor import Connection, attend, await_all, close_all

MODULES = Path(__file__).resolve().parents[1] / "desk/node_modules"
SERVERS = {
    "filesystem": ["@modelcontextprotocol/server-filesystem", "."],
    "memory": ["@modelcontextprotocol/server-memory"],
    "everything": ["@modelcontextprotocol/server-everything"],
    "thinking": ["@modelcontextprotocol/server-sequential-thinking"],
    "github": ["@modelcontextprotocol/server-github"],
    "playwright": ["@playwright/mcp"],
    "devtools": ["chrome-devtools-mcp"],
    "context7": ["@upstash/context7-mcp"],
}
SETTLING_TIME = 3


def configure(lab, flags):
    """Returns the commands that a client then finds in its config."""
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    assert not routes, "these servers must run offline; use ./dev bench"
    lab.env.update(npm_config_offline="true", npm_config_update_notifier="false")
    file = lab.home / ".cursor/mcp.json"
    file.parent.mkdir(exist_ok=True)
    entries = {name: {"command": "npx", "args": ["-y", *args]} for name, args in SERVERS.items()}
    file.write_text(json.dumps({"mcpServers": entries}))
    if flags is not None:
        lab.ask("adopt", "--all", "--yes", *flags)
    return [[e["command"], *e["args"]] for e in json.loads(file.read_text())["mcpServers"].values()]


def project(lab, name):
    """A folder in which npx finds the servers."""
    folder = lab.home / name
    if not folder.exists():
        folder.mkdir()
        (folder / "package.json").write_text("{}")
        (folder / "node_modules").symlink_to(MODULES)
    return folder


def store_of(lab):
    return lab.home / ".cache/mcpvisor/profiles"


class Desk:
    """Opens each command in each window, a pair of folder and variables, until all are listed."""

    def __init__(self, lab, commands, windows, client=EDITOR):
        self._lab = lab
        began = time.monotonic()
        self.connections = [
            Connection(lab, command, folder, client, variables)
            for folder, variables in windows
            for command in commands
        ]
        self.started = set()  # those that had a server's process when their lists came
        await_all(self.connections, then=self._note_answer)
        self.time = time.monotonic() - began

    def _note_answer(self, connection):
        if connection.has_child():
            self.started.add(connection)

    def wait(self, seconds, until=lambda: False):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not until():
            attend(self.connections, 0.1)
        await_all(self.connections)

    def rows(self):
        rows = json.loads(self._lab.ask("status", "--json"))["servers"]
        assert len(rows) == len(self.connections), f"status has {len(rows)} servers"
        return rows

    def is_at_rest(self):
        """Whether every server is asleep, with no check to come."""
        if any(each.has_child() for each in self.connections):
            return False
        return all(row["asleep"] and not row["checkPending"] for row in self.rows())

    def pids(self):
        return [pid for each in self.connections for pid in procfs.tree(each.process.pid)]

    def lists(self):
        return [dict(each.lists) for each in self.connections]

    def close(self):
        close_all(self.connections)
