"""The real xdg-open and Chromium under Xvfb, and Playwright's real server: `./dev browser`.

The user's browser proves that it still works by asking the test's site for a page, again and again.
"""

import collections
import http.server
import os
import shutil
import signal
import subprocess
import threading
from pathlib import Path

import pytest

from processes import Process
from project import REPOSITORY, Project
from waiting import until

PLAYWRIGHT = [
    REPOSITORY / "tests/bench/desk/node_modules/.bin/playwright-mcp",
    *("--executable-path", shutil.which("chromium"), "--isolated"),
]
PAGE = b"<script>setInterval(() => fetch(location.pathname, {cache: 'no-store'}), 200)</script>"
OPEN = """
import subprocess
def tool_open(request, url, session):
    subprocess.Popen(["xdg-open", url], start_new_session=session, stdout=sys.stderr)
"""


@pytest.fixture(scope="session")
def display():
    if "HOME" in os.environ:
        pytest.exit(
            "a browser may run only offline, and with none of your variables: ./dev browser"
        )
    words = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-nolisten", "unix"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        yield ":" + server.stdout.readline().strip()
        server.terminate()


class Site(http.server.ThreadingHTTPServer):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.visits[self.path] += 1
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(PAGE)

        def log_message(self, *_):
            pass

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Site.Handler)
        self.visits = collections.Counter()

    def url(self, path):
        return f"http://127.0.0.1:{self.server_port}{path}"

    def expect_open(self, path):
        wanted = self.visits[path] + 5
        until(lambda: self.visits[path] >= wanted, f"a browser to keep asking for {path}")


@pytest.fixture
def site():
    with Site() as server:
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture
def project(display):
    scratch = Project()
    scratch.env.update(DISPLAY=display, TMPDIR=scratch.root)
    scratch.server(prelude=OPEN)
    yield scratch
    for process in chromiums():
        process.send(signal.SIGKILL)
    scratch.close()


def chromiums():
    """Chromium's own title hides its variables, but this pid namespace holds only the suite."""
    everyone = (Process.of(int(folder.name)) for folder in Path("/proc").glob("[0-9]*"))
    return {one for one in everyone if one.alive and one.command.startswith("/usr/lib/chromium/")}


def lasting(processes):
    """The browser, its zygotes and its crash reporters. Renderers and services come and go."""
    return {one for one in processes if "--type=" not in one.command.replace("--type=zygote", "")}


def end(project, run, ending):
    if ending in ("stop", "restart"):
        assert project.cli(ending, "it").returncode == 0
    run.process.send(signal.SIGKILL) if ending == "SIGKILL" else run.close_input()
    run.wait()
    until(lambda: not list(project.runtime.glob("tree-*")), "its keeper to finish")


@pytest.mark.parametrize("ending", ["eof", "SIGKILL", "restart"])
@pytest.mark.parametrize("session", [False, True], ids=["in the group", "detached"])
def test_the_browser_that_a_server_opened_stays(project, site, session, ending):
    run = project.run("--name", "it")
    run.call("open", url=site.url("/login"), session=session)
    site.expect_open("/login")
    users = lasting(chromiums())
    end(project, run, ending)
    assert users and users <= chromiums()
    site.expect_open("/login")
    project.launch("xdg-open", site.url("/new-tab"), stdout=subprocess.DEVNULL).wait()
    site.expect_open("/new-tab")


@pytest.mark.parametrize("ending", ["eof", "SIGKILL", "stop"])
@pytest.mark.parametrize("flags", [[], ["--headless"]], ids=["on screen", "headless"])
def test_playwrights_browser_goes_from_beside_the_users(project, site, flags, ending):
    script = f'xdg-open {site.url("/login")} >&2 & exec "$@"'
    run = project.run("--name", "it", command=["sh", "-c", script, "sh", *PLAYWRIGHT, *flags])
    site.expect_open("/login")
    users = lasting(chromiums())
    arguments = {"name": "browser_navigate", "arguments": {"url": site.url("/automated")}}
    assert not run.request("tools/call", arguments)["result"].get("isError")
    site.expect_open("/automated")
    automated = lasting(chromiums()) - users
    # Left to itself, the server would close its browser.
    server = Process.of(int(run.stderr.split("pid ")[1].split()[0]))
    server.send(signal.SIGSTOP)
    for process in automated:
        if "crashpad" not in process.command:
            process.send(signal.SIGSTOP)
    end(project, run, ending)
    until(lambda: lasting(chromiums()) == users, "only the user's browser to be left")
    assert automated and not server.alive
    site.expect_open("/login")
