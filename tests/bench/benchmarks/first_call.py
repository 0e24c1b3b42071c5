"""From the launch of each of the desk's servers, asleep, to the answer to its first call."""

import statistics
import time

from harness.clients import EDITOR_WITH_ROOTS
from harness.desk import Desk, project
from harness.editor import PATIENCE, Connection, await_all, close_all
from harness.launches import NPX, OWN, Launches
from harness.report import MILLISECONDS, TIMES, middle_half, table
from harness.servers import SERVERS

SLEEPER = "a sleeper"


def call_each(lab, folder, commands, patience, answers):
    figures = {}
    for (name, server), command in zip(SERVERS.items(), commands):
        began = time.monotonic()
        connection = Connection(lab, command, folder, EDITOR_WITH_ROOTS)
        await_all([connection], seconds=patience)
        answer = connection.try_call(server.tool, server.input, patience)
        figures[name] = time.monotonic() - began
        close_all([connection])
        assert answers.setdefault(name, answer) == answer, f"not {name}'s own answer: {answer}"
    return figures | {"time": sum(figures.values())}


def report_servers(turns):
    rows = []
    for name in SERVERS:
        times = [MILLISECONDS(turns.median(way, name)) for way in (NPX, OWN, SLEEPER)]
        ratio = TIMES(statistics.median(turns.ratios(SLEEPER, NPX, name)))
        extra = turns.differences(SLEEPER, OWN, name)
        beyond = MILLISECONDS(statistics.median(extra)), middle_half(extra, MILLISECONDS)
        rows.append([name, *times, ratio, *beyond])
    header = ["Plain npx", "Its own start", "A sleeper", "Against npx", "Beyond its own start"]
    table(["Launch to first answer", *header, "Middle half"], rows)


def measure(lab):
    launches = Launches(lab, SLEEPER, ["--lazy"])
    folder, answers = project(lab, "one"), {}

    def launch(commands, patience):
        return call_each(lab, folder, commands, patience, answers)

    launch(launches.ways[OWN].commands, PATIENCE)  # for the answers that all must give
    sleepers = launches.ways[SLEEPER].commands
    desk = Desk(lab, sleepers, [(folder, {})], EDITOR_WITH_ROOTS)
    desk.wait(90, until=desk.is_at_rest)
    desk.close()
    launch(sleepers, PATIENCE)  # a profile also learns from a call

    turns = launches.take_turns(lab.turns(5), launch)
    launches.report("Launch to first answer, summed", turns, 0.5)
    report_servers(turns)
