"""What stands between the driver and the server on stdio, and how they take turns."""

import random
import statistics

from harness import procfs
from harness.driver import Driver
from harness.lab import SERVER, find_program

ALL = ("direct", "socat", "run", "connect")


def command_of(lab, name, *options):
    if name == "direct":
        return SERVER
    if name == "epoll":
        return [lab.programs.relay, *SERVER]
    if name == "socat":
        return [find_program("socat"), "-b", "65536", "STDIO", f"EXEC:{' '.join(SERVER)},pipes"]
    return [lab.programs.mcpvisor, name, "--watch", "src", *options, "--", *SERVER]


class Contender(Driver):
    """`connect` needs a daemon, which is counted with it."""

    def __init__(self, lab, name, *options, daemon=None):
        self._lab = lab
        self._daemon = daemon
        super().__init__(lab, ["stdio", *command_of(lab, name, *options)], lab.workspace(name))

    def overhead(self):
        """Its processes, less the server."""
        roots = [self.pid] + ([self._daemon.pid] if self._daemon else [])
        return [pid for root in roots for pid in procfs.tree(root, but=self._lab.programs.server)]


def line_up(lab, names=ALL):
    daemon = lab.start_daemon() if "connect" in names else None
    return {
        name: Contender(lab, name, daemon=daemon if name == "connect" else None) for name in names
    }


class Turns:
    """Has each entrant `act` in each turn, in a shuffled order, and keeps the figures."""

    def __init__(self, entrants, count, act, warm_ups=1):
        self._figures = {name: [] for name in entrants}
        shuffler = random.Random(0)
        for turn in range(-warm_ups, count):
            for name in shuffler.sample(list(entrants), len(entrants)):
                figures = act(entrants[name])
                if turn >= 0:
                    self._figures[name].append(figures)

    def __iter__(self):
        return iter(self._figures)

    def each(self, name, key):
        return [figures[key] for figures in self._figures[name]]

    def median(self, name, key):
        return statistics.median(self.each(name, key))

    def ratios(self, name, baseline, key):
        return [a / b for a, b in zip(self.each(name, key), self.each(baseline, key))]

    def differences(self, name, baseline, key):
        return [a - b for a, b in zip(self.each(name, key), self.each(baseline, key))]
