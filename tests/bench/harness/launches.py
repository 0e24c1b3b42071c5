"""Ways to launch the desk's servers, against a registry that is quick, slow or down."""

import math
import statistics
from typing import NamedTuple

from harness import packages
from harness.contenders import Turns
from harness.desk import configure
from harness.editor import PATIENCE, NoAnswer
from harness.report import SECONDS, TIMES, Target, middle_half, table

OWN, NPX = "its own start", "plain npx"
SLOW = 0.5  # seconds for each answer
OUTAGE_PATIENCE = 20  # seconds; npm itself tries for over a minute


class Way(NamedTuple):
    commands: list
    delay: float = 0
    down: bool = False


class Launches:
    """The servers alone, behind npx, and as `adopt` with these flags leaves them."""

    def __init__(self, lab, name, flags):
        self._registry = packages.install(lab)
        self._name = name
        self._unanswered = []
        self.ways = {OWN: Way(packages.own_commands(lab))}
        for launcher, commands in (NPX, configure(lab, None)), (name, configure(lab, flags)):
            self.ways[launcher] = Way(commands)
            self.ways[f"{launcher}, registry at {SLOW * 1000:.0f} ms"] = Way(commands, delay=SLOW)
            self.ways[f"{launcher}, registry down"] = Way(commands, down=True)

    def take_turns(self, count, launch):
        """`launch` takes commands and the seconds to wait for an answer, and returns a "time"."""
        return Turns(self.ways, count, lambda way: self._try(way, launch), warm_ups=0)

    def _try(self, way, launch):
        if way not in self._unanswered:
            self._registry.delay, self._registry.down = way.delay, way.down
            self._registry.requests.clear()
            try:
                figures = launch(way.commands, OUTAGE_PATIENCE if way.down else PATIENCE)
                return figures | {"requests": len(self._registry.requests)}
            except NoAnswer:
                if not way.down:
                    raise
                self._unanswered.append(way)
        return {"time": math.inf}

    def report(self, title, turns, limit):
        rows = []
        for name, way in self.ways.items():
            if way in self._unanswered:
                ratio, cells = math.inf, [f"no answer in {OUTAGE_PATIENCE} s", "", "", ""]
            else:
                ratios = turns.ratios(name, NPX, "time")
                ratio = statistics.median(ratios)
                against = ["", ""] if name == NPX else [TIMES(ratio), middle_half(ratios, TIMES)]
                requests = max(turns.each(name, "requests"))
                cells = [SECONDS(turns.median(name, "time")), *against, requests]
            verdict = Target("≤", limit).judge(ratio) if name.startswith(self._name) else ""
            rows.append([name, *cells, verdict])
        header = ["Median", f"Against {NPX}", "Middle half of turns", "Most requests", "Target"]
        table([title, *header], rows)
