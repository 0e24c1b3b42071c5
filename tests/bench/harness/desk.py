"""Eight real npx servers, and the windows in which they are open."""

import json
import time

from harness import procfs
from harness.clients import EDITOR
from harness.editor import PATIENCE, Connection, attend, await_all, close_all
from harness.servers import SERVERS

WINDOWS = ["one", "one", "two", "three"]  # their folders
SETTLING_TIME = 3


def configure(lab, flags):
    """Returns the commands that a client then finds in its config."""
    file = lab.home / ".cursor/mcp.json"
    file.parent.mkdir(exist_ok=True)
    entries = {
        name: {"command": "npx", "args": ["-y", server.spec, *server.arguments]}
        for name, server in SERVERS.items()
    }
    file.write_text(json.dumps({"mcpServers": entries}))
    if flags is not None:
        lab.ask("adopt", "--all", "--yes", *flags)
    return [[e["command"], *e["args"]] for e in json.loads(file.read_text())["mcpServers"].values()]


def project(lab, name):
    folder = lab.home / name
    if not folder.exists():
        folder.mkdir()
        (folder / "package.json").write_text("{}")
    return folder


def store_of(lab):
    """All that mcpvisor remembers: profiles and launches."""
    return lab.home / ".cache/mcpvisor"


class Desk:
    """Opens each command in each window, a pair of folder and variables, until all are listed."""

    def __init__(self, lab, commands, windows, client=EDITOR, patience=PATIENCE):
        self._lab = lab
        began = time.monotonic()
        self.connections = [
            Connection(lab, command, folder, client, variables)
            for folder, variables in windows
            for command in commands
        ]
        self.started = set()  # those that had a server's process when their lists came
        await_all(self.connections, then=self._note_answer, seconds=patience)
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
