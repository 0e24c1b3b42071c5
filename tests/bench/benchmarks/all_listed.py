"""The desk's 32 servers under `adopt` alone, each started before, until all are listed."""

from harness.desk import SETTLING_TIME, WINDOWS, Desk, project
from harness.launches import Launches

ADOPT = "adopt"


def measure(lab):
    launches = Launches(lab, ADOPT, [])
    windows = [(project(lab, name), {}) for name in WINDOWS]
    first = Desk(lab, launches.ways[ADOPT].commands, windows)
    first.wait(SETTLING_TIME)
    first.close()

    def launch(commands, patience):
        desk = Desk(lab, commands, windows, patience=patience)
        desk.close()
        assert desk.lists() == first.lists(), "the lists of tools differ"
        return {"time": desk.time}

    launches.report("Until all 32 are listed", launches.take_turns(lab.turns(3), launch), 0.45)
