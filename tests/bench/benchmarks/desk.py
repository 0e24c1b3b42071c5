"""Eight real npx servers in four windows, as an editor opens them: direct, adopted, and lazy."""

import shutil
import time
from pathlib import Path
from typing import NamedTuple

from harness import packages, procfs, variables
from harness.contenders import Turns
from harness.desk import SETTLING_TIME, WINDOWS, Desk, configure, project, store_of
from harness.report import MEGABYTES, SECONDS, Target, compare, number, table

FIRST, SAME, FOURTH = "lazy, first launch", "lazy, nothing changed", "lazy, a fourth set"


class Way(NamedTuple):
    commands: list
    windows: list
    store: Path | None = None  # what mcpvisor remembers
    rests_within: int | None = None  # seconds, if it has servers to start and stop


def new_windows(lab, index):
    """A set of folders, with the variables of a new login and of the other terminal."""
    login, terminal = variables.login(lab.home), variables.TERMINALS[index % 2]
    folders = [project(lab, f"{name}-{index}") for name in WINDOWS]
    return [(folder, login | terminal(lab.home, folder)) for folder in folders]


def open_desk(lab, way, lists):
    shutil.rmtree(store_of(lab), ignore_errors=True)
    if way.store:
        shutil.copytree(way.store, store_of(lab))
    desk = Desk(lab, way.commands, way.windows)
    if way.rests_within:
        desk.wait(way.rests_within, until=desk.is_at_rest)
    else:
        desk.wait(SETTLING_TIME)
    assert all(each["tools"] for each in desk.lists()), "a server has no tools"
    assert lists.setdefault("first", desk.lists()) == desk.lists(), "the lists of tools differ"

    pids = desk.pids()
    figures = {"time": desk.time, "pss": procfs.pss(pids), "processes": len(pids)}
    if way.store and not way.rests_within:
        before = procfs.context_switches(pids)
        time.sleep(SETTLING_TIME)
        figures["wake-ups"] = procfs.context_switches(pids) - before
    desk.close()
    return figures


def measure(lab):
    packages.install(lab)
    direct, adopted, lazy = (configure(lab, flags) for flags in (None, [], ["--lazy"]))
    sets = [new_windows(lab, index) for index in range(4)]
    lists, stores = {}, [None]
    # These launches also warm up.
    for windows in sets[:3]:
        open_desk(lab, Way(lazy, windows, stores[-1], 90), lists)
        stores.append(shutil.copytree(store_of(lab), lab.home / f"store-{len(stores)}"))
    ways = {
        "direct": Way(direct, sets[0]),
        "adopt": Way(adopted, sets[0]),
        FIRST: Way(lazy, sets[0], rests_within=25),
        SAME: Way(lazy, sets[0], stores[1]),
        FOURTH: Way(lazy, sets[3], stores[3], rests_within=90),
    }
    turns = Turns(ways, lab.turns(5), lambda way: open_desk(lab, way, lists), warm_ups=0)

    def report(title, key, show, limits):
        targets = {name: Target("≤", limit) for name, limit in limits.items()}
        compare(title, turns, key, show, targets, baseline="direct")

    limits = {"adopt": 0.6, FIRST: 0.015, SAME: 0.01, FOURTH: 0.015}
    report("The desk's PSS", "pss", MEGABYTES, limits)
    limits = {"adopt": 1.05, FIRST: 1.05, SAME: 0.02, FOURTH: 0.03}
    report("Until all tools are listed", "time", SECONDS, limits)
    report("Processes", "processes", number, {})
    wakes = turns.median(SAME, "wake-ups")
    row = [f"{SETTLING_TIME} s", number(wakes), Target("=", 0, number).judge(wakes)]
    table(["All sleepers for", "Wake-ups", "Target"], [row])
