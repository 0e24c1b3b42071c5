"""The PSS of everything between driver and server, after some traffic."""

from harness import procfs
from harness.contenders import Contender, Turns
from harness.lab import end
from harness.report import MEGABYTES, Target, compare


def weigh(lab, name):
    """Alone, since another mcpvisor would take a share of its pages."""
    daemon = lab.start_daemon() if name == "connect" else None
    contender = Contender(lab, name, daemon=daemon)
    contender.flood(64, calls=5000)
    processes = contender.overhead()
    sizes = {"pss": procfs.pss(processes), "anonymous": procfs.anonymous(processes)}
    contender.close()
    if daemon:
        end(daemon)
    return sizes


def measure(lab):
    names = {name: name for name in ("socat", "run", "connect")}
    turns = Turns(names, lab.turns(10), lambda name: weigh(lab, name))
    compare("PSS, with keeper and daemon", turns, "pss", MEGABYTES, {"run": Target("≤", 1)})
    compare("Anonymous memory alone", turns, "anonymous", MEGABYTES, {})
