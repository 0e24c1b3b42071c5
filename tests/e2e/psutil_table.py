"""What processes.py needs, for a system without /proc."""

import os
from contextlib import suppress

import psutil

STATES = {psutil.STATUS_ZOMBIE: "Z", psutil.STATUS_DEAD: "X", psutil.STATUS_STOPPED: "T"}
BOOTED = psutil.boot_time()
all_pids = psutil.pids


def facts(pid):
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        ticks = round((process.create_time() - BOOTED) * 100)
        return STATES.get(process.status(), "S"), process.ppid(), ticks
    return None, 0, -1


def arguments(pid):
    with suppress(psutil.Error):
        return psutil.Process(pid).cmdline()
    return []


def has_variable(pid, name, value):
    with suppress(psutil.Error, OSError):
        return psutil.Process(pid).environ().get(name) == value
    return False


def send(process, number):
    if process.alive:
        os.kill(process.pid, number)
