"""A process serves only the sessions whose roots it has."""

import json

import pytest
from client import value_of
from processes import Process
from web import Endpoint, call

CAPABILITIES = {"roots": {"listChanged": True}}


class Window:
    """A client that answers `roots/list` whenever it waits."""

    def __init__(self, daemon, root):
        self.client = daemon.connect(capabilities=CAPABILITIES)
        self.root = root
        self.answered = 0

    def has_answer(self, id):
        answered = self.answered
        for question in self.client.received("roots/list")[answered:]:
            self.client.send(id=question["id"], result={"roots": [{"uri": self.root}]})
            self.answered += 1
        return self.client.answers(id)

    def answer(self, id):
        self.client.until(lambda: self.has_answer(id))
        return self.client.answer(id)

    def request(self, method, **params):
        return self.answer(self.client.begin(method, params))

    def call(self, tool):
        """Without the note on a move, which comes after the server's own text."""
        answer = self.request("tools/call", name=tool)
        del answer["result"]["content"][1:]
        return value_of(answer)

    def pid(self):
        return self.call("whoami")["pid"]


@pytest.mark.parametrize("at_start", [True, False], ids=["at_start", "in_a_call"])
def test_each_set_of_roots_has_its_process(project, daemon, at_start):
    daemon.configure(a=daemon.entry({"asks_for_roots": at_start}))
    windows = [Window(daemon, root) for root in ("shop", "blog", "shop", "blog")]
    assert [window.call("roots") for window in windows] == [["shop"], ["blog"]] * 2
    pids = [window.pid() for window in windows]
    assert pids[:2] == pids[2:] and len(project.starts()) == 2
    assert "roots differ" in project.cli("status").stdout


def test_a_server_that_never_asks_is_shared_by_all(daemon):
    daemon.configure(a=daemon.entry())
    shop, blog = Window(daemon, "shop"), Window(daemon, "blog")
    assert shop.pid() == blog.pid()
    assert shop.answered == blog.answered == 0


def test_a_session_whose_roots_change_takes_its_settings_elsewhere(project, daemon):
    daemon.configure(a=daemon.entry({"asks_for_roots": True}))
    staying, moving = Window(daemon, "shop"), Window(daemon, "shop")
    pid = staying.pid()
    assert staying.call("roots") == ["shop"]
    moving.request("logging/setLevel", level="debug")
    moving.request("resources/subscribe", uri="a")
    assert moving.pid() == pid

    moving.root = "blog"
    moving.client.notify("notifications/roots/list_changed")
    assert moving.call("roots") == ["blog"]
    state = moving.call("whoami")
    assert (state["level"], state["subscribed"], state["initialized"]) == ("debug", ["a"], True)
    assert (staying.call("roots"), staying.pid()) == (["shop"], pid)

    assert project.cli("restart", "a").returncode == 0
    assert (moving.call("roots"), staying.call("roots")) == (["blog"], ["shop"])


@pytest.mark.parametrize("share", ["workspace", "single"])
def test_a_lingering_process_is_kept_only_for_the_same_roots(project, daemon, share):
    daemon.configure(a=daemon.entry({"asks_for_roots": True}, share=share))
    for root in ("shop", "shop", "blog"):
        window = Window(daemon, root)
        assert window.call("roots") == [root]
        window.client.finish()
        window.client.until(lambda: daemon.row()["sessions"] == 0)
    first, second = project.starts()
    assert not second["overlap"] and not Process(first["pid"], first["started"]).alive


def test_a_sleeper_wakes_with_the_roots_of_its_caller(project, daemon):
    daemon.configure(a=daemon.entry({"asks_for_roots": True}, lazy=True, linger="0s"))
    first = Window(daemon, "shop")
    first.request("tools/list")
    first.call("roots")
    first.client.finish()
    first.client.until(lambda: not daemon.rows())
    shop, blog = Window(daemon, "shop"), Window(daemon, "blog")
    assert len(project.starts()) == 1
    assert blog.call("roots") == ["blog"] and len(project.starts()) == 2
    assert shop.call("roots") == ["shop"]


@pytest.mark.parametrize("at_start", [True, False], ids=["at_start", "in_a_call"])
def test_an_http_session_needs_no_stream_of_its_own_to_be_asked(project, at_start):
    project.server(asks_for_roots=at_start)
    endpoint = Endpoint.run(project)
    sessions = {root: endpoint.open_session(**CAPABILITIES) for root in ("shop", "blog")}
    for root, session in sessions.items():
        exchange = session.post(call("roots"))
        while "method" in (message := exchange.message()):
            roots = {"roots": [{"uri": root}]}
            assert (
                session.post({"jsonrpc": "2.0", "id": message["id"], "result": roots}).status == 202
            )
        assert value_of(message) == [root]


@pytest.mark.parametrize("at_start", [True, False], ids=["at_start", "in_a_call"])
def test_a_profile_says_whether_a_waking_call_must_wait_for_roots(desk, at_start):
    desk.server(asks_for_roots=at_start)
    for _ in range(2):
        window = desk.open(roots=["shop"])
        if at_start:
            window.expect("roots/list")  # a call ahead of the answer would end the listing
        assert window.settle().call("roots") == ["shop"]
        desk.leave(window)
        (file,) = desk.profiles()
        profile = json.loads(file.read_text().splitlines()[1])
        assert (profile["asksForRoots"], profile["asksAtStart"]) == (True, at_start)
