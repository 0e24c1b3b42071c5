"""Strangers, bad requests and limits get the right status, and nobody else notices."""

import json
import resource
from contextlib import ExitStack

import pytest
from client import IDENTITY
from waiting import until
from web import TOKEN, Endpoint, call, hello, notification, read_response


@pytest.fixture
def endpoint(project):
    return Endpoint.run(project)


def status_of(endpoint, data):
    with endpoint.connect(data) as connection:
        return read_response(connection.makefile("rb"))[0]


def test_strangers_are_refused(project, endpoint):
    for credentials in None, "Bearer wrong", f"Bearer {TOKEN}x", f"Basic {TOKEN}":
        refused = endpoint.post(hello(), Authorization=credentials)
        assert (refused.status, refused.header("WWW-Authenticate")) == (401, "Bearer")
    assert endpoint.post(hello(), path="/mcp/other", Authorization=None).status == 401
    assert endpoint.post(hello(), Host="other.invalid").status == 403
    for origin in "http://other.invalid", "null", "http://localhost:1":
        refused = endpoint.post(hello(), Origin=origin)
        assert (refused.status, refused.header("Access-Control-Allow-Origin")) == (403, None)
    # mcpvisor's own greeting may have come by now.
    assert all(m["params"]["clientInfo"] != IDENTITY for m in project.messages("initialize"))


def test_origins_and_hosts_can_be_allowed(project):
    page = "http://localhost:6274"
    endpoint = Endpoint.run(project, "--allow-origin", page, "--allow-host", "mcp.invalid")
    asked = "authorization, mcp-param-region"
    preflight = endpoint.send(
        "OPTIONS", Origin=page, Authorization=None, Access_Control_Request_Headers=asked
    )
    assert (preflight.status, preflight.header("Access-Control-Allow-Headers")) == (204, asked)
    welcome = endpoint.post(hello(), Origin=page, Host="mcp.invalid:8443")
    assert (welcome.status, welcome.header("Access-Control-Allow-Origin")) == (200, page)
    assert "Mcp-Session-Id" in welcome.header("Access-Control-Expose-Headers")


def test_the_token_is_made_once_and_kept_private(project, cli):
    endpoints = [Endpoint.run(project, env={"MCPVISOR_TOKEN": None}) for _ in range(2)]
    file = project.home / ".local/state/mcpvisor/token"
    assert file.stat().st_mode & 0o777 == 0o600
    for endpoint in endpoints:
        endpoint.token = file.read_text().strip()
        assert endpoint.open_session().call("echo") == {}
        assert str(file) in endpoint.program.stderr
        assert endpoint.token not in endpoint.program.stderr
    file.chmod(0o644)
    done = cli("run", "--http", "0", "--", "true")
    assert done.returncode == 1 and str(file) in done.stderr


def test_the_server_is_not_given_the_token(endpoint):
    assert TOKEN not in json.dumps(endpoint.open_session().call("context"))


def test_no_auth_needs_no_token(project):
    assert Endpoint.run(project, "--no-auth").post(hello(), Authorization=None).status == 200


@pytest.mark.parametrize(
    "flags",
    [
        ["--http", "192.0.2.1:0", "--no-auth"],  # refused before any socket is made
        ["--http", "70000"],
        ["--http", "0", "--allow-origin", "*"],
        ["--http", "0", "--allow-host", "http://a.invalid"],
        ["--no-auth"],
    ],
)
def test_bad_flags_are_named(cli, flags):
    done = cli("run", *flags, "--", "true")
    assert done.returncode == 2
    assert [flag for flag in flags if flag.startswith("--")][-1] in done.stderr


def test_a_port_in_use_is_explained(cli, endpoint):
    done = cli("run", "--http", endpoint.port, "--", "true")
    assert done.returncode == 1 and "another program has that port" in done.stderr


def test_probes_need_no_token_and_name_no_server(project):
    endpoint = Endpoint.run(project, "--max-failures", "1")

    def probe(path):
        exchange = endpoint.send("GET", path=path, Authorization=None)
        return exchange.status, exchange.response.read()

    assert probe("/healthz") == probe("/readyz") == (200, b"ok\n")
    project.server(exit_at_start=1)
    until(lambda: probe("/readyz") == (503, b"not ready\n"), "it to be unready")
    assert probe("/healthz") == (200, b"ok\n")


def test_metrics_are_behind_the_token(project):
    endpoint = Endpoint.run(project)
    endpoint.open_session().call("whoami")
    assert endpoint.send("GET", path="/metrics", Authorization=None).status == 401
    text = endpoint.send("GET", path="/metrics").response.read().decode()
    assert 'method="tools/call",outcome="ok"} 1' in text


def test_a_server_that_prints_a_session_id_or_the_token_leaks_neither(project):
    endpoint = Endpoint.run(project)
    session = endpoint.open_session()
    session.call("say", stderr=[f"heard {session.id} and {TOKEN}."])
    endpoint.program.expect_stderr("heard *** and ***.")


def test_a_session_under_run_is_at_both_of_its_paths(project):
    endpoint = Endpoint.run(project, "--name", "a")
    assert endpoint.open_session().post(call("whoami"), path="/mcp/a").status == 200
    assert endpoint.send("GET", MCP_Protocol_Version="2025-11-25").status == 400


def test_bad_requests_cost_a_session_nothing(project):
    endpoint = Endpoint.run(project, "--max-message", "64KiB")
    session = endpoint.open_session()
    pid = session.call("whoami")["pid"]
    assert session.post("{").error() == session.post("").error() == (400, -32700)
    assert session.post("[]").error() == session.post("[" * 20_000 + "]" * 20_000).error()
    assert session.post(call("echo"), Content_Type="text/plain").status == 415
    assert session.post(call("echo"), Accept="text/html").status == 406
    assert session.post(call("echo"), Expect="more").status == 417
    assert session.post(call("echo", text="x" * 5_000_000)).status == 413
    assert session.post(call("echo"), Padding="x" * 70_000).status == 431
    assert session.send("PUT").status == 405
    assert endpoint.post(hello(), path="/mcp/other").status == 404
    chunked = endpoint.head(Transfer_Encoding="chunked")
    for data, status in [
        (b"\x16\x03\x01 \r\n\r\n", 400),
        (endpoint.head(Content_Length=2, Transfer_Encoding="chunked"), 400),
        (endpoint.head(Transfer_Encoding="gzip"), 501),
        (endpoint.head(Content_Length=1 << 40, Expect="100-continue"), 413),
        (chunked + b"zz\r\n", 400),
        (chunked + (b"8000\r\n" + b" " * 0x8000 + b"\r\n") * 3, 413),
    ]:
        assert status_of(endpoint, data) == status, data[:300]
    assert session.call("whoami")["pid"] == pid


def test_a_request_that_never_ends_is_given_up(endpoint):
    assert status_of(endpoint, endpoint.head()[:-2]) == 408


def test_connections_are_capped_below_what_a_restart_needs(project):
    endpoint = Endpoint.run(
        project, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))
    )
    session = endpoint.open_session()
    body = json.dumps(call("whoami")).encode()
    head = endpoint.head(Mcp_Session_Id=session.id, Content_Length=len(body))
    with ExitStack() as stack:
        first, *_ = [stack.enter_context(endpoint.connect(head)) for _ in range(100)]
        assert status_of(endpoint, b"") == 503
        project.server(version="2")
        first.sendall(body)
        assert b'version\\": \\"2' in read_response(first.makefile("rb"))[1]
    until(lambda: endpoint.sockets() == 0, "the connections to close")
    assert session.call("echo") == {}


def test_sessions_are_capped(project):
    endpoint = Endpoint(project.start("--http", "0", "--no-auth"))
    first = endpoint.open_session()
    body = json.dumps(hello()).encode()
    with endpoint.connect() as connection:
        reader, statuses = connection.makefile("rb"), []
        for _ in range(100):
            connection.sendall((endpoint.head(Content_Length=len(body)) + body) * 100)
            statuses += [read_response(reader)[0] for _ in range(100)]
    assert statuses == [200] * 9999 + [503]
    assert first.call("echo") == {} and first.send("DELETE").status == 204
    assert endpoint.open_session().call("echo") == {}


def test_processes_are_capped(project):
    welcome = '{"jsonrpc":"2.0","id":1,"result":{}}'
    server = ["sh", "-c", f"read line; echo '{welcome}'; exec cat >/dev/null"]
    endpoint = Endpoint.run(project, "--share", "session", command=server)
    sessions = [endpoint.open_session() for _ in range(64)]
    refused = endpoint.post(hello())
    assert refused.status == 503 and "64 processes" in refused.answer()["error"]["message"]
    assert sessions[0].send("DELETE").status == 204
    until(lambda: endpoint.post(hello()).status == 200, "room for another")


def test_a_server_that_reads_nothing_is_not_queued_for_without_end(project):
    endpoint = Endpoint.run(project, "--max-message", "2MiB")
    session = endpoint.open_session()
    session.call("stop_reading", gate=project.gate())
    bulky = json.dumps(notification("notifications/other", text="x" * 1_000_000))
    statuses = [session.post(bulky).status for _ in range(25)]
    assert (statuses[0], statuses[-1]) == (202, 503)
    project.open_gate()
    until(lambda: session.post(call("echo")).status == 200, "the server to catch up")


def test_a_shared_server_is_not_held_up_by_a_client_that_stops_reading(project):
    endpoint = Endpoint.run(project, "--max-message", "1MiB")
    stalled, other = endpoint.open_session(), endpoint.open_session()
    stalled.post(call("flood", count=400, size=100_000))
    endpoint.expect_closed("its client stopped reading")
    assert other.call("echo") == {}
    assert stalled.post(call("echo")).status == 404
