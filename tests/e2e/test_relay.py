"""Bytes pass through unchanged; only ids are ours."""

import fcntl
import json
import os

import pytest

from client import MODERN, failure_of, text_of, value_of
from limits import needs_linux
from processes import Process

ODD_JSON = rb'{ "z":1.0, "big":123456789012345678901234567890, "e":1E+2, "s":"\ud800\u00e9\/",'
ODD_JSON += b' "raw":"\xff\xc3\xa9\xe2\x80\xa8", "nan":NaN, "id":7, "method":"x", "z":[ ] }'


def test_a_requests_bytes_reach_the_server_unchanged(project):
    run = project.run()
    params = b'"params":{"name":"mirror","arguments":' + ODD_JSON + b"}"
    run.send_bytes(b"{" + params + b',"method":"tools/call","jsonrpc":"2.0","id":"x"}\r\n')
    assert params in value_of(run.answer("x")).encode("latin-1")


@pytest.mark.parametrize("piece", [None, 1])
def test_an_answers_bytes_reach_the_client_unchanged_however_they_are_split(project, piece):
    run = project.run()
    template = b'{"result": ' + ODD_JSON + b' ,"id" : @ID@,"jsonrpc":"2.0"}\r\n'
    call = run.begin_call("raw", template=template.decode("latin-1"), piece=piece)
    run.answer(call)
    assert run.lines[-1].rstrip() == template.replace(b"@ID@", b"%d" % call).rstrip()


def test_a_request_may_come_a_byte_at_a_time(project):
    run = project.run()
    request = run.compose("tools/call", {"name": "echo", "arguments": {"word": "é😀"}})
    for byte in b"\n \r\n" + json.dumps(request, ensure_ascii=False).encode() + b"\r\n":
        run.send_bytes(bytes([byte]))
    assert value_of(run.answer(request["id"])) == {"word": "é😀"}
    assert not run.answers(None)


def test_ids_come_back_with_their_value_and_type(project, era):
    run = project.run(era=era)
    ids = [0, "0", "1", -5, "", 2**53 + 1, 'a"\\\n', "é", "x" * 5000]
    for id in ids:
        run.begin("tools/call", {"name": "echo", "arguments": {"id": id}}, id=id)
    assert [value_of(run.answer(id))["id"] for id in ids] == ids


def test_answers_may_overtake_each_other(project):
    run = project.run()
    slow = run.begin_call("wait", gate=project.gate())
    assert run.call("echo", n=1) == {"n": 1} and not run.answers(slow)
    project.open_gate()
    assert value_of(run.answer(slow))["version"] == "1"


def test_progress_carries_the_clients_token(project, era):
    run = project.run(era=era)
    params = {"name": "progress", "arguments": {"steps": 3}, "_meta": {"progressToken": "bar"}}
    run.request("tools/call", params)
    assert [note["params"] for note in run.received("notifications/progress")] == [
        {"progressToken": "bar", "progress": step} for step in range(3)
    ]


def test_unknown_methods_and_errors_pass_both_ways(project):
    run = project.run()
    run.notify("vendor/hello", n=1)
    assert run.request("vendor/what")["error"] == {"code": -32601, "message": "no such method"}
    assert project.messages("vendor/hello")[0]["params"] == {"n": 1}
    run.call("say", stdout=['{"jsonrpc":"2.0","method":"vendor/news"}'])
    assert run.received("vendor/news")


def test_a_probe_may_fall_back_to_the_handshake(project):
    project.server(unknown=["server/discover"])
    run = project.start(era=MODERN)
    assert run.answer(run.begin_greeting())["error"]["code"] == -32601
    run.era = "2025-06-18"
    assert run.greet()["protocolVersion"] == "2025-06-18"
    project.server(version="2")
    assert project.messages(pid=run.pid())[0]["method"] == "initialize"


def test_stray_stdout_goes_to_the_log(project, era):
    stray = ["Listening!", "{not json", '{"level":30,"msg":"up"}', "[INFO] hi", "[1,2]", "42"]
    stray.append('{"id":1,"status":"a record of its own"}')
    project.server(banner=stray)
    run = project.run(era=era)
    run.call("say", stdout=stray)
    assert len(run.messages) == 2 and "capabilities" in run.greeting
    assert run.finish() == 0
    log = project.logs()[0].read_text()
    assert [log.count(f"[stdout] {line}\n") for line in stray] == [2] * len(stray)


def test_a_banner_without_a_line_end_does_not_swallow_the_next_answer(project):
    run = project.run()
    call = run.begin_call("raw", template='Loading...{"jsonrpc":"2.0","id":@ID@,"result":{}}\n')
    run.until(lambda: project.journal("returned"))
    run.version()
    assert len(run.answers(call)) == 1


def test_an_answer_that_is_being_logged_is_not_taken(project):
    logged = 'got: {"jsonrpc":"2.0","id":@ID@,"result":"logged"}\n'
    run = project.run()
    call = run.begin_call("raw", template=logged + '{"jsonrpc":"2.0","id":@ID@,"result":"real"}\n')
    assert run.answer(call)["result"] == "real"


def test_an_answer_that_is_cut_short_becomes_an_error(project):
    run = project.run()
    call = run.begin_call("raw", template='{"jsonrpc":"2.0","id":@ID@,"result":{"a":\n')
    run.until(lambda: project.journal("returned"))
    run.version()
    assert [bool(failure_of(answer)) for answer in run.answers(call)] == [True]


def test_a_second_answer_is_dropped(project):
    run = project.run()
    call = run.begin_call("raw", template='{"jsonrpc":"2.0","id":@ID@,"result":{}}\n' * 2)
    run.answer(call)
    run.version()
    assert len(run.answers(call)) == 1


def test_a_cancellation_names_the_servers_id_and_a_late_answer_is_dropped(project, era):
    run = project.run(era=era)
    run.begin("tools/call", {"name": "wait", "arguments": {"gate": project.gate()}}, id="slow")
    [seen] = run.until(lambda: project.calls("wait"))
    run.notify("notifications/cancelled", requestId="unknown")
    run.notify("notifications/cancelled", requestId="slow", reason="bored")
    run.until(lambda: project.journal("returned"))
    run.version()
    [cancellation] = project.messages("notifications/cancelled")
    assert cancellation["params"] == {"requestId": seen["id"], "reason": "bored"}
    assert not run.answers("slow")


def test_a_held_request_that_is_cancelled_never_runs(project, era):
    run = project.run(era=era)
    project.server(version="2", start_gate=project.gate())
    call = run.begin_call("echo")
    run.notify("notifications/cancelled", requestId=call)
    run.until(lambda: len(project.starts()) == 2)
    project.open_gate()
    assert run.version() == "2"
    assert not project.calls("echo") and not run.answers(call)


def test_a_dead_servers_question_is_withdrawn_and_its_id_never_reused(project):
    run = project.run()
    lost = run.begin_call("ask")
    old = run.expect("roots/list")
    run.failed_call("exit")
    assert failure_of(run.answer(lost))
    assert run.expect("notifications/cancelled")["params"]["requestId"] == old["id"]
    call = run.begin_call("ask")
    new = run.expect("roots/list", 2)
    assert new["id"] != old["id"]
    run.send(id=old["id"], result={"roots": ["late"]})
    run.send(id=new["id"], result={"roots": ["fresh"]})
    reply = value_of(run.answer(call))
    assert (reply["id"], reply["result"]) == (0, {"roots": ["fresh"]})


def test_batches_are_split_both_ways(project):
    run = project.run(era="2025-03-26")
    calls = [run.compose("tools/call", {"name": "echo", "arguments": {"n": n}}) for n in (1, 2)]
    note = {"jsonrpc": "2.0", "method": "vendor/note"}
    run.send_bytes(json.dumps([calls[0], note, calls[1]]).encode() + b"\n")
    assert [value_of(run.answer(call["id"])) for call in calls] == [{"n": 1}, {"n": 2}]
    assert project.messages("vendor/note")
    batch = f'[{json.dumps(note)},{{"jsonrpc":"2.0","id":@ID@,"result":{{}}}}]\n'
    assert run.answer(run.begin_call("raw", template=batch))["result"] == {}
    assert run.received("vendor/note")


def test_long_lines_pass_both_ways_at_once(project):
    run = project.run()
    texts = [letter * 3_000_000 for letter in "abcd"]
    calls = [run.begin_call("echo", text=text) for text in texts]
    assert [value_of(run.answer(call))["text"] == text for call, text in zip(calls, texts)] == [
        True
    ] * 4


@needs_linux
def test_a_client_that_does_not_read_slows_the_server_and_loses_nothing(project):
    run = project.run()
    server = Process.of(run.pid())
    run.is_reading = False
    call = run.begin_call("flood", count=400, size=50_000)
    run.until(lambda: server.unread(1) and run.process.state == "S" and server.unread(1))
    run.until(lambda: run.process.unread(1))
    assert not project.journal("flooded")
    run.is_reading = True
    run.answer(call)
    numbers = [note["params"]["data"][0] for note in run.received("notifications/message")]
    assert numbers == list(range(400))


@pytest.mark.parametrize("state", ["not reading", "starting"])
def test_a_server_that_does_not_read_slows_the_client_and_loses_nothing(project, state):
    run = project.run("--max-message", "1MiB")
    if state == "starting":
        project.server(start_gate=project.gate())
    else:
        run.call("stop_reading", gate=project.gate())
    calls = [run.begin_call("length", text="x" * 500_000) for _ in range(60)]

    def is_stalled():
        before = len(run.unsent)
        run.pump(0.1)
        return len(run.unsent) == before and run.process.state == "S"

    run.until(is_stalled)
    assert run.unsent
    project.open_gate()
    assert [text_of(run.answer(call)) for call in calls] == ["500000"] * 60


def test_a_crash_is_answered_after_all_that_the_server_had_sent(project):
    run = project.run()
    run.is_reading = False
    flood = run.begin_call("flood", count=10, size=50_000)
    run.until(lambda: project.journal("returned"))
    crash = run.begin_call("exit")
    run.until(lambda: len(project.starts()) == 2)
    run.is_reading = True
    assert failure_of(run.answer(crash)) and value_of(run.answer(flood)) is None
    assert len(run.received("notifications/message")) == 10


@needs_linux
def test_pipes_are_as_they_were_once_a_large_message_has_passed(project):
    run = project.run()
    run.pid()
    descriptors = f"/proc/{run.popen.pid}/fd"
    before = len(os.listdir(descriptors)), fcntl.fcntl(run.reader, fcntl.F_GETPIPE_SZ)
    text = "".join(f"{number} " for number in range(500_000))
    assert run.call("echo", text=text) == {"text": text}
    run.until(
        lambda: (len(os.listdir(descriptors)), fcntl.fcntl(run.reader, fcntl.F_GETPIPE_SZ))
        == before
    )


@needs_linux
def test_small_answers_after_a_large_one_all_fit_in_the_pipe(project):
    run = project.run("--drain-timeout", "1h")
    run.call("fill", size=200_000)
    run.is_reading = False
    pings = []
    for _ in range(150):
        before = run.process.unread(1)
        pings.append(run.begin("ping"))
        run.until(lambda: run.process.unread(1) > before, "the answer to be in the pipe")
    run.is_reading = True
    assert all("result" in run.answer(ping) for ping in pings)


def test_large_and_small_answers_stay_whole_for_a_reader_that_keeps_stalling(project):
    run = project.run()
    sizes = [10, 300_000, 5, 20_000, 2_000_000, 100, 70_000, 1] * 3
    calls = []
    for size in sizes:
        calls.append(run.begin_call("fill", size=size))
        run.pump()
    assert [value_of(run.answer(call)) for call in calls] == ["x" * size for size in sizes]


def test_a_server_that_asks_without_reading_cannot_fill_our_memory(project):
    question = json.dumps({"jsonrpc": "2.0", "id": "x" * 1000, "method": "roots/list"})
    script = f"read hello; yes '{question}' | head -n 6000; echo all sent >&2; sleep 60"
    run = project.start("--no-watch", command=["sh", "-c", script])
    run.begin_greeting()
    run.expect_stderr("all sent")
    run.expect_stderr("dropping our replies")
    assert len(run.received("roots/list")) <= 4096
