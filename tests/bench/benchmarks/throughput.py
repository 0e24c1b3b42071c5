"""Small calls, 64 in flight."""

from harness.contenders import Turns, line_up
from harness.report import Target, compare, number


def measure(lab):
    turns = Turns(line_up(lab), lab.turns(60), lambda each: each.flood(64, milliseconds=20))
    targets = {"run": Target("≥", 0.7), "connect": Target("≥", 0.35)}
    compare("Calls a second, 64 in flight", turns, "rate", number, targets)
