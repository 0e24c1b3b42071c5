"""Windows on lazy servers, as a user sees them: by their lists, and by `status`."""

import os
import time

from client import MODERN
from project import PYTHON
from waiting import until

TOOLS_CHANGED = "notifications/tools/list_changed"
READ_ONLY = {"readOnlyHint": True}
DAY = 86400
SOON = "--sleep-after", "200ms"

# What became of a launch that called nothing.
STARTED = "started to be listed"
ASLEEP = "answered from the store"
CHECKED = "answered from the store, and borne out by a check"
CORRECTED = "answered from the store, and corrected by a check"


class Window:
    """A client of a lazy server. It has greeted it and, as agents do, it listens for changes."""

    def __init__(self, desk, client, name):
        self.desk, self.client, self.name = desk, client, name
        client.greet()
        if client.era == MODERN:
            client.begin("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
        self.first_offered = self.offered()

    def __getattr__(self, name):
        return getattr(self.client, name)

    def offered(self):
        """What the server's `offers` came to."""
        return [name[4:] for name in self.tools() if name.startswith("has_")]

    def row(self):
        rows = [row for row in self.desk.daemon.rows() if row["name"] == self.name]
        own = [row for row in rows if row["supervisor"] == self.popen.pid]
        (row,) = own or rows
        return row

    def why_awake(self):
        return self.row()["notAsleep"] or ""

    def is_checking(self):
        return "is being checked" in self.why_awake()

    def has_settled(self):
        row = self.row()
        is_busy = row["checkPending"] or " being " in (row["notAsleep"] or "")
        return row["state"] in ("ready", "stopped") and not is_busy

    def settle(self):
        """Waits until no listing or check is under way, or to come."""
        self.until(self.has_settled, "its listing or check to end")
        return self

    def await_sleep(self):
        self.until(lambda: self.row()["asleep"], f"{self.name} to sleep")

    def change_roots(self, *roots):
        self.client.roots = list(roots)
        self.notify("notifications/roots/list_changed")


class Desk:
    def __init__(self, project, daemon):
        self.project, self.daemon = project, daemon
        self.last = None  # the window of the last visit
        self.server()

    def server(self, name="app.py", offers="[]", **habits):
        """`offers` is an expression for words; the server has a tool for each."""
        return self.project.write(name, self.source(offers, **habits), 0o755)

    def source(self, offers="[]", **habits):
        hints = dict.fromkeys(["whoami", "wait", "spawn", "raw"], READ_ONLY)
        hints["length"] = {**READ_ONLY, "openWorldHint": False}
        offers = f"['has_' + str(word) for word in ({offers})]"
        return self.project.source(**{"offers": offers, "annotations": hints, **habits})

    def start(self, *flags, name="weather", roots=None, lazy=True, **options):
        """Says nothing yet."""
        if roots is not None:
            options["capabilities"] = {"roots": {"listChanged": True}}
        if options.get("verb") == "connect":
            flags = "--linger", "0s", *flags
        client = self.project.start("--name", name, *["--lazy"] * lazy, *flags, **options)
        client.roots = roots
        return client

    def open(self, *flags, name="weather", **options):
        return Window(self, self.start(*flags, name=name, **options), name)

    def leave(self, window):
        assert window.finish() == 0
        until(
            lambda: not any(
                r["name"] == window.name for r in self.daemon.rows() if r["sessions"] == 0
            )
        )

    def visit(self, *flags, **options):
        """Lists the tools, stays for any check, and leaves. Returns what became of the launch."""
        before = len(self.project.starts())
        window = self.last = self.open(*flags, **options).settle()
        window.last_offered = window.offered()
        self.leave(window)
        starts = len(self.project.starts()) - before
        assert starts <= 1, window.stderr
        if "checking its profile" not in window.stderr:
            return STARTED if starts else ASLEEP
        is_corrected = window.last_offered != window.first_offered
        assert starts and bool(window.received(TOOLS_CHANGED)) == is_corrected, window.messages
        return CORRECTED if is_corrected else CHECKED

    def visits(self, variable, values, *flags, **options):
        return [self.visit(*flags, env={variable: value}, **options) for value in values]

    def outlast(self, delay="400ms"):
        """Returns once a server that is called now has gone to sleep, which is later than SOON."""
        command = PYTHON, "app.py", "witness"
        witness = self.open("--sleep-after", delay, name="witness", command=command)
        witness.pid()
        witness.await_sleep()
        self.leave(witness)

    def checkout(self, name):
        """Another folder with the same server."""
        return self.project.write(f"../{name}/app.py", self.project.read("app.py")).parent.resolve()

    def profiles(self):
        return sorted((self.project.home / ".cache/mcpvisor/profiles").glob("*"))

    def age(self, seconds):
        """Makes all that is stored that much older."""
        for file in (self.project.home / ".cache/mcpvisor").glob("*/*"):
            os.utime(file, (time.time(), file.stat().st_mtime - seconds))

    def stored(self):
        """The names and bytes of all that mcpvisor has written."""
        folders = self.project.home, self.project.runtime
        files = [file for folder in folders for file in folder.glob("**/*") if file.is_file()]
        return b"\n".join(bytes(file) + file.read_bytes() for file in files)
