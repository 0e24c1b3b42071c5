"""However a client goes, all that its session held is released.

A test holds its session with a stream until it has seen what there is to release.
"""

import ctypes
import socket
import struct

import pytest
from client import failure_of
from processes import Process
from waiting import until
from web import Endpoint, call, hello, request

SO_ATTACH_FILTER = 26
BPF_RETURN = 6


def vanish(connection):
    """Makes our end deaf, as if the machine had left the network: no FIN, no RST and no ACK."""
    drop_all = ctypes.create_string_buffer(struct.pack("HBBI", BPF_RETURN, 0, 0, 0))
    program = struct.pack("HP", 1, ctypes.addressof(drop_all))
    connection.setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER, program)


@pytest.fixture
def endpoint(project):
    return Endpoint.run(project, "--session-idle", "2s", "--share", "session")


class Tenant:
    """A session with a stream, a process of its own, and a child of that."""

    def __init__(self, endpoint):
        self.session = endpoint.open_session()
        self.stream = self.session.listen()
        pids = [self.session.call("whoami")["pid"], self.session.call("spawn", session=True)]
        self.tree = [Process.of(pid) for pid in pids]
        assert all(process.alive for process in self.tree) and endpoint.sockets() > 0

    def expect_gone(self, reason):
        self.session.endpoint.expect_closed(reason)
        until(lambda: not any(process.alive for process in self.tree), "its processes to end")
        assert self.session.post(call("echo")).status == 404
        assert self.session.endpoint.program.stderr.count(" closed (") == 1


def test_an_abandoned_session_takes_its_process_with_it(endpoint):
    tenant = Tenant(endpoint)
    tenant.stream.hang_up()
    tenant.expect_gone("expired")
    assert endpoint.open_session().call("echo") == {}


def test_a_call_that_nobody_waits_for_keeps_nothing_alive(project, endpoint):
    tenant = Tenant(endpoint)
    waiting = tenant.session.post(call("wait", gate=project.gate()))
    until(lambda: project.calls("wait"))
    waiting.hang_up()
    tenant.stream.hang_up()
    tenant.expect_gone("expired")
    assert project.messages("notifications/cancelled")


def test_a_stream_that_only_looks_open_is_found_out(endpoint):
    tenant = Tenant(endpoint)
    vanish(tenant.stream.socket)
    tenant.expect_gone("expired")


def test_a_peer_that_stops_reading_is_found_out(project, endpoint):
    tenant = Tenant(endpoint)
    tenant.session.post(call("flood", count=400, size=100_000))
    until(lambda: project.calls("flood"))
    tenant.stream.hang_up()
    tenant.expect_gone("expired")


def test_delete_answers_what_is_open_and_closes_once(project, endpoint):
    tenant = Tenant(endpoint)
    waiting = tenant.session.post(call("wait", gate=project.gate()))
    until(lambda: project.calls("wait"))
    deletions = [tenant.session.send("DELETE") for _ in range(4)]
    tenant.stream.hang_up()
    assert sorted(deletion.status for deletion in deletions) == [204, 404, 404, 404]
    assert "session was ended" in failure_of(waiting.answer())
    tenant.expect_gone("requested")


def test_a_stream_or_a_call_outlasts_the_idle_limit(project):
    endpoint = Endpoint.run(project, "--session-idle", "2s")
    listening = endpoint.open_session()
    stream = listening.listen()
    busy = endpoint.open_session()
    waiting = busy.post(call("wait", gate=project.gate()))
    until(lambda: project.calls("wait"))
    endpoint.open_session()  # the clock: it is younger than both
    endpoint.expect_closed("expired")
    assert stream.response.readline() == b":\n"
    project.open_gate()
    assert waiting.value() == busy.call("whoami") == listening.call("whoami")


def test_expiry_from_a_shared_process_releases_subscriptions_and_sockets(project):
    endpoint = Endpoint.run(project, "--session-idle", "2s")
    staying = endpoint.open_session()
    staying.listen()
    leaving = endpoint.open_session()
    stream = leaving.listen()
    subscription = leaving.post(request("resources/subscribe", uri="a:b"))
    assert "result" in subscription.answer() and endpoint.sockets() >= 3
    subscription.hang_up()
    stream.hang_up()
    endpoint.expect_closed("expired")
    until(lambda: endpoint.sockets() == 1, "all but one connection to close")
    assert staying.call("whoami")["subscribed"] == []


def test_a_client_that_leaves_before_its_welcome_leaves_no_session(project):
    project.server(start_gate=project.gate())
    endpoint = Endpoint.run(project)
    welcome = endpoint.post(hello())
    endpoint.program.expect_stderr(" opened")
    welcome.hang_up()
    endpoint.expect_closed("disconnected")
    project.open_gate()


def test_the_modern_process_goes_when_its_clients_have_been_idle(project):
    endpoint = Endpoint.run(project, "--session-idle", "2s", "--linger", "1ms")
    endpoint.open_session().listen()
    process = Process.of(endpoint.post_modern(call("whoami")).value()["pid"])
    until(lambda: not process.alive, "the process to end")


@pytest.mark.parametrize("value", ["0s", "-1s", "off", "5"])
def test_the_idle_limit_must_be_positive(cli, value):
    done = cli("run", "--http", "0", f"--session-idle={value}", "--", "true")
    assert done.returncode == 2 and "--session-idle" in done.stderr
