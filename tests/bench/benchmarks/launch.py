"""From the spawn to the answer to `initialize`. `connect` finds its server running."""

from harness.contenders import Turns, line_up
from harness.report import MILLISECONDS, Target, compare


def measure(lab):
    turns = Turns(line_up(lab), lab.turns(100), lambda each: each.launch())
    compare("Launch to first answer", turns, "seconds", MILLISECONDS, {"run": Target("≤", 1)})
