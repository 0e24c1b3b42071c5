"""What one caller or server does stays with it."""

import contextlib
import json
import os
import resource

import pytest
from proc_table import read
from project import MCPVISOR
from web import TOKEN, Endpoint, call

MIB = 1 << 20


def line(method, **params):
    return json.dumps({"jsonrpc": "2.0", "method": method, "params": params}, separators=",:")


FORGED = line("mcpvisor/event", severity="warning", text="made up")


@pytest.mark.parametrize(
    "forged",
    [
        FORGED,
        f"[{FORGED}]",
        FORGED.replace("/", "\\/"),
        FORGED.replace('"params"', '"nonce":"","params"'),
        FORGED.replace('"params"', '"nonce":null,"params"'),
        line("mcpvisor/output", line="made up"),
        line("mcpvisor/closing", reason="takeover"),
    ],
    ids=["plain", "batch", "escaped", "empty nonce", "null nonce", "output", "closing"],
)
def test_a_server_cannot_speak_as_the_daemon(daemon, forged):
    daemon.configure(a=daemon.entry(share="session"))
    client = daemon.connect()
    pid = client.pid()
    client.call("say", stdout=[forged])
    client.call("say", stderr=["from the daemon"])
    client.expect_stderr("from the daemon")
    assert "made up" not in client.stderr
    assert client.pid() == pid
    sent = json.loads(forged.strip("[]"))
    assert client.received(sent["method"]) == [sent]


def test_only_a_caller_that_asks_gets_a_nonce(project, daemon):
    daemon.serve(a=daemon.entry())
    for asks in (False, True):
        caller = daemon.control()
        where = {"file": str(daemon.config), "workspace": str(project.folder)}
        result = caller.ask("server/attach", name="a", asides=True, nonce=asks, **where)
        caller.greet()
        caller.call("say", stderr=["hello"])
        caller.expect("mcpvisor/output")
        assert bool(result.get("nonce")) == asks
        assert caller.received("mcpvisor/output")[0].get("nonce") == result.get("nonce")


def test_a_first_batch_that_opens_with_a_ping_is_answered_whole(project, daemon):
    daemon.serve(a=daemon.entry())
    caller = daemon.control()
    caller.ask("server/attach", name="a", file=str(daemon.config), workspace=str(project.folder))
    hello = {"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "test"}}
    batch = [
        {"jsonrpc": "2.0", "id": "first", "method": "ping"},
        {"jsonrpc": "2.0", "id": "second", "method": "initialize", "params": hello},
    ]
    caller.send_bytes(json.dumps(batch).encode() + b"\n")
    assert "capabilities" in caller.answer("second")["result"]
    assert caller.answer("first")["result"] == {}


def limit_memory(pid):
    """Leaves it less room than `ballast` needs."""
    if b"libasan" in read(pid, "maps"):
        pytest.skip("the sanitizer aborts when an allocation fails")
    limit = int(read(pid, "statm").split()[0]) * resource.getpagesize() + 20 * MIB
    resource.prlimit(pid, resource.RLIMIT_AS, (limit, limit))


def ballast():
    return "x" * (60 * MIB)


@pytest.mark.skipif("MCPVISOR_SANITIZED" in os.environ, reason="ASan aborts in place of throwing")
def test_a_message_too_large_for_memory_ends_only_its_connection(daemon):
    program = daemon.serve(a=daemon.entry(), b=daemon.entry())
    first, second = daemon.connect("a"), daemon.connect("b")
    pid = second.pid()
    limit_memory(program.process.pid)
    first.answer(first.begin_call("length", text=ballast()))
    program.expect_stderr("after a fault: out of memory")
    assert second.pid() == pid
    assert first.call("length", text="abc") == 3


@pytest.mark.skipif("MCPVISOR_SANITIZED" in os.environ, reason="ASan aborts in place of throwing")
def test_a_body_too_large_for_memory_ends_only_its_connection(project, daemon):
    daemon.configure(a=daemon.entry())
    words = ["serve", "-c", daemon.config, "--http", "0"]
    program = project.launch(MCPVISOR, *words, env={"MCPVISOR_TOKEN": TOKEN})
    session = Endpoint(program, "/mcp/a").open_session()
    before = session.call("whoami")
    limit_memory(program.process.pid)
    with contextlib.suppress(ConnectionError):
        session.post(call("length", text=ballast()))
    program.expect_stderr("after a fault: out of memory")
    assert session.call("whoami") == before
