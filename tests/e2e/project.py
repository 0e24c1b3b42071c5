"""A scratch project, with a home and a runtime folder of its own, and what is started in it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import processes
from client import LEGACY, Client
from processes import Process
from waiting import PATIENCE, until

REPOSITORY = Path(__file__).resolve().parents[2]
FIXTURE = REPOSITORY / "tests/fixtures/server.py"
MCPVISOR = os.path.abspath(os.environ.get("MCPVISOR", REPOSITORY / "build/mcpvisor"))
PYTHON = sys.executable
SERVER = (PYTHON, "app.py")
PASSED_ON = ("ASAN_OPTIONS", "UBSAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS")
SANITIZER_REPORTS = ("ERROR: AddressSanitizer", "ERROR: LeakSanitizer", ": runtime error: ")


class Program(Client):
    """A process that the test has started, with a client on its stdio."""

    def __init__(self, popen, stderr_path, era, capabilities):
        super().__init__(popen.stdin, popen.stdout, era, capabilities)
        self.popen = popen
        self.process = Process.of(popen.pid)
        self.stderr_path = stderr_path

    @property
    def stderr(self):
        return self.stderr_path.read_text(errors="replace")

    def expect_stderr(self, text, count=1):
        self.until(lambda: self.stderr.count(text) >= count, f"{count} of {text!r} on stderr")

    def wait(self):
        """Returns the exit status."""
        self.until(lambda: self.popen.poll() is not None, "it to exit")
        return self.popen.returncode

    def finish(self):
        """Leaves as a well-behaved client does, and returns the exit status."""
        self.close_input()
        self.read_to_end()
        return self.wait()


class Project:
    def __init__(self):
        # Not pytest's own folder, whose path is too long for a Unix socket.
        self.root = Path(tempfile.mkdtemp(prefix="mv-", dir="/tmp")).resolve()
        self.home = self.root / "home"
        self.runtime = self.root / "run"
        self.folder = self.root / "weather"
        for folder in (self.home, self.runtime, self.folder):
            folder.mkdir(mode=0o700)
        self.journal_path = self.root / "journal"
        self.env = {
            "HOME": str(self.home),
            "PATH": os.environ.get("PATH", os.defpath),
            "MCPVISOR_RUNTIME_DIR": str(self.runtime),
            "E2E_ROOT": str(self.root),
            **{name: os.environ[name] for name in PASSED_ON if name in os.environ},
        }
        self.programs = []
        self.server()

    def __truediv__(self, name):
        return self.folder / name

    def write(self, name, text, mode=None):
        """Writes in place. A relative name is beneath the project's folder."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        if mode is not None:
            path.chmod(mode)
        return path

    def backdate(self, name):
        """Makes a file, or a folder and all in it, older than any build."""
        for path in [self / name, *(self / name).glob("**/*")]:
            os.utime(path, (1, 1))

    def read(self, name):
        return (self.folder / name).read_text()

    def source(self, prelude="", version_from=None, **options):
        """The fixture server with these habits; `version_from` is a Python expression."""
        habits = repr({"journal": str(self.journal_path), **options})
        if version_from:
            habits += f" | {{'version': {version_from}}}"
        text = FIXTURE.read_text().replace("OPTIONS = {}", f"{prelude}\nOPTIONS = {habits}", 1)
        return f"#!{PYTHON}\n{text}"

    def server(self, name="app.py", **options):
        return self.write(name, self.source(**options), 0o755)

    def gate(self, name="gate"):
        """A path, outside what is watched, for a server to wait for; `open_gate` ends the wait."""
        return str(self.root / name)

    def open_gate(self, name="gate"):
        Path(self.gate(name)).touch()

    def journal(self, event=None):
        text = self.journal_path.read_text() if self.journal_path.exists() else ""
        entries = map(json.loads, text.split("\n")[:-1])
        return [entry for entry in entries if event in (None, entry["event"])]

    def starts(self):
        return self.journal("start")

    def messages(self, method=None, pid=None):
        """What the servers have read."""
        return [
            entry["message"]
            for entry in self.journal("message")
            if method in (None, entry["message"].get("method")) and pid in (None, entry["pid"])
        ]

    def calls(self, tool):
        return [m for m in self.messages("tools/call") if m.get("params", {}).get("name") == tool]

    def logs(self):
        return sorted((self.home / ".local/state/mcpvisor/logs").glob("*"))

    def records(self, kind):
        """The keepers' files of a kind, without any draft that has yet to be renamed."""
        return [file for file in self.runtime.glob(f"{kind}-tree-*") if file.name.count(".") == 3]

    def environment(self, changes=None):
        """A value of None takes a variable away."""
        merged = {**self.env, **(changes or {})}
        return {name: str(value) for name, value in merged.items() if value is not None}

    def launch(self, *argv, era=LEGACY, capabilities=None, env=None, **popen_options):
        """Starts any program. Its stderr goes to a file unless `stderr` is given."""
        stderr_path = self.root / f"stderr-{len(self.programs)}"
        with stderr_path.open("ab") as stderr:
            defaults = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr)
            popen = subprocess.Popen(
                [str(word) for word in argv],
                env=self.environment(env),
                start_new_session=True,
                bufsize=0,
                **{**defaults, "cwd": self.folder, **popen_options},
            )
        self.programs.append(Program(popen, stderr_path, era, capabilities))
        return self.programs[-1]

    def start(self, *flags, command=SERVER, verb="run", under=(), **options):
        """Starts `mcpvisor run FLAGS -- COMMAND`, behind the words `under`, and says nothing."""
        return self.launch(*under, MCPVISOR, verb, *flags, "--", *command, **options)

    def run(self, *flags, **options):
        """The same, greeted."""
        program = self.start(*flags, **options)
        program.greeting = program.greet()
        return program

    def session(self, *flags, **options):
        """Greets a `run` and leaves, and returns its stderr."""
        program = self.run(*flags, **options)
        assert program.finish() == 0
        return program.stderr

    def cli(self, *words, input="", env=None, **options):
        """Runs mcpvisor to its end, and returns the `CompletedProcess`, in text."""
        done = subprocess.run(
            [MCPVISOR, *map(str, words)],
            env=self.environment(env),
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            start_new_session=True,
            **{"cwd": self.folder, **({} if "stdin" in options else {"input": input}), **options},
        )
        assert not any(report in done.stderr for report in SANITIZER_REPORTS), done.stderr
        return done

    def processes(self):
        """Every living process that this test has started, however indirectly."""
        found = {program.process for program in self.programs}
        found |= {Process(e["pid"], e["started"]) for e in self.journal() if "started" in e}
        found |= processes.with_variable("E2E_ROOT", self.root)
        found |= processes.with_variable("HOME", self.home)
        return {process for process in found if process.alive}

    def expect_nothing_left(self):
        try:
            until(lambda: not self.processes())
        except AssertionError:
            left = [f"{process.pid}: {process.command}" for process in self.processes()]
            raise AssertionError(f"left behind: {left}") from None

    def close(self):
        """Ends what the test started itself; all else must then go without help."""
        try:
            running = [program for program in self.programs if program.popen.poll() is None]
            for program in running:
                program.process.send(signal.SIGTERM)
                # Only if it is stopped: SIGCONT hangs LeakSanitizer's check at exit.
                if program.process.state == "T":
                    program.process.send(signal.SIGCONT)
            self.expect_nothing_left()
        finally:
            while left := self.processes():
                for process in left:
                    process.send(signal.SIGKILL)
            stderr = "\n".join(program.stderr for program in self.programs)
            print(stderr[-6000:], file=sys.stderr)  # pytest shows it if the test has failed
            statuses = [self._release(program) for program in self.programs]
            subprocess.run(["chmod", "-R", "u+rwX", self.root], check=False)
            shutil.rmtree(self.root)
        assert not any(report in stderr for report in SANITIZER_REPORTS), stderr[-6000:]
        assert not {-signal.SIGSEGV, -signal.SIGABRT} & set(statuses), f"a crash: {statuses}"

    @staticmethod
    def _release(program):
        popen = program.popen
        for stream in filter(None, (popen.stdin, popen.stdout, popen.stderr)):
            stream.close()
        return popen.wait()
