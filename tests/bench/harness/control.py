"""A connection to the daemon's socket: for control or, once attached, an MCP session."""

import json
import socket

HANDSHAKE = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "bench", "version": "1"},
}


class Connection:
    def __init__(self, lab):
        self._socket = lab.enter_context(socket.socket(socket.AF_UNIX))
        self._socket.connect(str(lab.runtime / "daemon.sock"))
        self._socket.settimeout(120)
        self._reader = lab.enter_context(self._socket.makefile("rb"))
        self._last_id = 0
        self._caller = {"workspace": str(lab.home), "environment": lab.env}
        self.call("hello", protocol=1)

    def call(self, method, /, **params):
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=params)
        while "id" not in (answer := json.loads(self._reader.readline())):
            pass
        if answer["id"] != self._last_id or "error" in answer or answer["result"].get("isError"):
            raise RuntimeError(f"{method} got {answer}")
        return answer["result"]

    def call_from_home(self, method, /, **params):
        """As a caller in the lab's home folder and environment."""
        return self.call(method, **self._caller, **params)

    def open_session(self, name):
        self.call_from_home("server/attach", name=name)
        self.call("initialize", **HANDSHAKE)
        self._send(method="notifications/initialized")
        self.call("tools/call", name="small", arguments={})

    def await_ready(self, count):
        """After `events/subscribe`: returns when so many processes have become ready."""
        ready = set()
        while len(ready) < count:
            event = json.loads(self._reader.readline())["params"]
            if event["kind"] == "state" and event["state"] == "ready":
                ready.add(event["id"])

    def close(self):
        self._reader.close()
        self._socket.close()

    def _send(self, **message):
        line = json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":")) + "\n"
        self._socket.sendall(line.encode())
