"""What the kernel says of processes. Sizes are in bytes."""

import os
from pathlib import Path


def threads(pid):
    return list(Path(f"/proc/{pid}/task").iterdir())


def tree(pid, but=None):
    """It and its descendants, except those that run the program `but`."""
    try:
        if but and os.path.samefile(f"/proc/{pid}/exe", but):
            return []
        children = " ".join((thread / "children").read_text() for thread in threads(pid))
    except (FileNotFoundError, ProcessLookupError):
        return []
    return [pid] + [each for child in children.split() for each in tree(int(child), but)]


def _total(path, *fields):
    rows = (line.split() for line in Path(path).read_text().splitlines())
    return sum(int(row[1]) for row in rows if row[0].rstrip(":") in fields)


def _memory(pids, *fields):
    return sum(1024 * _total(f"/proc/{pid}/smaps_rollup", *fields) for pid in pids)


def pss(pids):
    return _memory(pids, "Pss")


def rss(pids):
    return _memory(pids, "Rss")


def anonymous(pids):
    return _memory(pids, "Anonymous")


def context_switches(pids):
    kinds = "voluntary_ctxt_switches", "nonvoluntary_ctxt_switches"
    return sum(_total(thread / "status", *kinds) for pid in pids for thread in threads(pid))


def descriptors(pid):
    return list(Path(f"/proc/{pid}/fd").iterdir())


def _link(descriptor):
    try:
        return os.readlink(descriptor)
    except FileNotFoundError:
        return None


def tcp_listeners(pid):
    """Each as (whether its address is 127.0.0.1, port)."""
    open_files = set(map(_link, descriptors(pid)))
    tables = Path(f"/proc/{pid}/net").glob("tcp*")
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    ends = [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in open_files]
    return [(end[:-5] in ("0100007F", "7F000001"), int(end[-4:], 16)) for end in ends]
