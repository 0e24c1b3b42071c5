"""Processes, known by pid and start time, so never taken for a stranger."""

import fcntl
import os
import signal
import sys
import termios
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from waiting import until

if sys.platform == "linux" and "MCPVISOR_TEST_PSUTIL" not in os.environ:
    import proc_table as table
else:
    import psutil_table as table


@dataclass(frozen=True)
class Process:
    pid: int
    started: int

    @classmethod
    def of(cls, pid):
        return cls(pid, table.facts(pid)[2])

    @property
    def state(self):
        state, _, started = table.facts(self.pid)
        return state if started == self.started else None

    @property
    def alive(self):
        return self.state not in (None, "Z", "X")

    @property
    def parent(self):
        return Process.of(table.facts(self.pid)[1])

    @property
    def children(self):
        return [Process.of(pid) for pid in table.all_pids() if table.facts(pid)[1] == self.pid]

    @property
    def command(self):
        return " ".join(table.arguments(self.pid)).strip()

    def unread(self, fd):
        """How many bytes lie in the pipe that it has open as `fd`."""
        pipe = os.open(f"/proc/{self.pid}/fd/{fd}", os.O_RDONLY | os.O_NONBLOCK)
        try:
            return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)
        finally:
            os.close(pipe)

    @contextmanager
    def suspended(self):
        self.send(signal.SIGSTOP)
        until(lambda: self.state == "T", "it to stop")
        yield
        self.send(signal.SIGCONT)

    def send(self, number):
        with suppress(ProcessLookupError):
            table.send(self, number)


def with_variable(name, value):
    """The processes that were started with this in their environment."""
    pids = [pid for pid in table.all_pids() if table.has_variable(pid, name, str(value))]
    # Asked again, so that the variable and the start time are those of one process.
    return {one for one in map(Process.of, pids) if table.has_variable(one.pid, name, str(value))}
