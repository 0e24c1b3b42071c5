"""A scratch home for one benchmark, and the owner of every process that it starts."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

SERVER = ["./server", "src/stamp"]  # in a workspace


class Programs(NamedTuple):
    mcpvisor: Path
    driver: Path
    relay: Path
    server: Path

    @classmethod
    def inside(cls, build):
        return cls(build / "mcpvisor", *(build / f"tests/bench-{name}" for name in cls._fields[1:]))


def until(condition, what, seconds=30, pause=0.01):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(pause)
    return value


def find_program(name):
    if not (path := shutil.which(name)):
        raise FileNotFoundError(f"{name} is not on PATH; ./dev bench installs it")
    return path


def end(process):
    if process.stdin:
        with contextlib.suppress(BrokenPipeError):
            process.stdin.close()
    else:
        process.terminate()
    try:
        process.wait(15)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


class Lab(contextlib.ExitStack):
    def __init__(self, programs, turns, is_quick):
        super().__init__()
        self.programs = programs
        self.is_quick = is_quick
        self._turns = turns
        self.home = self._scratch("/tmp")  # whatever TMPDIR is, a socket's path must be short
        self.runtime = self.home / "runtime"
        self.env = {
            "HOME": str(self.home),
            "PATH": os.environ["PATH"],
            "MCPVISOR_RUNTIME_DIR": str(self.runtime),
        }
        self._log = self.enter_context(open(self.home / "log", "ab"))

    def turns(self, usual):
        return self._turns or (max(1, usual // 10) if self.is_quick else usual)

    def _scratch(self, parent):
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="mv-", dir=parent)))

    def folder_in_memory(self):
        """Where there is room: some disks take minutes to delete a large tree."""
        has_room = os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 1e9
        return self._scratch("/dev/shm" if has_room else "/tmp")

    def workspace(self, name, parent=None):
        """A folder in which SERVER runs, with its sources in src."""
        folder = (parent or self.home) / name
        if not folder.exists():
            (folder / "src").mkdir(parents=True)
            (folder / "src/stamp").write_text("first\n")
            (folder / "server").symlink_to(self.programs.server)
        return folder

    def start(self, command, **options):
        """It ends with the lab: by the end of its input if that is a pipe, else by SIGTERM."""
        usual = {"cwd": self.home, "env": self.env, "stdin": subprocess.DEVNULL}
        output = {"stdout": self._log, "stderr": self._log}
        process = subprocess.Popen(command, **usual | output | options)
        self.callback(end, process)
        return process

    def start_daemon(self):
        daemon = self.start([self.programs.mcpvisor, "serve"])
        until((self.runtime / "daemon.sock").exists, "the daemon")
        return daemon

    def ask(self, *arguments):
        """What a command of mcpvisor prints."""
        command = [self.programs.mcpvisor, *arguments]
        return subprocess.check_output(command, env=self.env, cwd=self.home, text=True, timeout=60)

    def last_log_lines(self):
        return "\n".join((self.home / "log").read_text(errors="replace").splitlines()[-20:])
