"""A raw client for mcpvisor's HTTP front end, in both eras and the 2024 transport."""

import http.client
import itertools
import json
import re
import socket

from client import IDENTITY, LEGACY, META, MODERN, value_of
from waiting import PATIENCE, until

TOKEN = "e2e-token-0123456789"
ids = itertools.count(1)


def request(method, **params):
    return {"jsonrpc": "2.0", "id": next(ids), "method": method, "params": params}


def notification(method, **params):
    return {"jsonrpc": "2.0", "method": method, "params": params}


def call(tool, /, **arguments):
    return request("tools/call", name=tool, arguments=arguments)


def hello(**capabilities):
    return request(
        "initialize", protocolVersion=LEGACY, capabilities=capabilities, clientInfo=IDENTITY
    )


def modern(message, version=MODERN):
    """The message as a modern client sends it, and the headers that mirror it."""
    params = message["params"]
    meta = {META + "protocolVersion": version, META + "clientCapabilities": {}}
    params["_meta"] = {**meta, **params.get("_meta", {})}
    headers = {"MCP_Protocol_Version": version, "Mcp_Method": message["method"]}
    return message, {**headers, "Mcp_Name": params.get("name", params.get("uri"))}


class Exchange:
    """A request that has been sent. Its response is read only when it is asked about."""

    def __init__(self, connection):
        self.socket = connection.sock
        self._connection = connection
        self._response = None

    @property
    def response(self):
        self._response = self._response or self._connection.getresponse()
        return self._response

    @property
    def status(self):
        return self.response.status

    def header(self, name):
        return self.response.getheader(name)

    def event(self):
        """The next event's data; None at the end of the stream."""
        assert self.header("Content-Type") == "text/event-stream", self.response.read()
        for line in self.response:
            if line.startswith(b"data: "):
                return line[6:-1].decode()
        return None

    def message(self):
        return json.loads(self.event())

    def messages(self):
        """All that are left."""
        if self.header("Content-Type") == "application/json":
            return [json.loads(self.response.read())]
        return [json.loads(data) for data in iter(self.event, None)]

    def answer(self):
        return self.messages()[-1]

    def value(self):
        return value_of(self.answer())

    def error(self):
        return self.status, self.answer()["error"]["code"]

    def hang_up(self):
        if self._response:
            self._response.close()
        self._connection.close()


class Endpoint:
    def __init__(self, program, path="/mcp", token=TOKEN):
        pattern = r"listening on http://127\.0\.0\.1:(\d+)"
        self.port = int(until(lambda: re.search(pattern, program.stderr), "it to listen")[1])
        self.program, self.path, self.token = program, path, token
        self._exchanges = []  # or the collector would hang up on them

    @classmethod
    def run(cls, project, *flags, **options):
        """Starts `mcpvisor run --http` in front of the fixture server."""
        env = {"MCPVISOR_TOKEN": TOKEN, **options.pop("env", {})}
        return cls(project.start("--http", "0", "--verbose", *flags, env=env, **options))

    def headers(self, changes):
        """An underscore stands for a hyphen, and None takes a header away."""
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            **{name.replace("_", "-"): value for name, value in changes.items()},
        }
        return {name: value for name, value in headers.items() if value is not None}

    def send(self, verb, body=None, path=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        body = json.dumps(body) if isinstance(body, (dict, list)) else body
        connection.request(verb, path or self.path, body, self.headers(headers))
        self._exchanges.append(Exchange(connection))
        return self._exchanges[-1]

    def post(self, body, **options):
        return self.send("POST", body, **options)

    def post_modern(self, message, **changes):
        message, headers = modern(message)
        return self.post(message, **{**headers, **changes})

    def open_session(self, **capabilities):
        welcome = self.post(hello(**capabilities))
        assert "result" in welcome.answer()
        session = Session(self, welcome.header("Mcp-Session-Id"))
        accepted = session.post(notification("notifications/initialized"))
        assert accepted.status == 202
        welcome.hang_up()
        accepted.hang_up()
        return session

    def connect(self, data=b""):
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE)
        connection.sendall(data)
        return connection

    def head(self, verb="POST", **headers):
        """The head of a request, for tests that frame the body themselves."""
        fields = self.headers({"Host": "localhost", **headers})
        lines = [f"{verb} {self.path} HTTP/1.1", *(f"{k}: {v}" for k, v in fields.items())]
        return "\r\n".join([*lines, "", ""]).encode()

    def sockets(self):
        """How many TCP connections mcpvisor holds."""
        pid = self.program.popen.pid
        with open(f"/proc/{pid}/net/tcp") as table:
            rows = [line.split() for line in table][1:]
        listening, local = "0A", f":{self.port:04X}"
        ours = [row[9] for row in rows if row[1].endswith(local) and row[3] != listening]
        return len(set(ours) - {"0"})

    def expect_closed(self, reason, count=1):
        self.program.expect_stderr(f"closed ({reason})", count)


class Session:
    def __init__(self, endpoint, id):
        self.endpoint, self.id = endpoint, id

    def send(self, verb, body=None, **headers):
        return self.endpoint.send(verb, body, Mcp_Session_Id=self.id, **headers)

    def post(self, body, **headers):
        return self.send("POST", body, **headers)

    def call(self, tool, /, **arguments):
        return self.post(call(tool, **arguments)).value()

    def listen(self):
        stream = self.send("GET")
        assert stream.status == 200
        return stream


def read_response(reader):
    """The status and body of the next response on a socket's file."""
    status = int(reader.readline().split()[1])
    length = int(http.client.parse_headers(reader).get("Content-Length", 0))
    return status, reader.read(length)
