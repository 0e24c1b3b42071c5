"""4 MiB replies, and whether their buffers are given back."""

import time

from harness import procfs
from harness.contenders import Turns, line_up
from harness.report import MEGABYTES, MEGABYTES_A_SECOND, Target, compare, table

REPLIES_A_TURN = 4
REST = 2  # seconds in which to give memory back
MOST_KEPT = 1e6  # a quarter of one reply


def measure(lab):
    contenders = line_up(lab)
    relays = {name: contenders[name] for name in ("socat", "run", "connect")}

    def sizes():
        return {name: procfs.rss(each.overhead()) for name, each in relays.items()}

    for each in relays.values():
        each.order("ping", 100)
    before = sizes()
    turns = Turns(contenders, lab.turns(40), lambda each: each.order("large", REPLIES_A_TURN))
    at_once = sizes()
    time.sleep(REST)
    later = sizes()

    targets = {"run": Target("≥", 0.6), "connect": Target("≥", 0.3)}
    compare("4 MiB replies", turns, "rate", MEGABYTES_A_SECOND, targets)
    rows = []
    for name in relays:
        kept = later[name] - before[name]
        verdict = "" if name == "socat" else Target("<", MOST_KEPT, MEGABYTES).judge(kept)
        rows.append([name, *map(MEGABYTES, [before[name], at_once[name], later[name], kept])])
        rows[-1].append(verdict)
    table(["RSS around them", "Before", "Just after", f"{REST} s later", "Kept", "Target"], rows)
