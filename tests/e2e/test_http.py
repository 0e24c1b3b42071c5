"""The three HTTP transports carry what stdio does."""

import json
import signal

import pytest
from client import META, failure_of, value_of
from processes import Process
from waiting import until
from web import Endpoint, call, hello, modern, notification, read_response, request

MIRRORING = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    result = {"resultType": "complete", "content": [{"type": "text", "text": "true"}]}
    if message["method"] == "tools/list" and "cursor" not in message["params"]:
        result = {"tools": [], "nextCursor": "more"}
    elif message["method"] == "tools/list":
        schema = {"properties": {"region": {"type": "string", "x-mcp-header": "%s"}}}
        result = {"tools": [{"name": "query", "inputSchema": schema}]}
    print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
"""


@pytest.fixture
def endpoint(project):
    return Endpoint.run(project)


def with_progress(steps):
    message = call("progress", steps=steps)
    message["params"]["_meta"] = {"progressToken": "same"}
    return message


def test_a_session_is_needed_and_ends_with_delete(endpoint):
    session = endpoint.open_session()
    assert session.call("echo", a=1) == {"a": 1}
    assert endpoint.post(call("echo")).status == 400
    assert session.post(call("echo"), MCP_Protocol_Version="1999-01-01").status == 400
    assert session.send("DELETE").status == 204
    for verb in "POST", "GET", "DELETE":
        assert session.send(verb, call("echo")).status == 404


def test_every_welcome_has_a_session_of_its_own(project):
    project.server(start_gate=project.gate())
    endpoint = Endpoint.run(project)
    early = [endpoint.post(hello()) for _ in range(3)]
    project.open_gate()
    welcomes = [*early, endpoint.post(hello())]
    assert all("result" in welcome.answer() for welcome in welcomes)
    sessions = {welcome.header("Mcp-Session-Id") for welcome in welcomes}
    assert len(sessions - {None}) == 4
    written = endpoint.program.stderr + "".join(log.read_text() for log in project.logs())
    assert not any(session in written for session in sessions)


def test_progress_goes_with_its_own_call(endpoint):
    session = endpoint.open_session()
    stream = session.listen()
    assert session.send("GET").status == 409
    calls = {steps: session.post(with_progress(steps)) for steps in (2, 5)}
    for steps, exchange in calls.items():
        *progress, answer = exchange.messages()
        assert [report["params"]["progress"] for report in progress] == list(range(steps))
        assert "result" in answer
    session.send("DELETE")
    assert stream.messages() == []


def test_a_servers_request_goes_out_on_the_call_that_caused_it(endpoint):
    bystander, session = endpoint.open_session(), endpoint.open_session()
    stream = bystander.listen()
    asking = session.post(call("ask", method="sampling/createMessage"))
    question = asking.message()
    reply = {"jsonrpc": "2.0", "id": question["id"], "result": {"said": "yes"}}
    assert session.post(reply).status == 202
    assert asking.value()["result"] == {"said": "yes"}
    bystander.send("DELETE")
    assert stream.messages() == []


def test_a_reload_is_announced_even_to_a_stream_that_opens_later(project, endpoint):
    session = endpoint.open_session()
    project.server(version="2")
    about = session.call("whoami")
    assert about["version"] == "2" and about["initialized"]
    assert session.listen().message()["method"] == "notifications/tools/list_changed"


def test_a_crash_is_explained(endpoint):
    session = endpoint.open_session()
    assert "on fire" in failure_of(session.post(call("exit", say="on fire")).answer())
    assert session.call("whoami")["initialized"]


def test_a_legacy_call_ends_by_cancellation_and_not_by_hanging_up(project, endpoint):
    session = endpoint.open_session()
    left, cancelled = (call("wait", gate=project.gate()) for _ in range(2))
    exchanges = [session.post(left), session.post(cancelled)]
    until(lambda: len(project.calls("wait")) == 2)
    exchanges[0].hang_up()
    session.post(notification("notifications/cancelled", requestId=cancelled["id"]))
    assert exchanges[1].messages() == []
    session.call("echo")
    assert len(project.messages("notifications/cancelled")) == 1


def test_a_batch_is_answered_on_one_stream(endpoint):
    session = endpoint.open_session()
    for count in (1, 3):
        batch = [call("echo") for _ in range(count)]
        exchange = session.post([notification("notifications/other"), *batch])
        assert exchange.header("Content-Type") == "text/event-stream"
        assert sorted(m["id"] for m in exchange.messages()) == [m["id"] for m in batch]
    assert endpoint.post([hello()]).status == 400


def test_line_breaks_survive_in_neither_direction(endpoint):
    session = endpoint.open_session()
    pretty = json.dumps(call("echo", text="a\nb"), indent=2).replace("\n", "\r\n")
    assert session.post(pretty).value() == {"text": "a\nb"}
    note = '{"jsonrpc":"2.0",\r"method":"notifications/message","params":{}}\r'
    assert b"\r" not in session.post(call("say", stdout=[note])).response.read()


def test_large_messages_pass_both_ways(endpoint):
    text = "x" * 5_000_000
    assert endpoint.open_session().call("echo", text=text) == {"text": text}
    assert endpoint.post_modern(call("echo", text=text)).value() == {"text": text}


def test_one_connection_takes_pipelined_chunked_and_expectant_requests(endpoint):
    session = endpoint.open_session()
    body = json.dumps(call("echo", n=1)).encode()
    head = endpoint.head(Mcp_Session_Id=session.id, Content_Length=len(body))
    chunked = endpoint.head(Mcp_Session_Id=session.id, Transfer_Encoding="chunked")
    chunked += b"".join(b"1\r\n%c\r\n" % byte for byte in body) + b"0\r\n\r\n"
    expectant = head.replace(b"\r\n", b"\r\nExpect: 100-continue\r\n", 1)
    with endpoint.connect(head + body + chunked + expectant) as connection:
        reader = connection.makefile("rb")
        responses = [read_response(reader), read_response(reader)]
        assert read_response(reader)[0] == 100
        connection.sendall(body)
        responses.append(read_response(reader))
    assert [value_of(json.loads(answer)) for _, answer in responses] == [{"n": 1}] * 3


def test_http_1_0_gets_a_stream_that_ends_with_the_connection(endpoint):
    body = json.dumps(with_progress(1)).encode()
    head = endpoint.head(Mcp_Session_Id=endpoint.open_session().id, Content_Length=len(body))
    with endpoint.connect(head.replace(b"HTTP/1.1", b"HTTP/1.0") + body) as connection:
        stream = connection.makefile("rb").read().partition(b"\r\n\r\n")[2]
    assert stream.startswith(b"event: message\n") and stream.count(b"data: ") == 2


def test_the_2024_transport_lasts_as_long_as_its_stream(project, endpoint):
    stream = endpoint.send("GET", path="/sse")
    target = stream.event()
    for message in hello(), notification("notifications/initialized"):
        assert endpoint.post(message, path=target).status == 202
    assert "result" in stream.message()
    project.server(version="2")
    endpoint.post(call("whoami"), path=target)
    answer = next(m for m in iter(stream.message, None) if "id" in m)
    assert value_of(answer)["version"] == "2"
    assert endpoint.post(call("echo"), Mcp_Session_Id=target.partition("=")[2]).status == 404
    assert endpoint.post(hello(), path="/sse").status == 405
    stream.hang_up()
    endpoint.expect_closed("disconnected")
    assert endpoint.post(call("echo"), path=target).status == 404


@pytest.mark.parametrize("share", ["session", "workspace", "single"])
def test_modern_requests_share_a_process_and_leave_no_log(project, share):
    endpoint = Endpoint.run(project, "--share", share)
    exchanges = [endpoint.post_modern(call("whoami")) for _ in range(10)]
    pids = {exchange.value()["pid"] for exchange in exchanges}
    pids |= {endpoint.post_modern(call("whoami")).value()["pid"] for _ in range(10)}
    assert len(pids) == 1
    assert not any(exchange.header("Mcp-Session-Id") for exchange in exchanges)
    assert "session" not in endpoint.program.stderr


def test_a_modern_clients_process_is_kept_between_requests(project):
    endpoint = Endpoint.run(project, "--linger", "1ms")
    pid = endpoint.post_modern(call("whoami")).value()["pid"]
    assert endpoint.open_session().call("whoami")["pid"] != pid
    assert endpoint.post_modern(call("whoami")).value()["pid"] == pid


def test_hanging_up_cancels_a_modern_call(project, endpoint):
    exchange = endpoint.post_modern(call("wait", gate=project.gate()))
    sent = until(lambda: project.calls("wait"))[0]
    exchange.hang_up()
    cancellation = until(lambda: project.messages("notifications/cancelled"))[0]
    assert cancellation["params"]["requestId"] == sent["id"]


def test_a_modern_listen_hears_of_a_reload(project, endpoint):
    listen = request("subscriptions/listen", notifications={"toolsListChanged": True})
    stream = endpoint.post_modern(listen)
    assert stream.message()["method"] == "notifications/subscriptions/acknowledged"
    project.server(extra_tools=["new"])
    change = stream.message()
    assert change["method"] == "notifications/tools/list_changed"
    assert change["params"]["_meta"][META + "subscriptionId"] == listen["id"]


def test_a_modern_client_is_never_sent_a_request(endpoint):
    [answer] = endpoint.post_modern(call("ask")).messages()
    assert "error" in value_of(answer)


def test_the_modern_status_follows_the_error(project, endpoint):
    assert endpoint.post_modern(request("no/such")).error() == (404, -32601)
    assert endpoint.post_modern(request("ping")).error() == (404, -32601)
    assert endpoint.post_modern(call("echo"), Mcp_Name="other").error() == (400, -32020)
    future, headers = modern(call("echo"), "2099-01-01")
    refusal = endpoint.post(future, **headers)
    error = refusal.answer()["error"]
    assert (refusal.status, error["code"]) == (400, -32022)
    assert error["data"] == {"supported": ["2026-07-28"], "requested": "2099-01-01"}
    assert endpoint.post_modern(notification("notifications/other")).status == 202
    assert endpoint.send("GET").status == endpoint.send("DELETE").status == 405
    assert not project.calls("echo")


def test_mirrored_arguments_are_checked_against_the_latest_build(project):
    project.write("app.py", MIRRORING % "Region")
    endpoint = Endpoint.run(project)

    def status(**headers):
        return endpoint.post_modern(call("query", region="west"), **headers).status

    assert [status(), status(Mcp_Param_Region="east")] == [400, 400]
    assert status(Mcp_Param_Region="west") == 200
    project.write("app.py", MIRRORING % "Zone")
    assert [status(Mcp_Param_Region="west"), status(Mcp_Param_Zone="west")] == [400, 200]


def test_a_failed_start_is_explained_in_both_eras(project):
    project.server(exit_at_start=3, complain=["no key"])
    endpoint = Endpoint.run(project, "--max-failures", "1")
    assert "no key" in failure_of(endpoint.post_modern(call("echo")).answer())
    assert "no key" in endpoint.post(hello()).answer()["error"]["message"]
    endpoint.expect_closed("handshake_failed")


def test_it_outlasts_stdin_and_a_signal_answers_all_that_is_open(project, endpoint):
    endpoint.program.close_input()
    session = endpoint.open_session()
    server, stream = Process.of(session.call("whoami")["pid"]), session.listen()
    waiting = [session.post(call("wait", gate=project.gate()))]
    waiting.append(endpoint.post_modern(call("wait", gate=project.gate())))
    until(lambda: len(project.calls("wait")) == 2)
    endpoint.program.process.send(signal.SIGTERM)
    assert all("shut down" in failure_of(exchange.answer()) for exchange in waiting)
    assert stream.messages() == []
    assert endpoint.program.wait() == 0 and not server.alive


def test_a_command_that_can_never_run_ends_it(cli):
    done = cli("run", "--http", "0", "--", "no-such-program")
    assert done.returncode == 127 and "no-such-program" in done.stderr


def test_a_client_that_accepts_only_json_gets_only_json(project):
    endpoint = Endpoint.run(project)
    session = endpoint.open_session()
    progress = call("progress", steps=2)
    progress["params"]["_meta"] = {"progressToken": 1}
    for exchange in (
        session.post(progress, Accept="application/json"),
        endpoint.post_modern(progress, Accept="application/json"),
    ):
        assert exchange.header("Content-Type") == "application/json"
        assert exchange.answer()["id"] == progress["id"]
    batch = [call("echo", n=1), call("echo", n=2)]
    answers = session.post(batch, Accept="application/json").answer()
    assert {answer["id"] for answer in answers} == {request["id"] for request in batch}


def test_unread_answers_count_against_a_session_that_shares_its_process(project):
    endpoint = Endpoint.run(project, "--max-message", "16MiB")
    greedy, other = endpoint.open_session(), endpoint.open_session()
    for _ in range(4):
        greedy.post(call("fill", size=15 << 20))
    endpoint.expect_closed("its client stopped reading")
    assert other.call("echo", n=1) == {"n": 1}


def test_log_lines_do_not_crowd_out_a_request_that_waits_for_a_stream(project):
    session = Endpoint.run(project).open_session()
    question = json.dumps({"jsonrpc": "2.0", "id": "q", "method": "sampling/createMessage"})
    for message in (call("say", stdout=[question]), call("flood", count=100, size=1000)):
        assert session.post(message, Accept="application/json").status == 200
    assert session.listen().message()["method"] == "sampling/createMessage"
