"""`run` with spans on, against `run` without."""

import os

from harness.contenders import Contender, Turns
from harness.report import MICROSECONDS, compare, number

OFF, ON = "spans off", "spans on"


def measure(lab):
    runs = {OFF: Contender(lab, "run"), ON: Contender(lab, "run", "--otlp-file", os.devnull)}
    turns = Turns(runs, lab.turns(60), lambda each: each.order("ping", 500))
    compare("Round trip, median", turns, "median", MICROSECONDS, {}, baseline=OFF)
    turns = Turns(runs, lab.turns(60), lambda each: each.flood(64, milliseconds=20))
    compare("Calls a second, 64 in flight", turns, "rate", number, {}, baseline=OFF)
