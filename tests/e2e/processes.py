"""Processes as /proc shows them, known by pid and start time, so never taken for a stranger."""

import fcntl
import os
import signal
import sys
import termios
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from waiting import until


def read(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_bytes()
    except OSError:
        return b""


def stat(pid):
    """The fields of /proc/PID/stat from the state on; none if there is no such process."""
    return read(pid, "stat").rpartition(b")")[2].decode().split()


@dataclass(frozen=True)
class Process:
    pid: int
    started: int

    @classmethod
    def of(cls, pid):
        fields = stat(pid)
        return cls(pid, int(fields[19]) if fields else -1)

    @property
    def state(self):
        fields = stat(self.pid)
        return fields[0] if fields and int(fields[19]) == self.started else None

    @property
    def alive(self):
        return self.state not in (None, "Z", "X")

    @property
    def parent(self):
        return Process.of(int(stat(self.pid)[1]))

    @property
    def children(self):
        return [Process.of(pid) for pid in all_pids() if stat(pid)[1:2] == [str(self.pid)]]

    @property
    def command(self):
        return read(self.pid, "cmdline").replace(b"\0", b" ").decode(errors="replace").strip()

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
            pidfd = os.pidfd_open(self.pid)
            try:
                if self.alive:
                    signal.pidfd_send_signal(pidfd, number)
            finally:
                os.close(pidfd)


def all_pids():
    return [int(name) for name in os.listdir("/proc") if name.isdigit()]


def with_variable(name, value):
    """The processes that were started with this in their environment."""
    entry = f"{name}={value}".encode()
    candidates = [Process.of(pid) for pid in all_pids() if entry in read(pid, "environ")]
    return {found for found in candidates if entry in read(found.pid, "environ").split(b"\0")}
