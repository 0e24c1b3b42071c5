"""A daemon with many servers, many sessions and a large watched tree, and with a tenth of each."""

import json
import statistics
import time
from typing import NamedTuple

from harness import procfs
from harness.contenders import Contender, Turns
from harness.control import Connection
from harness.lab import SERVER, end
from harness.report import KILOBYTES, MICROSECONDS, MILLISECONDS, TIMES, Target, table


class Size(NamedTuple):
    servers: int
    sessions: int
    files: int


SIZES = {"tenth": Size(20, 200, 5_000), "full": Size(200, 2_000, 50_000)}
QUICK_SIZES = {"tenth": Size(5, 50, 1_000), "full": Size(50, 500, 10_000)}
FILES_A_FOLDER = 25
LINEAR = Target("≤", 1.5)  # for the cost of each one; what is quadratic would show 10×

COSTS = [
    ("server_memory", "Memory a server, with its keeper", KILOBYTES),
    ("session_memory", "Memory a session", KILOBYTES),
    ("file_memory", "Memory a watched file", KILOBYTES),
    ("start", "Time to start, a server", MICROSECONDS),
    ("attach", "Time to open and call, a session", MICROSECONDS),
    ("read", "Time to read the tree, a file", MICROSECONDS),
    ("status", "Time for `status`, a server", MICROSECONDS),
    ("shutdown", "Time to shut down, a server", MICROSECONDS),
    ("round_trip", "Round trip through `connect`", MICROSECONDS),
]


def write_config(lab, name, folders):
    entry = {"command": SERVER[0], "args": SERVER[1:], "watch": ["src"]}
    servers = {folder.name: entry | {"cwd": str(folder)} for folder in folders}
    path = lab.home / f"{name}.json"
    path.write_text(json.dumps({"mcpServers": servers}))
    return str(path)


def plant_tree(root, files):
    for number in range(files):
        leaf = number // FILES_A_FOLDER
        folder = root / f"package{leaf // 40}" / f"module{leaf}"
        if number % FILES_A_FOLDER == 0:
            folder.mkdir(parents=True)
        (folder / f"file{number}.js").write_text(f"export const value = {number};\n" * 40)


def timed(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


class Setup:
    """The files for one size. Each `take_turn` has a daemon of its own."""

    def __init__(self, lab, size):
        self.lab = lab
        self.size = size
        folders = [lab.workspace(f"server{number}") for number in range(size.servers)]
        self.names = [folder.name for folder in folders]
        self.servers_file = write_config(lab, f"servers{size.servers}", folders)
        self.tree = lab.workspace(f"tree{size.files}", lab.folder_in_memory())
        self.tree_file = write_config(lab, self.tree.name, [self.tree])
        plant_tree(self.tree / "src", size.files)

    def take_turn(self):
        self.daemon = self.lab.start_daemon()
        self.control = Connection(self.lab)
        self.sessions = []
        figures = self.measure_crowd()
        bystander = Contender(self.lab, "connect")
        figures["round_trip"] = bystander.order("ping", 1000)["median"]
        figures |= self.measure_tree(bystander)
        bystander.close()
        figures["shutdown"] = timed(lambda: end(self.daemon)) / self.size.servers
        for connection in self.control, *self.sessions:
            connection.close()
        return figures

    def memory(self):
        return procfs.pss(procfs.tree(self.daemon.pid, but=self.lab.programs.server))

    def add_config(self, path):
        if problems := self.control.call_from_home("config/add", file=path)["problems"]:
            raise RuntimeError(f"{path}: {problems}")

    def start_servers(self):
        events = Connection(self.lab)
        events.call("events/subscribe")
        self.add_config(self.servers_file)
        events.await_ready(self.size.servers)
        events.close()

    def open_sessions(self, each):
        for name in self.names * each:
            self.sessions.append(Connection(self.lab))
            self.sessions[-1].open_session(name)

    def measure_crowd(self):
        """A server's memory includes its first session, and what a first call sets up."""
        servers, sessions, _ = self.size
        empty = self.memory()
        start = timed(self.start_servers)
        self.open_sessions(1)
        with_servers = self.memory()
        attach = timed(lambda: self.open_sessions(sessions // servers - 1))
        with_sessions = self.memory()
        status = timed(self.check_status)
        return {
            "server_memory": (with_servers - empty) / servers,
            "session_memory": (with_sessions - with_servers) / (sessions - servers),
            "start": start / servers,
            "attach": attach / (sessions - servers),
            "status": status / servers,
        }

    def check_status(self):
        ready = [row for row in self.control.call("status")["servers"] if row["state"] == "ready"]
        seen = len(ready), sum(row["sessions"] for row in ready)
        if seen != (self.size.servers, self.size.sessions):
            raise RuntimeError(f"status has {seen} ready servers and sessions, for {self.size}")

    def read_tree(self):
        self.add_config(self.tree_file)
        self.control.call_from_home("server/wait", name=self.tree.name)

    def measure_tree(self, bystander):
        before = procfs.rss([self.daemon.pid])
        during, seconds = bystander.probe_during(lambda: timed(self.read_tree))
        control, _ = bystander.probe_during(lambda: time.sleep(seconds))
        return {
            "read": seconds / self.size.files,
            "file_memory": (procfs.rss([self.daemon.pid]) - before) / self.size.files,
            "delay": during["worst"] - control["median"],
            "control_delay": control["worst"] - control["median"],
        }


def measure(lab):
    sizes = QUICK_SIZES if lab.is_quick else SIZES
    setups = {name: Setup(lab, size) for name, size in sizes.items()}
    turns = Turns(setups, lab.turns(3), Setup.take_turn, warm_ups=0)

    def medians(key, show):
        return [show(turns.median(name, key)) for name in sizes]

    def verdict(key, relation, limit, show):
        return Target(relation, limit, show).judge(max(turns.median(each, key) for each in sizes))

    limits = {"server_memory": 500e3, "session_memory": 32e3}
    rows = []
    for key, title, show in COSTS:
        # Memory comes in pages, so a tenth may seem to need none.
        pairs = zip(turns.each("full", key), turns.each("tenth", key))
        ratios = [full / tenth for full, tenth in pairs if tenth > 0]
        growth = statistics.median(ratios) if ratios else None
        linearity = ["", "unknown"] if growth is None else [TIMES(growth), LINEAR.judge(growth)]
        target = verdict(key, "<", limits[key], show) if key in limits else ""
        rows.append([title, *medians(key, show), *linearity, target])
    delay = verdict("delay", "≤", 0.010, MILLISECONDS)
    for key, title, target in (
        ("delay", "Worst delay to another server's call while the tree is read", delay),
        ("control_delay", "The same for as long again, with nothing being read", ""),
    ):
        rows.append([title, *medians(key, MILLISECONDS), "", "", target])
    heads = ["{:,} servers, {:,} sessions, {:,} files".format(*size) for size in sizes.values()]
    table(["Scale", *heads, "Growth", "Linear", "Target"], rows)
