"""Clients that send server/discover first, and fall back on the handshake."""

import pytest

from client import LEGACY, MODERN
from waiting import until
from web import Endpoint, request

OLD = {"unknown": ["server/discover"]}


def probe(client):
    client.era = MODERN
    answer = client.request("server/discover")
    client.era = LEGACY
    return answer


@pytest.mark.parametrize("share, starts", [("workspace", 1), ("single", 1), ("session", 3)])
def test_a_probe_costs_no_start(project, daemon, share, starts):
    daemon.configure(a=daemon.entry(OLD, share=share))
    clients = [daemon.dial(), daemon.dial()]
    assert all("error" in probe(client) for client in clients)
    for client in clients:
        client.greet()
    late = daemon.dial()
    assert "error" in probe(late)
    late.greet()
    assert len({client.pid() for client in [*clients, late]}) == len(project.starts()) == starts


@pytest.mark.parametrize("share", ["workspace", "single"])
def test_a_probe_leaves_a_warm_process_alone(daemon, share):
    daemon.configure(a=daemon.entry(OLD, share=share))
    first = daemon.connect()
    pid = first.pid()
    first.finish()
    until(lambda: daemon.row()["sessions"] == 0)
    second = daemon.dial()
    assert "error" in probe(second)
    second.greet()
    assert second.pid() == pid


def test_a_refused_handshake_leaves_the_era_of_a_single_process_open(project, daemon):
    daemon.configure(a=daemon.entry({"unknown": ["initialize"]}, share="single"))
    refused = daemon.dial()
    assert "error" in refused.answer(refused.begin_greeting())
    assert daemon.connect(era=MODERN).pid() == project.starts()[0]["pid"]


def test_a_server_that_ignores_the_probe_is_served_in_either_era(project):
    project.server(ignored=["server/discover"])
    assert project.start(era=MODERN).version() == "1"
    endpoint = Endpoint.run(project)
    assert endpoint.post_modern(request("server/discover")).error() == (404, -32601)
    assert endpoint.open_session().call("whoami")["version"] == "1"
