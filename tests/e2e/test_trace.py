"""`trace`."""

import json
import signal

from project import MCPVISOR
from waiting import until


class Trace:
    def __init__(self, project, *words, **options):
        self.path = project.root / f"trace-{len(project.programs)}"
        with self.path.open("wb") as output:
            self.program = project.launch(MCPVISOR, "trace", *words, stdout=output, **options)
        self.program.expect_stderr("mcpvisor: ")

    def lines(self, count=0):
        def read():
            return self.path.read_text().split("\n")[:-1]

        until(lambda: len(read()) >= count, f"{count} lines")
        return read()

    def records(self, count=0):
        return [json.loads(line) for line in self.lines(count)]


def test_each_message_has_a_line_and_no_payload(project, era):
    editor = project.run(era=era)
    editor.pid()
    plain, trace = Trace(project, "weather"), Trace(project, "--json")
    editor.answer(editor.begin("tools/call", {"name": "echo", "arguments": {"a": "private"}}, 7))
    asked, answered = trace.records(2)
    common = {"server": "weather", "method": "tools/call", "tool": "echo", "requestId": "7"}
    assert asked.items() >= {**common, "direction": "to_server", "outcome": None}.items()
    assert answered.items() >= {**common, "direction": "to_client", "outcome": "ok"}.items()
    assert answered["size"] == len(editor.lines[-1]) and answered["latencyMs"] > 0
    assert " weather #1 -> tools/call echo  id 7  " in plain.lines(2)[0]
    assert " <- tools/call echo " in plain.lines()[1] and plain.lines()[1].endswith("s  ok")
    assert "private" not in plain.path.read_text() + trace.path.read_text()


def test_every_way_that_a_request_ends_has_its_outcome(project):
    editor = project.run()
    editor.pid()
    trace = Trace(project, "--json")
    editor.request("no/such")
    editor.notify("notifications/cancelled", requestId=editor.begin_call("wait", gate="none"))
    editor.failed_call("exit")
    ends = [(r["method"], r["outcome"], r["code"]) for r in trace.records(7) if r["outcome"]]
    assert ends == [
        ("no/such", "error", -32601),
        ("tools/call", "cancelled", None),
        ("tools/call", "server_failed", None),
    ]


def test_a_client_that_goes_is_not_said_to_have_cancelled(project):
    project.run().pid()
    trace = Trace(project, "--json")
    visit = project.launch(MCPVISOR, "call", "weather", "wait", '{"gate": "none"}')
    until(lambda: project.calls("wait"))
    visit.process.send(signal.SIGKILL)
    ends = until(lambda: [r for r in trace.records() if r["tool"] == "wait" and r["outcome"]])
    assert ends[0]["outcome"] == "connection_closed"


def test_payloads_are_masked_escaped_and_bounded(project):
    editor = project.run(env={"API_TOKEN": "sk-live-0123456789"})
    editor.pid()
    trace = Trace(project, "--payloads")
    editor.call("evil\x1b[2J\n", text="visible sk-live-0123456789")
    editor.call("fill", size=2_000_000)
    lines = trace.lines(4)
    assert "evil\\x1b[2J\\x0a" in lines[0] and "visible ***" in lines[1]
    assert lines[3].endswith("xxx…") and len(lines[3]) < 300_000
    assert not any("\x1b" in line or "sk-live" in line for line in lines)


def test_a_name_shows_one_server_and_an_unknown_one_is_refused(project, cli, daemon):
    assert cli("trace", "a").returncode == 5
    daemon.serve(a=daemon.entry(), b=daemon.entry())
    assert cli("trace", "c").returncode == 4
    trace = Trace(project, "a", "--json")
    daemon.connect("b").pid()
    daemon.connect("a").pid()
    assert [record["server"] for record in trace.records(5)] == ["a"] * 5


def test_a_slow_reader_loses_lines_is_told_and_slows_nobody(project):
    editor = project.run()
    editor.pid()
    trace = Trace(project, "--json")
    trace.program.process.send(signal.SIGSTOP)
    editor.call("flood", count=20_000, size=1)
    trace.program.process.send(signal.SIGCONT)
    trace.program.expect_stderr("lines were dropped")
    dropped = int(trace.program.stderr.splitlines()[-1].split()[1])
    assert len(trace.lines(20_002 - dropped)) + dropped == 20_002
    editor.pid()
    assert trace.records(20_004 - dropped)[-1]["tool"] == "whoami"
