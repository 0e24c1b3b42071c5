"""The desk's servers through a week of Claude Code's sessions, lazy, against a direct one a day."""

import os
import random
import re
import statistics
from pathlib import Path
from typing import NamedTuple

from harness import clients, packages, procfs, variables
from harness.desk import SETTLING_TIME, Desk, configure, project, store_of
from harness.report import MEGABYTES, PERCENT, SECONDS, TIMES, Target, number, table
from harness.servers import SERVERS

DAYS = 5
VERSIONS = ["2.1.358", "2.1.359", "2.1.360", "2.1.361"]
WORKING_HOURS = 8
RESTS_WITHIN = 30  # seconds
CALLED = [name for name, server in SERVERS.items() if not server.refuses]


class Session(NamedTuple):
    day: int
    hour: float  # of the week
    folder: Path
    variables: dict
    client: clients.Client
    called: list  # names of servers


def plan(lab, daily):
    chooser = random.Random(0)
    for day in range(DAYS):
        folder, login = project(lab, f"worktree-{day}"), variables.login(lab.home)
        for index in range(daily):
            version = VERSIONS[(day * daily + index) * len(VERSIONS) // (DAYS * daily)]
            terminal = chooser.choice(variables.TERMINALS)(lab.home, folder)
            given = login | terminal | variables.claude_code(lab.home, folder, version)
            hour = 24 * day + WORKING_HOURS * index / daily
            called = chooser.sample(CALLED, chooser.choice([2, 3]))
            yield Session(day, hour, folder, given, clients.claude_code(version), called)


def let_pass(lab, hours):
    """The age of a profile is its file's. A package's record says when it was checked."""

    def earlier(found):
        return f"{found[1]}{int(found[2]) - hours * 3_600_000}"

    for file in store_of(lab).glob("releases/*.json"):
        file.write_text(re.sub(r'("checkedMs":)([1-9]\d*)', earlier, file.read_text()))
    for file in store_of(lab).glob("profiles/*"):
        then = file.lstat().st_mtime - hours * 3600
        os.utime(file, (then, then), follow_symlinks=False)


def hold(lab, commands, session, is_lazy):
    desk = Desk(lab, commands, [(session.folder, session.variables)], session.client)
    figures = {"time": desk.time}
    if is_lazy:
        desk.wait(RESTS_WITHIN, until=desk.is_at_rest)
        figures["stored"] = len(SERVERS) - len(desk.started)
        figures["starts"] = sum(row["generation"] for row in desk.rows())
    else:
        desk.wait(SETTLING_TIME)
    figures |= {"lists": desk.lists(), "uncalled": procfs.pss(desk.pids())}
    connections = dict(zip(SERVERS, desk.connections))
    for name in session.called:
        connections[name].call(SERVERS[name].tool, SERVERS[name].input)
    desk.wait(30, until=lambda: not any(store_of(lab).glob("releases/*.lock")))
    figures["called"] = procfs.pss(desk.pids())
    desk.close()
    return figures


def live_week(lab):
    """Returns the figures of each session, paired with those of its day's direct one."""
    direct, lazy = configure(lab, None), configure(lab, ["--lazy"])
    sessions = list(plan(lab, lab.turns(8)))
    hold(lab, direct, sessions[0], is_lazy=False)  # to warm up
    samples, pairs, hour = {}, [], 0
    for session in sessions:
        let_pass(lab, session.hour - hour)
        hour = session.hour
        if session.day not in samples:
            samples[session.day] = hold(lab, direct, session, is_lazy=False)
        pairs.append((hold(lab, lazy, session, is_lazy=True), samples[session.day]))
    return pairs


def report_launches(parts):
    rows = []
    for name, pairs in parts.items():
        launches = len(pairs) * len(SERVERS)
        share = sum(lazy["stored"] for lazy, _ in pairs) / launches
        verdict = Target("≥", 0.95, PERCENT).judge(share) if name == "Second half" else ""
        starts = sum(lazy["starts"] for lazy, _ in pairs)
        rows.append([name, launches, starts, PERCENT(share), verdict])
    table(["", "Launches", "Starts before any call", "Answered from the store", "Target"], rows)


def report_lists(pairs):
    matches = [
        (f"{server}'s {kind} in session {index}", held.get(kind) == own[kind])
        for index, (lazy, direct) in enumerate(pairs, 1)
        for server, held, own in zip(SERVERS, lazy["lists"], direct["lists"])
        for kind in own
    ]
    wrong = [name for name, is_equal in matches if not is_equal]
    verdict = Target("=", 0, number).judge(len(wrong))
    row = [len(matches), len(wrong), wrong[0] if wrong else "", verdict]
    table(["Lists held after the checks", "Unlike the server's own", "The first", "Target"], [row])


def report_cost(title, parts, key, show, limit=None):
    """The mean counts every miss; the target is for the second half's median session."""
    rows = []
    for name, pairs in parts.items():
        lazy, direct = (statistics.mean(each[key] for each in side) for side in zip(*pairs))
        median = statistics.median(ours[key] / theirs[key] for ours, theirs in pairs)
        verdict = Target("≤", limit).judge(median) if limit and name == "Second half" else ""
        rows.append([name, show(direct), show(lazy), TIMES(lazy / direct), TIMES(median), verdict])
    table([title, "Direct, mean", "Lazy, mean", "Ratio", "Median ratio", "Target"], rows)


def measure(lab):
    packages.install(lab)
    pairs = live_week(lab)
    middle = len(pairs) // 2
    parts = {"First half": pairs[:middle], "Second half": pairs[middle:], "The week": pairs}
    report_launches(parts)
    report_lists(pairs)
    report_cost("Until all tools are listed", parts, "time", SECONDS, 0.03)
    report_cost("PSS before any call", parts, "uncalled", MEGABYTES, 0.015)
    report_cost("PSS after the calls", parts, "called", MEGABYTES)
