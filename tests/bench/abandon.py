"""Abandons HTTP sessions in every way, twice over, and shows what mcpvisor is left holding.

Usage: abandon.py MCPVISOR [SESSIONS]
"""

import http.client
import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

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


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return value


class Subject:
    def __init__(self, binary, folder):
        self.binary = binary
        self.env = {"HOME": folder, "MCPVISOR_RUNTIME_DIR": f"{folder}/run"}
        flags = ["--http", "0", "--no-auth", "--session-idle", "1s", "--linger", "5s", "--quiet"]
        command = [binary, "run", *flags, "--no-watch", "--", sys.executable, "-c", SERVER]
        self.popen = subprocess.Popen(command, env=self.env, cwd=folder)

    def status(self):
        return json.loads(subprocess.check_output([self.binary, "status", "--json"], env=self.env))

    def port(self):
        url = until(lambda: next((each["http"] for each in self.status()["supervisors"]), None))
        return int(url.rpartition(":")[2])

    def sessions(self):
        return sum(server["sessions"] for server in self.status()["servers"])

    def holdings(self):
        return {
            "processes": count_descendants(self.popen.pid),
            "descriptors": len(os.listdir(f"/proc/{self.popen.pid}/fd")),
            "sessions": self.sessions(),  # last, since asking takes a descriptor
        }

    def holdings_at_rest(self):
        time.sleep(1)  # for it to close the connection of the last `status`
        return self.holdings()

    def memory(self):
        pages = Path(f"/proc/{self.popen.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE")


def count_descendants(pid):
    try:
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    return sum(1 + count_descendants(child) for child in children)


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
    clients, peak = Clients(subject.port()), {}
    ways = [getattr(clients, name) for name in dir(clients) if name.startswith("leave_")]
    for start in range(0, count, WAVE):
        for number in range(start, min(start + WAVE, count)):
            ways[number % len(ways)]()
        peak = {name: max(held, peak.get(name, 0)) for name, held in subject.holdings().items()}
        assert until(lambda: subject.sessions() == 0), "sessions did not expire"
    clients.close()
    return peak


def measure(subject, count):
    subject.port()
    until(lambda: subject.holdings()["processes"] == 2)  # the keeper and the server
    at_start, memory, is_clean = subject.holdings_at_rest(), [subject.memory()], True
    print(f"at the start: {at_start}, RSS {memory[0] / 1e6:.2f} MB")
    for round in 1, 2:
        print(f"round {round}, most held: {abandon(subject, count)}")
        until(lambda: subject.holdings() == at_start)
        left = subject.holdings_at_rest()
        is_clean &= left == at_start
        memory.append(subject.memory())
        print(f"after {round * count}: {left}, RSS {memory[-1] / 1e6:.2f} MB")
    growth = memory[2] - memory[1]
    print(f"the second round added {growth / 1e6:.2f} MB")
    return is_clean and growth < MOST_GROWTH


def main(binary, count=100_000):
    with tempfile.TemporaryDirectory(prefix="mv-", dir="/tmp") as folder:
        subject = Subject(os.path.abspath(binary), folder)
        try:
            return 0 if measure(subject, int(count)) else 1
        finally:
            subject.popen.terminate()
            subject.popen.wait()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else __doc__)
