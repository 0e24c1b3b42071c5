"""A sleeper's first call, against the same server's own start, list and call."""

import statistics
import time

from harness.contenders import Turns
from harness.editor import Connection, await_all, close_all
from harness.lab import SERVER
from harness.report import MILLISECONDS, Target, middle_half, table
from harness.servers import MODULES

SUBJECTS = {
    "bench-server": (SERVER, "echo"),
    "server-memory": (["node", MODULES / ".bin/mcp-server-memory"], "read_graph"),
}


def first_call(lab, command, tool, is_lazy):
    prefix = [lab.programs.mcpvisor, "run", "--lazy", "--"] if is_lazy else []
    began = time.monotonic()
    connection = Connection(lab, [*prefix, *command], lab.workspace("wake"))
    await_all([connection])
    began = time.monotonic() if is_lazy else began
    connection.call(tool)
    took = time.monotonic() - began
    close_all([connection])
    return {"time": took}


def measure(lab):
    rows = []
    for name, (command, tool) in SUBJECTS.items():
        ways = {"direct": False, "lazy": True}
        turns = Turns(ways, lab.turns(30), lambda is_lazy: first_call(lab, command, tool, is_lazy))
        extra = turns.differences("lazy", "direct", "time")
        median = statistics.median(extra)
        times = [MILLISECONDS(turns.median(way, "time")) for way in ways]
        verdict = Target("≤", 0.01, MILLISECONDS).judge(median)
        rows.append([name, *times, MILLISECONDS(median), middle_half(extra, MILLISECONDS), verdict])
    table(["First call", "Its own start", "A sleeper", "Beyond", "Middle half", "Target"], rows)
