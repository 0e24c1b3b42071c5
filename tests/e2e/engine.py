"""A stand-in for a container engine: as much of Docker's API as run, ps, inspect, stop and rm use.

Its containers are processes of the test's own, so like real ones they are outside our trees.
"""

import json
import re
import secrets
import signal
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingUnixStreamServer
from urllib.parse import parse_qsl, urlsplit


class Container:
    def __init__(self, name, config):
        self.id, self.name, self.config = secrets.token_hex(32), name, config
        self.process = None
        self.timeout = None  # what a stop gave it, which here is nothing unless it asks for more
        self.started, self.exited = threading.Event(), threading.Event()

    @property
    def is_running(self):
        return self.started.is_set() and not self.exited.is_set()

    def matches(self, filters):
        facts = {
            "label": {"=".join(pair) for pair in self.config["Labels"].items()},
            "id": {self.id},
            "name": {f"^{self.name}$"},
            "ancestor": {self.config["Image"]},
        }
        return all(set(wanted) <= facts[kind] for kind, wanted in filters.items())


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, value=None):
        self.send_response(status)
        self.send_header("Api-Version", "1.43")
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(b"" if value is None else json.dumps(value).encode())

    def dispatch(self):
        self.server.is_answering.wait()
        url = urlsplit(self.path)
        self.query = dict(parse_qsl(url.query))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        match = re.search(r"/containers/(\w+)(?:/(\w+))?", url.path)
        if not match:
            self.reply(200)
        elif match[1] in ("create", "json"):
            self.create() if match[1] == "create" else self.list()
        elif container := self.server.containers.get(match[1]):
            getattr(self, match[2] or "remove")(container)
        else:
            self.reply(404, {"message": "no such container"})

    do_HEAD = do_GET = do_POST = do_DELETE = dispatch

    def create(self):
        container = Container(self.query.get("name"), json.loads(self.body))
        if container.name and container.name in [one.name for one in self.server.all()]:
            return self.reply(409, {"message": "that name is taken"})
        self.server.is_creating.set()
        self.server.may_create.wait()
        self.server.containers[container.id] = container
        self.server.created += 1
        self.reply(201, {"Id": container.id})

    def list(self):
        filters = json.loads(self.query.get("filters", "{}"))
        shown = self.server.all() if self.query.get("all") else self.server.running()
        self.reply(200, [{"Id": one.id} for one in shown if one.matches(filters)])

    def json(self, container):
        self.reply(200, {"Id": container.id, "Config": container.config})

    def start(self, container):
        self.server.start(container)
        self.reply(204)

    def attach(self, container):
        self.wfile.write(b"HTTP/1.1 101 UPGRADED\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n")
        container.started.wait()
        threading.Thread(target=self.copy_input, args=[container], daemon=True).start()
        while data := container.process.stdout.read(1 << 16):
            self.wfile.write(b"\1\0\0\0" + len(data).to_bytes(4, "big") + data)

    def copy_input(self, container):
        with suppress(OSError, ValueError), container.process.stdin as stdin:
            while data := self.rfile.read1(1 << 16):
                stdin.write(data)

    def wait(self, container):
        self.reply(200)
        container.exited.wait()
        self.wfile.write(json.dumps({"StatusCode": container.process.returncode % 256}).encode())

    def kill(self, container):
        name = self.query["signal"].removeprefix("SIG")
        container.process.send_signal(signal.Signals["SIG" + name])
        self.reply(204)

    def stop(self, container):
        if container.is_running:
            container.process.terminate()
            container.timeout = int(self.query.get("t", container.config.get("StopTimeout", 0)))
            if not container.exited.wait(container.timeout):
                container.process.kill()
                container.exited.wait()
        self.reply(204)

    def remove(self, container):
        if container.started.is_set():  # it is the engine's to remove, or nobody's
            return self.reply(409, {"message": "removal is already in progress"})
        del self.server.containers[container.id]
        self.reply(204)


class Engine(ThreadingUnixStreamServer):
    daemon_threads = True

    def __init__(self, project):
        super().__init__(str(project.root / "engine"), Handler)
        self.project = project
        self.address = f"unix://{self.server_address}"
        self.containers = {}
        self.created = 0
        self.is_answering, self.may_remove = threading.Event(), threading.Event()
        self.is_answering.set()
        self.may_remove.set()
        self.is_creating, self.may_create = threading.Event(), threading.Event()
        self.may_create.set()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def handle_error(self, *_):
        """Its clients get killed."""

    def all(self):
        return list(self.containers.values())

    def running(self):
        return [container for container in self.all() if container.is_running]

    def start(self, container):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        container.process = subprocess.Popen(
            container.config["Cmd"], cwd=self.project.folder, env={}, **pipes
        )
        container.started.set()

        def see_out():
            container.process.wait()
            container.exited.set()
            if container.config["HostConfig"]["AutoRemove"]:
                self.may_remove.wait()
                del self.containers[container.id]

        threading.Thread(target=see_out, daemon=True).start()

    def close(self):
        self.is_answering.set()
        self.may_remove.set()
        self.may_create.set()
        for container in self.running():
            container.process.kill()
        self.shutdown()
        self.server_close()
