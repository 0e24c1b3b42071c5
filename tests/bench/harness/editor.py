"""An editor's side of stdio: it launches its servers together, and keeps each one's lists."""

import itertools
import json
import os
import select
import subprocess
import time

from harness import procfs
from harness.clients import EDITOR
from harness.lab import end

META = "io.modelcontextprotocol/"
PATIENCE = 180  # seconds


class NoAnswer(Exception):
    pass


class Connection:
    def __init__(self, lab, command, folder, client=EDITOR, variables=None):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        env = lab.env | (variables or {})
        self.process = lab.start(command, cwd=folder, env=env, bufsize=0, **pipes)
        self.lists = {}  # by kind, as a client that heeds each announcement holds them
        self._folder, self._client = folder, client
        self._unread = b""
        self._ids = itertools.count(1)
        self._awaited = {}  # what takes each answer, by id
        self._meta = {}
        if client.probes:
            self._meta["_meta"] = {
                META + "protocolVersion": "2026-07-28",
                META + "clientInfo": client.hello["clientInfo"],
                META + "clientCapabilities": client.hello["capabilities"],
            }
            self._ask("server/discover", self._take_discovery)
        else:
            self._initialize()

    def fileno(self):
        return self.process.stdout.fileno()

    def is_waiting(self):
        return bool(self._awaited)

    def has_child(self):
        return len(procfs.tree(self.process.pid)) > 1

    def call(self, tool, arguments=None):
        answer = self.try_call(tool, arguments or {})
        assert "result" in answer and not answer["result"].get("isError"), answer

    def try_call(self, tool, arguments, seconds=PATIENCE):
        """Returns the answer's result or error, under that key."""
        answer = {}
        self._ask("tools/call", answer.update, name=tool, arguments=arguments)
        await_all([self], seconds=seconds)
        return {key: answer[key] for key in ("result", "error") if key in answer}

    def read(self):
        if not (data := os.read(self.fileno(), 1 << 20)):
            raise NoAnswer(f"{self.process.args} has ended")
        *lines, self._unread = (self._unread + data).split(b"\n")
        for message in map(json.loads, lines):
            method = message.get("method", "")
            if message.get("id") == "listen":
                pass  # the server has refused or ended it
            elif not method:
                self._awaited.pop(message["id"])(message)
            elif method == "roots/list":
                self._send(id=message["id"], result={"roots": [{"uri": self._folder.as_uri()}]})
            elif method.endswith("/list_changed") and method.split("/")[1] in self.lists:
                self._list(method.split("/")[1])

    def _send(self, **message):
        line = json.dumps({"jsonrpc": "2.0", **message}, separators=",:")
        self.process.stdin.write(line.encode() + b"\n")

    def _ask(self, method, take, /, **params):
        self._awaited[id := next(self._ids)] = take
        self._send(id=id, method=method, params=params | self._meta)

    def _take_discovery(self, answer):
        if "error" in answer:
            return self._initialize()
        self._list_all(answer)
        offers = answer["result"]["capabilities"]
        changes = {
            f"{kind}ListChanged": True for kind in self.lists if offers[kind].get("listChanged")
        }
        if changes:
            params = {"notifications": changes, **self._meta}
            self._send(id="listen", method="subscriptions/listen", params=params)

    def _initialize(self):
        def take(answer):
            self._send(method="notifications/initialized")
            self._list_all(answer)

        self._meta = {}
        self._ask("initialize", take, **self._client.hello)

    def _list_all(self, greeting):
        for kind in self._client.lists:
            if kind in greeting["result"]["capabilities"]:
                self._list(kind)

    def _list(self, kind):
        def take(answer):
            assert "nextCursor" not in answer["result"], f"{self.process.args} lists in pages"
            self.lists[kind] = answer["result"][kind]

        self.lists.setdefault(kind, None)
        self._ask(f"{kind}/list", take)


def attend(connections, seconds):
    """Takes what has come, or what comes first in that time."""
    for connection in select.select(connections, [], [], seconds)[0]:
        connection.read()


def await_all(connections, then=lambda connection: None, seconds=PATIENCE):
    """Until every request has its answer. Each connection goes to `then` as it gets its last.

    If an answer doesn't come, it ends them all.
    """
    deadline = time.monotonic() + seconds
    try:
        while waiting := [each for each in connections if each.is_waiting()]:
            if time.monotonic() > deadline:
                raise NoAnswer(f"waited {seconds} s for {waiting[0].process.args}")
            attend(connections, 1)
            for connection in waiting:
                if not connection.is_waiting():
                    then(connection)
    except NoAnswer:
        for connection in connections:
            connection.process.terminate()  # npm reads no input while it waits for its registry
        close_all(connections)
        raise


def close_all(connections):
    for connection in connections:
        connection.process.stdin.close()
    for connection in connections:
        end(connection.process)
        connection.process.stdout.close()
