"""Configs, `connect` clients and control connections, for tests of the daemon."""

import json
import socket

from client import Client
from processes import Process
from project import MCPVISOR, PYTHON
from waiting import until


class Control(Client):
    """The control protocol, on a socket or on the stdio of `mcpvisor rpc`."""

    def ask(self, method, **params):
        answer = self.request(method, params)
        assert "result" in answer, answer
        return answer["result"]

    def refusal(self, method, **params):
        return self.request(method, params)["error"]

    def event(self, **fields):
        def find():
            events = [message["params"] for message in self.received("event")]
            return next((e for e in events if fields.items() <= e.items()), None)

        return self.until(find, f"an event with {fields}")


class Daemon:
    def __init__(self, project):
        self.project = project
        self.config = project / "servers.json"
        self.sockets = []

    @staticmethod
    def entry(habits=None, **keys):
        arguments = ["app.py", *([json.dumps(habits)] if habits else [])]
        return {"command": PYTHON, "args": arguments, "watch": [], **keys}

    def configure(self, **servers):
        self.project.write("draft", json.dumps({"mcpServers": servers})).rename(self.config)

    def serve(self, *flags, **servers):
        self.configure(**servers)
        program = self.project.launch(MCPVISOR, "serve", "-c", self.config, *flags)
        until(lambda: self.ready().keys() == servers.keys(), "its servers to be ready")
        return program

    def dial(self, name="a", **options):
        return self.project.launch(MCPVISOR, "connect", name, "-c", self.config, **options)

    def connect(self, name="a", **options):
        program = self.dial(name, **options)
        program.greet()
        return program

    def control(self, path=None):
        end = socket.socket(socket.AF_UNIX)
        self.sockets.append(end)
        end.connect(str(path or self.project.runtime / "daemon.sock"))
        return Control(end, end)

    def rpc(self):
        """The program, and the control protocol on its stdio."""
        program = self.project.launch(MCPVISOR, "rpc")
        return program, Control(program.writer, program.reader)

    def status(self, *words):
        done = self.project.cli("status", "--json", *words)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def rows(self):
        return self.status()["servers"]

    def row(self, name="a"):
        return next((row for row in self.rows() if row["name"] == name), {})

    def ready(self):
        return {row["name"]: row["pid"] for row in self.rows() if row["state"] == "ready"}

    def process(self):
        pids = [s["pid"] for s in self.status()["supervisors"] if s["kind"] == "daemon"]
        assert len(pids) <= 1
        return Process.of(pids[0]) if pids else None

    def close(self):
        for end in self.sockets:
            end.close()
        self.project.cli("shutdown", "--no-wait")
