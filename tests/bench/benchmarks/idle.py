"""Context switches of every thread, keepers' too, while sessions are open and silent."""

import time

from harness import procfs
from harness.contenders import Contender
from harness.report import Target, table

SETTLING = 2
WATCHING = 10
SESSIONS = 3


def measure(lab):
    daemon = lab.start_daemon()
    run = Contender(lab, "run")
    connects = [Contender(lab, "connect") for _ in range(SESSIONS)]
    for each in run, *connects:
        each.order("ping", 100)
    time.sleep(SETTLING)
    groups = {
        "run": run.overhead(),
        f"daemon with {SESSIONS} sessions": procfs.tree(daemon.pid, but=lab.programs.server),
        "their connects": [pid for each in connects for pid in each.overhead()],
    }
    before = {name: procfs.context_switches(pids) for name, pids in groups.items()}
    time.sleep(WATCHING)
    rows = []
    for name, pids in groups.items():
        wake_ups = procfs.context_switches(pids) - before[name]
        threads = sum(len(procfs.threads(pid)) for pid in pids)
        rows.append([name, len(pids), threads, wake_ups, Target("=", 0, str).judge(wake_ups)])
    for each in run, *connects:
        each.order("ping", 1)  # they were idle, not dead
    table(["Idle", "Processes", "Threads", f"Wake-ups in {WATCHING} s", "Target"], rows)
