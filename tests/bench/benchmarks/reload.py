"""From a file's save to the answer to a call sent at once, which must be the new build's."""

import itertools
import statistics

from harness.contenders import Turns, line_up
from harness.report import MILLISECONDS, Target, middle_half, table

DEBOUNCE = 0.050  # the default
ALLOWANCE = 0.010


def measure(lab):
    contenders = line_up(lab, ["direct", "run", "connect"])
    stamps = (f"build{number}" for number in itertools.count())

    def save(contender):
        order = "save-and-restart" if contender is contenders["direct"] else "save"
        return contender.order(order, "src/stamp", next(stamps))

    turns = Turns(contenders, lab.turns(30), save)
    own = turns.median("direct", "seconds")
    rows = [["the server's own stop and start", MILLISECONDS(own), "", "", ""]]
    for name in "run", "connect":
        extras = [each - DEBOUNCE for each in turns.differences(name, "direct", "seconds")]
        extra = statistics.median(extras)
        figures = MILLISECONDS(turns.median(name, "seconds")), MILLISECONDS(extra)
        verdict = Target("≤", ALLOWANCE, MILLISECONDS).judge(extra)
        rows.append([name, *figures, middle_half(extras, MILLISECONDS), verdict])
    beyond = "Beyond that and the debounce"
    table(["Save to new answer", "Median", beyond, "Middle half of turns", "Target"], rows)
