"""A row's project in a scratch home, and a client of its server."""

import os
import re
import shlex
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from client import Client, text_of
from processes import with_variable
from servers import STARTED
from shelf import MODULES, TOOLS
from waiting import PATIENCE, until

MCPVISOR = Path(os.environ.get("MCPVISOR", TOOLS.parents[1] / "mcpvisor")).resolve()
# Without their install scripts, bun and pnpm have only stand-ins in .bin.
NATIVE = sorted([*MODULES.glob("@oven/*/bin"), *MODULES.glob("@pnpm/exe.*")])
PROGRAMS = [*NATIVE, MODULES / ".bin", TOOLS / "bin"]
IGNORED = "node_modules dist .venv __pycache__ target classes .env".replace(" ", "\n")


class Workshop:
    def __init__(self, row, root, shelf):
        self.row, self.root, self.top = row, root, root / "work/demo"
        (root / "home").mkdir()
        self.env = {
            "HOME": str(root / "home"),
            "PATH": os.pathsep.join([*map(str, PROGRAMS), os.environ["PATH"]]),
            "MCPVISOR_RUNTIME_DIR": str(root / "run"),
            "SHELF": str(shelf),
            "npm_config_offline": "true",
            "npm_config_audit": "false",
            "npm_config_update_notifier": "false",
            "pnpm_config_offline": "true",
            "pnpm_config_update_notifier": "false",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(shelf),
            "UV_OFFLINE": "1",
            "UV_FIND_LINKS": str(shelf),
            "GOPROXY": "off",
            "CGO_ENABLED": "0",
            "CARGO_NET_OFFLINE": "true",
            **row.variables,
        }
        for path, text in (row.files | {".gitignore": IGNORED}).items():
            (self.top / path).parent.mkdir(parents=True, exist_ok=True)
            (self.top / path).write_text(text)
        for command in "git init --quiet", row.setup, row.build:
            self.shell(command)

    def shell(self, command):
        options = {"cwd": self.top, "env": self.env, "stdin": subprocess.DEVNULL}
        subprocess.run(command, shell=True, check=True, timeout=4 * PATIENCE, **options)

    def edit(self, mark):
        """Saves each file that holds the mark, builds, and returns the mark's new value."""
        for path in map(self.top.joinpath, self.row.holders(mark)):
            text = path.read_text()
            # A longer one, as Python trusts its bytecode for a source of the same size and second.
            value = re.search(rf"\b{mark}-(\d+)", text)[1] + "0"
            path.write_text(re.sub(rf"\b{mark}-\d+", f"{mark}-{value}", text))
        self.shell(self.row.build)
        return value

    def upgrade(self):
        self.shell(self.row.upgrade)
        self.shell(self.row.build)
        return "2"

    @contextmanager
    def serve(self, *options, **variables):
        command = [MCPVISOR, "run", *options, "--", *shlex.split(self.row.command)]
        with tempfile.NamedTemporaryFile(dir=self.root) as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            folder = self.top / self.row.folder
            process = subprocess.Popen(command, cwd=folder, env=self.env | variables, **pipes)
            try:
                yield Session(process, Path(log.name))
            finally:
                process.stdin.close()
                try:
                    process.wait(PATIENCE)
                    until(lambda: not self.processes(), "all of its processes to end")
                finally:
                    for survivor in self.processes():
                        survivor.send(signal.SIGKILL)
                    process.stdout.close()
                    print(Path(log.name).read_text(errors="replace"))

    def processes(self):
        return with_variable("MCPVISOR_RUNTIME_DIR", self.env["MCPVISOR_RUNTIME_DIR"])


class Session:
    def __init__(self, process, log):
        self._log = log
        self.client = Client(process.stdin, process.stdout)
        self.client.greet()

    def marks(self):
        """Those of one call, such as {"pid": "57", "entry": "1"}."""
        answer = self.client.answer(self.client.begin_call("marks"))
        assert "result" in answer and not answer["result"].get("isError"), text_of(answer)
        return dict(re.findall(r"\b([a-z]+)-(\d+)", answer["result"]["content"][0]["text"]))

    def starts(self):
        return self._log.read_text(errors="replace").count(STARTED)
