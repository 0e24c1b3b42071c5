"""Spans that end with their requests, and metrics."""

import http.server
import json
import signal
import socket
import threading
import urllib.request

import pytest
from client import value_of
from waiting import PATIENCE, until
from web import Endpoint, call

TRACE, PARENT = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"


def spans_in(requests):
    spans = [
        span
        for request in requests
        for resource in json.loads(request)["resourceSpans"]
        for scope in resource["scopeSpans"]
        for span in scope["spans"]
    ]
    return [s | {a["key"]: a["value"]["stringValue"] for a in s["attributes"]} for s in spans]


@pytest.fixture
def traced(project):
    """A `run` that exports to a file; `span` waits for one by name."""
    path = project.root / "spans"
    run = project.run("--name", "a", "--otlp-file", path)
    run.exported = lambda: path.read_text() if path.exists() else ""
    run.spans = lambda: spans_in(run.exported().split("\n")[:-1])
    run.span = lambda name: run.until(lambda: [s for s in run.spans() if s["name"] == name])[0]
    return run


@pytest.fixture
def collector():
    """Answers with each of its `statuses` in turn, and then with 200."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.posts.append((self.path, self.headers, body))
            self.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            self.send_response(server.statuses.pop(0) if server.statuses else 200)
            self.send_header("Retry-After", "0")
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(server.bodies.pop(0) if server.bodies else b"{}")

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.statuses, server.bodies = [], [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def metric(cli, name, *labels):
    lines = [line for line in cli("metrics").stdout.splitlines() if line.startswith(name + "{")]
    return sum(float(line.split()[-1]) for line in lines if all(each in line for each in labels))


def test_a_span_joins_the_callers_trace_and_is_the_servers_parent(project, traced):
    params = {"name": "echo", "arguments": {"text": "private"}}
    meta = {"traceparent": f"00-{TRACE}-{PARENT}-01"}
    assert value_of(traced.request("tools/call", {**params, "_meta": meta})) == {"text": "private"}
    span = traced.span("tools/call echo")
    assert (span["traceId"], span["parentSpanId"], span["kind"]) == (TRACE, PARENT, 2)
    assert span["gen_ai.tool.name"] == "echo" and "status" not in span
    passed_on = project.calls("echo")[0]["params"]["_meta"]["traceparent"]
    assert passed_on == f"00-{TRACE}-{span['spanId']}-01"
    assert "private" not in traced.exported()


@pytest.mark.parametrize("traceparent", ["junk", f"00-{'0' * 32}-{PARENT}-01", 7])
def test_a_bad_traceparent_starts_a_new_trace(traced, traceparent):
    traced.request("tools/call", {"name": "echo", "_meta": {"traceparent": traceparent}})
    span = traced.span("tools/call echo")
    assert int(span["traceId"], 16) != 0 and "parentSpanId" not in span


def test_a_span_ends_on_every_path(project, traced, cli):
    traced.request("no/such")
    cancelled = traced.begin_call("wait", gate=project.gate())
    traced.until(lambda: project.calls("wait"))
    assert metric(cli, "mcpvisor_requests_in_flight") == 1
    traced.notify("notifications/cancelled", requestId=cancelled)
    traced.failed_call("exit")
    unknown = traced.span("no/such")  # the caller's mistake, not the server's
    assert unknown["rpc.response.status_code"] == "-32601" and "error.type" not in unknown
    assert traced.span("tools/call wait")["error.type"] == "cancelled"
    assert traced.span("tools/call exit")["error.type"] == "server_failed"
    assert metric(cli, "mcpvisor_requests_in_flight") == 0

    traced.begin_call("ask")
    traced.expect("roots/list")
    traced.close_output()
    assert traced.wait() == 0
    assert traced.span("tools/call ask")["error.type"] == "connection_closed"
    assert traced.span("roots/list")["error.type"] == "connection_closed"


def test_a_request_of_the_servers_is_a_span_that_ends_on_every_path(traced):
    def ask(method):
        meta = {"traceparent": f"00-{TRACE}-{PARENT}-01"}
        traced.begin_call("ask", method=method, params={"_meta": meta})
        return traced.expect(method)["id"]

    traced.send(id=ask("answered"), result={})
    traced.send(id=ask("refused"), error={"code": -1, "message": "no"})
    ask("withdrawn")
    withdrawal = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 2}}
    traced.call("say", stdout=[json.dumps(withdrawal)])
    assert traced.span("withdrawn")["error.type"] == "cancelled"
    ask("lost")
    traced.failed_call("exit")
    span = traced.span("answered")
    assert (span["kind"], span["parentSpanId"]) == (3, PARENT) and "status" not in span
    assert traced.span("refused")["error.type"] == "-1"
    assert traced.span("lost")["error.type"] == "connection_closed"


def test_a_span_names_its_protocol_transport_and_resource(project, era):
    path = project.root / "spans"
    run = project.run("--otlp-file", path, era=era)
    for uri in "db://me:hunter#22@host/table?q=private", "data:text/plain,private":
        run.request("resources/read", {"uri": uri})
    run.finish()
    span, inline = [
        s for s in spans_in(path.read_text().splitlines()) if s["name"] == "resources/read"
    ]
    assert span["mcp.protocol.version"] == era and span["network.transport"] == "pipe"
    assert span["mcp.resource.uri"] == "db://me:***@host/table"
    assert inline["mcp.resource.uri"] == "data:text/plain"


def test_a_client_that_ends_its_http_session_is_no_failure_of_the_server(project, cli):
    session = Endpoint.run(project).open_session()
    waiting = session.post(call("wait", gate=project.gate()))
    until(lambda: project.calls("wait"))
    assert session.send("DELETE").status == 204
    assert waiting.answer()["result"]["isError"]
    assert metric(cli, "mcpvisor_requests_total", '"connection_closed"') == 1
    assert metric(cli, "mcpvisor_requests_total", '"server_failed"') == 0


def test_a_restart_is_a_span_with_its_cause_and_phases(project, traced):
    project.server(version="2")
    assert traced.version() == "2"
    restart = traced.span("restart a")
    assert restart["mcpvisor.cause"] == "file_changed"
    phases = [s["name"] for s in traced.spans() if s.get("parentSpanId") == restart["spanId"]]
    assert phases == ["stopping", "starting"]


def test_a_build_is_a_span(project):
    path = project.root / "spans"
    project.write("src/a", "")
    project.backdate("src")
    run = project.run("--name", "a", "--otlp-file", path, "-w", "src", "--build", "false")
    project.write("src/a", "edited")
    run.failed_call("whoami")
    run.finish()
    spans = {span["name"]: span for span in spans_in(path.read_text().splitlines())}
    assert spans["build a"]["error.type"] == "build_failed"
    assert spans["tools/call whoami"]["error.type"] == "server_failed"


def test_a_visit_counts_no_error_in_either_era(project, cli, era):
    project.run(era=era)
    assert cli("call", "weather", "whoami").returncode == 0
    assert metric(cli, "mcpvisor_requests_total", 'outcome="error"') == 0
    assert metric(cli, "mcpvisor_requests_total", 'method="tools/call"') == 1


def test_an_http_traceparent_is_a_link(project, daemon):
    path = project.root / "spans"
    project.start("--http", "0", "--no-auth", "--otlp-file", path)
    url = until(lambda: daemon.rows() and daemon.rows()[0]["url"])
    hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "1"}}
    headers = {"Content-Type": "application/json", "traceparent": f"00-{TRACE}-{PARENT}-01"}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    opener.open(urllib.request.Request(url, json.dumps(hello).encode(), headers)).close()
    link = json.dumps({"traceId": TRACE, "spanId": PARENT}, separators=(",", ":"))
    until(lambda: path.exists() and f'"links":[{link}]' in path.read_text())


def test_the_standard_variables_name_a_collector_that_may_be_busy(project, collector):
    collector.statuses = [503]
    env = {
        "OTEL_EXPORTER_OTLP_ENDPOINT": collector.url,
        "OTEL_EXPORTER_OTLP_HEADERS": "x-team=a%20b",
        "OTEL_SERVICE_NAME": "mine",
    }
    project.run(env=env)
    until(lambda: len(collector.posts) >= 2)
    (path, headers, first), (_, _, second) = collector.posts[:2]
    assert (path, headers["x-team"], first) == ("/v1/traces", "a b", second)
    assert b'"mine"' in first and "initialize" in [span["name"] for span in spans_in([first])]


def test_a_collector_that_refuses_costs_only_spans(project, collector, cli):
    collector.statuses = [400] * 100
    run = project.run("--otlp-endpoint", collector.url)
    run.expect_stderr("dropping spans")
    assert run.version() == "1"
    assert metric(cli, "mcpvisor_spans_dropped_total") > 0


def test_spans_that_a_collector_rejects_are_counted(project, collector, cli):
    collector.bodies = [b'{"partialSuccess": {"rejectedSpans": "1"}}']
    project.run("--otlp-endpoint", collector.url).expect_stderr("it rejected 1 span")
    assert metric(cli, "mcpvisor_spans_dropped_total") == 1


def test_a_collector_that_hangs_does_not_hold_the_exit(project):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        run = project.run("--otlp-endpoint", url, env={"OTEL_EXPORTER_OTLP_TIMEOUT": 600_000})
        assert run.finish() == 0
        assert "not taken in time" in run.stderr


def test_a_url_that_cannot_be_posted_to_is_refused(cli):
    done = cli("run", "--otlp-endpoint", "https://localhost", "--", "true")
    assert done.returncode == 2 and "--otlp-endpoint" in done.stderr


def test_metrics_of_several_supervisors_are_one_exposition(project, cli):
    project.server(ignore_term=True, ignore_eof=True)
    run = project.run("--name", 'a"b', "--eof-timeout", "0s", "--stop-timeout", "50ms")
    other = project.run("--name", "other")
    for number in range(20):
        run.request(f"made/up/{number}")
    assert cli("restart", 'a"b').returncode == 0
    ours = 'server="a\\"b"'
    assert metric(cli, "mcpvisor_requests_total", ours, 'method="other"', '"error"') == 20
    assert metric(cli, "mcpvisor_request_duration_seconds_bucket", ours, '"other"', "+Inf") == 20
    assert metric(cli, "mcpvisor_restarts_total", 'cause="requested"') == 1
    assert metric(cli, "mcpvisor_sigkills_total") == 1
    assert metric(cli, "mcpvisor_sessions") == 2
    text = cli("metrics").stdout
    assert text.count("# TYPE mcpvisor_sessions ") == 1 and "made/up" not in text
    other.process.send(signal.SIGKILL)


def test_an_endpoint_for_traces_is_used_as_it_is(project, collector):
    project.run(env={"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": collector.url})
    assert until(lambda: collector.posts)[0][0] == "/"


def test_a_post_whose_connection_is_dropped_is_tried_again(project):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        run = project.run("--otlp-endpoint", url)
        for _ in range(2):
            listener.accept()[0].close()
    assert "dropping spans" not in run.stderr


@pytest.mark.parametrize(
    "sampler, ratio, kept",
    [
        ("always_on", "", {"00", "01"}),
        ("always_off", "", set()),
        ("parentbased_always_off", "", {"01"}),
        ("traceidratio", "0.5", {"00"}),
        ("nonsense", "", {"01"}),
    ],
)
def test_the_standard_sampler_chooses_the_traces(project, sampler, ratio, kept):
    path = project.root / "spans"
    path.touch()
    env = {"OTEL_TRACES_SAMPLER": sampler, "OTEL_TRACES_SAMPLER_ARG": ratio}
    run = project.run("--otlp-file", path, env=env)
    for flags, digit in ("00", "1"), ("01", "f"):
        meta = {"traceparent": f"00-{digit * 32}-{'1' * 16}-{flags}"}
        run.request("tools/call", {"name": flags, "_meta": meta})
    run.finish()
    assert {span.get("gen_ai.tool.name") for span in spans_in(path.read_text().splitlines())} - {
        None
    } == kept
