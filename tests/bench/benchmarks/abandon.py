"""Abandons HTTP sessions in every way, twice over, and shows what mcpvisor is left holding."""

import http.client
import json
import socket
import struct
import sys
import time
from contextlib import suppress

from harness import procfs
from harness.lab import until
from harness.report import MEGABYTES, Target, table

WAVE = 2500  # sessions abandoned before waiting for them to expire; a quarter of the limit
MOST_GROWTH = 1_000_000

# It answers nothing but the handshake, so every call stays in flight.
SERVER = """
import json, sys
for message in map(json.loads, sys.stdin):
    if message.get("method") == "initialize":
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": {}}), flush=True)
"""
CALL = {"id": 2, "method": "tools/call", "params": {"name": "forever"}}


class Subject:
    def __init__(self, lab):
        self.lab = lab
        flags = ["--http", "0", "--no-auth", "--session-idle", "1s", "--linger", "5s", "--quiet"]
        server = ["--no-watch", "--", sys.executable, "-c", SERVER]
        self.pid = lab.start([lab.programs.mcpvisor, "run", *flags, *server]).pid
        [(_, self.port)] = until(lambda: procfs.tcp_listeners(self.pid), "its port")

    def sessions(self):
        status = json.loads(self.lab.ask("status", "--json"))
        return sum(server["sessions"] for server in status["servers"])

    def holdings(self):
        return {
            "Processes": len(procfs.tree(self.pid)) - 1,
            "Descriptors": len(procfs.descriptors(self.pid)),
            "Sessions": self.sessions(),  # last, since asking takes a descriptor
        }

    def holdings_at_rest(self):
        time.sleep(1)  # for it to close the connection of the last `status`
        return self.holdings()


def compose(verb, path, session=None, message=None):
    body = json.dumps({"jsonrpc": "2.0", **message}) if message else ""
    lines = [f"{verb} {path} HTTP/1.1", "Host: localhost", "Content-Type: application/json"]
    lines += [f"Mcp-Session-Id: {session}"] if session else []
    return "\r\n".join([*lines, f"Content-Length: {len(body)}", "", body]).encode()


class Clients:
    """Each `leave_*` opens one session, and walks away from it."""

    def __init__(self, port):
        self.address = ("127.0.0.1", port)
        self.shared = socket.create_connection(self.address, timeout=30)
        self.reader = self.shared.makefile("rb")
        self.count = 0

    def close(self):
        self.reader.close()
        self.shared.close()

    def open_session(self):
        self.count += 1
        # Three kinds of client, so three processes.
        params = {"protocolVersion": "2025-11-25", "capabilities": {f"kind{self.count % 3}": {}}}
        hello = {"id": 1, "method": "initialize", "params": params}
        self.shared.sendall(compose("POST", "/mcp", message=hello))
        status, headers = self.reader.readline(), http.client.parse_headers(self.reader)
        body = self.reader.read(int(headers["Content-Length"]))
        assert b" 200 " in status and b'"result"' in body, body
        return headers["Mcp-Session-Id"]

    def hang_up_after(self, data, await_stream=False):
        with socket.create_connection(self.address, timeout=30) as connection:
            connection.sendall(data)
            assert not await_stream or b" 200 " in connection.recv(4096)
            if self.count // 4 % 2:  # with a reset, as when the client is killed
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def leave_silently(self):
        self.open_session()

    def leave_mid_request(self):
        self.hang_up_after(compose("POST", "/mcp", self.open_session(), CALL)[:-10])

    def leave_mid_call(self):
        self.hang_up_after(compose("POST", "/mcp", self.open_session(), CALL))

    def leave_mid_stream(self):
        self.hang_up_after(compose("GET", "/mcp", self.open_session()), await_stream=True)

    def leave_2024_stream(self):
        self.hang_up_after(compose("GET", "/sse"), await_stream=True)


def abandon(subject, count):
    """Returns the most that was seen held."""
    clients, peak = Clients(subject.port), {}
    ways = [getattr(clients, name) for name in dir(clients) if name.startswith("leave_")]
    for start in range(0, count, WAVE):
        for number in range(start, min(start + WAVE, count)):
            ways[number % len(ways)]()
        peak = {name: max(held, peak.get(name, 0)) for name, held in subject.holdings().items()}
        until(lambda: subject.sessions() == 0, "the sessions to expire", pause=0.1)
    clients.close()
    return peak


def measure(lab):
    subject, count = Subject(lab), 500 if lab.is_quick else 100_000
    until(lambda: subject.holdings()["Processes"] == 2, "the keeper and the server")
    at_start, sizes = subject.holdings_at_rest(), [procfs.rss([subject.pid])]
    rows = [["At the start", *at_start.values(), MEGABYTES(sizes[0]), ""]]
    for round in 1, 2:
        rows.append([f"Most seen in round {round}", *abandon(subject, count).values(), "", ""])
        with suppress(TimeoutError):
            until(lambda: subject.holdings() == at_start, "it to let go", pause=0.1)
        left = subject.holdings_at_rest()
        sizes.append(procfs.rss([subject.pid]))
        leaks = sum(abs(left[name] - at_start[name]) for name in left)
        verdict = "left over " + Target("=", 0, str).judge(leaks)
        rows.append([f"After {round * count:,}", *left.values(), MEGABYTES(sizes[-1]), verdict])
    growth = sizes[2] - sizes[1]
    verdict = Target("<", MOST_GROWTH, MEGABYTES).judge(growth)
    rows.append(["Added by round 2", "", "", "", MEGABYTES(growth), verdict])
    table(["Abandoned HTTP sessions", *at_start, "mcpvisor's RSS", "Target"], rows)
