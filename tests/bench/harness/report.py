"""Figures and verdicts as Markdown."""

import math
import operator
import os
import platform
import re
import statistics
from pathlib import Path

_verdicts = []


def number(value):
    """To three figures."""
    if value == 0:
        return "0"
    places = 2 - math.floor(math.log10(abs(value)))
    return f"{round(value, places):,.{min(max(places, 0), 3)}f}"


def unit(name, size):
    return lambda value: f"{number(value / size)}{name}"


MICROSECONDS = unit(" µs", 1e-6)
MILLISECONDS = unit(" ms", 1e-3)
SECONDS = unit(" s", 1)
KILOBYTES = unit(" kB", 1e3)
MEGABYTES = unit(" MB", 1e6)
MEGABYTES_A_SECOND = unit(" MB/s", 1e6)
TIMES = unit("×", 1)
PERCENT = unit("%", 0.01)


class Target:
    """Such as Target("≤", 1.1, TIMES)."""

    _RELATIONS = {"≤": operator.le, "<": operator.lt, "≥": operator.ge, "=": operator.eq}

    def __init__(self, relation, limit, show=TIMES):
        self._holds = lambda value: self._RELATIONS[relation](value, limit)
        self._text = f"{relation} " + re.sub(r"\.0+\b|(\.\d*?)0+\b", r"\1", show(limit))

    def judge(self, value):
        _verdicts.append(self._holds(value))
        return f"{self._text}: {'met' if _verdicts[-1] else '**MISSED**'}"


def table(header, rows):
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in [header, *rows]]
    print(lines[0], "|---" * len(header) + "|", *lines[1:], sep="\n", end="\n\n", flush=True)


def middle_half(values, show):
    if len(values) < 4:
        return ""
    low, _, high = statistics.quantiles(values, n=4)
    return f"{show(low)} to {show(high)}"


def compare(title, turns, key, show, targets, baseline="socat"):
    """Each entrant's median, and the median of its ratios to the baseline in the same turn."""
    rows = []
    for name in turns:
        ratios = turns.ratios(name, baseline, key)
        ratio = statistics.median(ratios)
        against = ["", ""] if name == baseline else [TIMES(ratio), middle_half(ratios, TIMES)]
        verdict = targets[name].judge(ratio) if name in targets else ""
        rows.append([name, show(turns.median(name, key)), *against, verdict])
    table([title, "Median", f"Against {baseline}", "Middle half of turns", "Target"], rows)


def describe_machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = f"{len(os.sched_getaffinity(0))} × {model[1] if model else platform.machine()}"
    print(f"{cores}, Linux {platform.release()}, load {os.getloadavg()[0]:.1f}.\n", flush=True)


def count_verdicts():
    print(f"Targets: {_verdicts.count(True)} met, {_verdicts.count(False)} missed.")
