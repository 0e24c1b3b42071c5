"""A raw JSON-RPC client for either protocol era, over any pair of descriptors.

It has no thread: bytes move only while a test waits through it, so a test that stops waiting is a
client that has stopped reading.
"""

import itertools
import json
import os
import select

from waiting import until

LEGACY = "2025-11-25"
MODERN = "2026-07-28"
META = "io.modelcontextprotocol/"
IDENTITY = {"name": "e2e", "version": "1"}


def text_of(answer):
    """The words of an answer, be it a tool's result or an error."""
    if "error" in answer:
        return answer["error"]["message"]
    return "\n".join(part["text"] for part in answer["result"]["content"])


def value_of(answer):
    """What a tool of the fixture server returned."""
    assert "result" in answer and not answer["result"].get("isError"), answer
    own, *notes = answer["result"]["content"]
    assert all(note["text"].startswith("mcpvisor: ") for note in notes), answer
    return json.loads(own["text"])


def failure_of(answer):
    """The text of a tool call that has failed in the way that a model gets to read."""
    assert answer.get("result", {}).get("isError") is True, answer
    return text_of(answer)


class Client:
    def __init__(self, writer, reader, era=LEGACY, capabilities=None):
        """`writer` and `reader` have `fileno` and `close`: pipes, or one socket twice."""
        self.writer, self.reader, self.era = writer, reader, era
        self.capabilities = capabilities or {}
        self.lines = []  # as they came, without the line end
        self.messages = []  # the same, parsed
        self.unsent = bytearray()
        self.roots = None  # URIs; if it has any list of them, it answers `roots/list` by itself
        self.is_reading = True
        self.has_ended = False
        self._partial = bytearray()
        self._answers = {}
        self._ids = itertools.count(1)
        for end in filter(None, (writer, reader)):
            os.set_blocking(end.fileno(), False)

    def pump(self, timeout=0):
        """Moves bytes both ways, waiting up to `timeout` for the chance."""
        readers = [self.reader] if self.reader and self.is_reading and not self.has_ended else []
        writers = [self.writer] if self.unsent else []
        readable, writable, _ = select.select(readers, writers, [], timeout)
        if writable:
            try:
                del self.unsent[: os.write(self.writer.fileno(), self.unsent[: 1 << 18])]
            except (BrokenPipeError, ConnectionResetError):
                self.unsent.clear()
        if readable:
            try:
                self._take(os.read(self.reader.fileno(), 1 << 20))
            except ConnectionResetError:
                self.has_ended = True

    def _take(self, data):
        self.has_ended = not data
        self._partial += data
        if b"\n" not in data:
            return
        *lines, self._partial = self._partial.split(b"\n")
        for line in lines:
            message = json.loads(line.decode(errors="surrogateescape"))
            self.lines.append(bytes(line))
            self.messages.append(message)
            for part in message if isinstance(message, list) else [message]:
                assert part.get("jsonrpc") == "2.0", f"not JSON-RPC: {line[:200]}"
                if "method" not in part:
                    self._answers.setdefault(part.get("id"), []).append(part)
                elif part["method"] == "roots/list" and self.roots is not None:
                    result = {"roots": [{"uri": uri} for uri in self.roots]}
                    reply = {"jsonrpc": "2.0", "id": part["id"], "result": result}
                    self.unsent += json.dumps(reply).encode() + b"\n"

    def until(self, condition, what="a condition"):
        return until(condition, what, self.pump)

    def send_bytes(self, data):
        self.unsent += data
        self.pump()

    def send(self, **message):
        self.send_bytes(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def flush(self):
        self.until(lambda: not self.unsent, "the peer to take our bytes")

    def notify(self, method, **params):
        self.send(method=method, params=params)

    def compose(self, method, params=None, id=None):
        params = dict(params or {})
        if self.era == MODERN:
            params["_meta"] = {
                META + "protocolVersion": MODERN,
                META + "clientCapabilities": self.capabilities,
                META + "clientInfo": IDENTITY,
                **params.get("_meta", {}),
            }
        id = next(self._ids) if id is None else id
        return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}

    def begin(self, method, params=None, id=None):
        """Sends a request and returns its id."""
        request = self.compose(method, params, id)
        self.send(**request)
        return request["id"]

    def begin_call(self, tool, /, **arguments):
        return self.begin("tools/call", {"name": tool, "arguments": arguments})

    def begin_greeting(self):
        if self.era == MODERN:
            return self.begin("server/discover")
        params = {"protocolVersion": self.era, "capabilities": self.capabilities}
        return self.begin("initialize", {**params, "clientInfo": IDENTITY})

    def answers(self, id):
        """All that have come for this id; None stands for an error that names no request."""
        return self._answers.get(id, [])

    def answer(self, id):
        self.until(lambda: self.answers(id) or self.has_ended, f"the answer to {id!r}")
        assert len(self.answers(id)) == 1, f"answers to {id!r}: {self.answers(id)}"
        return self.answers(id)[0]

    def request(self, method, params=None):
        return self.answer(self.begin(method, params))

    def call(self, tool, /, **arguments):
        return value_of(self.answer(self.begin_call(tool, **arguments)))

    def failed_call(self, tool, /, **arguments):
        return failure_of(self.answer(self.begin_call(tool, **arguments)))

    def greet(self):
        """Opens the conversation as its era has it, and returns the server's result."""
        answer = self.answer(self.begin_greeting())
        assert "result" in answer, answer
        if self.era != MODERN:
            self.notify("notifications/initialized")
        return answer["result"]

    def version(self):
        return self.call("whoami")["version"]

    def pid(self):
        return self.call("whoami")["pid"]

    def tools(self):
        return [tool["name"] for tool in self.request("tools/list")["result"]["tools"]]

    def all_tools(self):
        names, params = [], {}
        while True:
            page = self.request("tools/list", params)["result"]
            names += [tool["name"] for tool in page["tools"]]
            if "nextCursor" not in page:
                return names
            params = {"cursor": page["nextCursor"]}

    def received(self, method):
        """The peer's notifications or requests of this method, so far."""
        return [m for m in self.messages if isinstance(m, dict) and m.get("method") == method]

    def expect(self, method, count=1):
        """Waits for that many of them, and returns the last."""
        self.until(lambda: len(self.received(method)) >= count, f"{count} of {method}")
        return self.received(method)[count - 1]

    def close_input(self):
        self.flush()
        self.writer.close()

    def close_output(self):
        self.has_ended = True
        self.reader.close()

    def read_to_end(self):
        self.until(lambda: self.has_ended, "the end of the output")
        assert not self._partial, f"the last line is cut short: {self._partial[:200]}"
