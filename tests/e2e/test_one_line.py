"""`tools`, `call`, `resources`, `prompts` and `doctor --probe`, with a command of their own."""

import json
import os
import signal

import pytest

from client import MODERN
from project import MCPVISOR, SERVER
from test_by_hand import LIBRARY
from test_doctor import SECRET, Report
from waiting import until

FAILING = """
def tool_fail(request, kind="result"):
    write(f"KeyError: {os.environ.get('API_KEY')} \\x1b[2J\\nunfinished".encode(), 2)
    if kind == "result":
        answer(request, {"content": [{"type": "text", "text": "failed"}], "isError": True})
    else:
        send(id=request["id"], error={"code": -32603, "message": "failed"})
    return SILENCE
"""
PRINTED = "mcpvisor: meanwhile, the server printed:\nKeyError: *** \\x1b[2J\nunfinished"


def test_a_call_has_the_callers_surroundings_and_leaves_nothing(project, cli):
    project.server(children=[{"session": True, "orphan": True}], complain=["hello"])
    words = ["{}", "--json", "--", "", "a b", "$HOME", "-c"]
    done = cli("call", "context", "--", *SERVER, *words, env={"LABEL": "from-ci"})
    assert not project.processes()
    assert (done.returncode, done.stderr) == (0, "")
    seen = json.loads(done.stdout)
    assert seen["argv"] == words and seen["cwd"] == str(project.folder)
    assert seen["env"]["LABEL"] == "from-ci"
    assert not [*project.home.iterdir(), *project.runtime.iterdir()]


def test_each_command_takes_one(project, cli):
    project.server(results=LIBRARY, complain=["hello"])
    assert cli("tools", "echo", "--", *SERVER).stdout == "echo\n"
    assert cli("tools", "-v", "--", *SERVER).stderr == "hello\n"
    for shelf in ("resources", "prompts"):
        assert json.loads(cli(shelf, "--json", "--", *SERVER).stdout)[shelf]
    asked = cli("call", "ask", "--root", ".", "--", *SERVER)
    assert project.folder.as_uri() in asked.stdout


@pytest.mark.parametrize(
    "line, status, clue",
    [
        ("call -- true", 2, "before the --"),
        ("tools --", 2, "no server's command"),
        ("call echo --", 2, "as in: … -- node"),
        ("call weather echo -- true", 2, "no server's name with a command: mcpvisor call NAME"),
        ("call echo python app.py", 2, "put -- before a command"),
        ("prompts weather plan -- true", 2, "mcpvisor prompts PROMPT … -- COMMAND"),
        ("tools a b -- true", 2, "'b' was not expected"),
        ("tools -c a.json -- true", 2, "-c goes with"),
        ("tools weather --start-timeout 1s", 2, "goes with a command"),
        ("tools --era new -- true", 2, "legacy or modern"),
        ("run --era modern -- cat", 0, "only for the console"),
        ("doctor -- true", 2, "--probe"),
        ("doctor --probe --fix -- true", 2, "--fix"),
        ("tools -- -dashed", 5, "-dashed"),
        ("call echo -- no-such-program", 127, "command not found"),
        ("tools -- ./", 126, "not a file"),
    ],
)
def test_misuse_has_its_status(cli, line, status, clue):
    done = cli(*line.split())
    assert done.returncode == status and clue in done.stderr


def test_an_era_can_be_chosen_and_is_then_insisted_on(project, cli):
    assert cli("call", "whoami", "--era", "modern", "--", *SERVER).returncode == 0
    assert MODERN in project.calls("whoami")[0]["params"]["_meta"].values()
    assert not project.messages("initialize")
    for era, greeting in ("legacy", "initialize"), ("modern", "server/discover"):
        project.server(unknown=[greeting])
        assert cli("tools", "--", *SERVER).returncode == 0
        refused = cli("tools", "--era", era, "--", *SERVER)
        assert refused.returncode == 1 and f"{era} era is refused" in refused.stderr
        assert "fresh" not in refused.stderr
        assert f"refuses the {era} era" in probe(cli, "--era", era).only("handshake")["text"]


def test_a_broken_server_is_tried_once_and_its_last_words_are_shown_once(project, cli):
    project.server(exit_at_start=3, complain=["no module"])
    done = cli("call", "echo", "--json", "--", *SERVER)
    assert done.returncode == 1 and "status 3" in json.loads(done.stdout)["error"]["message"]
    assert done.stderr.count("no module") == len(project.starts()) == 1


@pytest.mark.parametrize("flag, status", [("--start-timeout", 1), ("--timeout", 6)])
def test_a_silent_server_is_given_up_without_waiting_for_its_end(project, cli, flag, status):
    silent = ["sh", "-c", "echo log in first >&2; exec sleep 600"]
    done = cli("tools", flag, "500ms", "--eof-timeout", "1h", "--", *silent)
    assert done.returncode == status and flag in done.stderr
    assert done.stderr.count("log in first") == 1 and not project.processes()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_the_server_too(project, number):
    project.server(ignore_eof=True, children=[{"session": True}])
    call = project.launch(MCPVISOR, "call", "wait", f"gate={project.gate()}", "--", *SERVER)
    until(lambda: project.calls("wait"))
    call.process.send(number)
    assert call.wait() == -number
    assert number == signal.SIGKILL or not project.processes()
    project.expect_nothing_left()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_probe_dies_of_its_signal(project, number):
    project.server(mute=True)
    doctor = project.launch(MCPVISOR, "doctor", "--probe", "--", *SERVER)
    until(project.messages)
    doctor.process.send(number)
    assert doctor.wait() == -number and not project.processes()


def test_a_closed_stdout_fails_in_silence(project):
    project.server(complain=["hello"])
    reader, writer = os.pipe()
    os.close(reader)
    call = project.launch(MCPVISOR, "call", "whoami", "--", *SERVER, stdout=writer)
    os.close(writer)
    assert call.wait() == 1 and not call.stderr and not project.processes()


@pytest.mark.parametrize("way", ["command", "run", "connect"])
def test_a_failed_call_shows_what_the_server_printed(project, daemon, cli, way):
    project.server(prelude=FAILING)
    env = {"API_KEY": SECRET}
    if way != "command":
        project.run("--name", "a", "--pass-env", "API_KEY", verb=way, env=env).tools()
    before, after = ([], ["--", *SERVER]) if way == "command" else (["a"], [])
    assert cli("call", *before, "say", 'stderr=["fine"]', *after).stderr == ""
    done = cli("call", *before, "fail", "--json", *after, env=env)
    assert done.returncode == 1 and done.stderr == PRINTED + "\n"
    assert len(json.loads(done.stdout)["content"]) == 1


def test_neither_a_banner_nor_a_farewell_displaces_the_cause(project, cli):
    project.server(prelude=FAILING, complain=["banner"])
    noisy = ["sh", "-c", '"$@"; echo >&2; seq 40 >&2', "sh", *SERVER]
    done = cli("call", "fail", "--", *noisy, env={"API_KEY": SECRET})
    assert done.stderr.splitlines() == PRINTED.splitlines() + [str(n) for n in range(1, 29)]


def test_a_wrapped_secret_is_masked(project, cli):
    project.server()
    token = "zq81hunter2hunter2Xy77abc"
    lines = json.dumps([f"bad key {token[:20]}", f"    {token[20:]}"])
    done = cli("call", "say", f"stderr:={lines}", "-v", "--", *SERVER, env={"API_KEY": token})
    assert done.stderr == "bad key ***\n    ***\n"


def test_a_failed_builds_output_is_shown_once(project, cli):
    build = "if [ -e broken.py ]; then echo syntax $((40 + 2)) >&2; exit 1; fi"
    project.run("--watch", "*.py", "--build", build)
    project.write("broken.py", "")
    done = cli("call", "weather", "whoami")
    assert done.returncode == 1 and (done.stdout + done.stderr).count("syntax 42") == 1


def test_only_under_dev_a_model_is_shown_it_too(project, era):
    project.server(prelude=FAILING, complain=["starting"])
    plain = project.run(era=era)
    assert plain.failed_call("fail") == "failed"
    plain.finish()
    client = project.run("--dev", era=era, env={"API_KEY": SECRET})
    result = client.answer(client.begin_call("fail"))["result"]
    assert [item["text"] for item in result["content"]] == ["failed", PRINTED]
    assert client.call("say", stderr=["fine"]) is None
    wrapped = client.begin_call("mcpvisor_call", name="fail", arguments={"kind": "error"})
    assert client.answer(wrapped)["error"] == {"code": -32603, "message": "failed\n" + PRINTED}


def probe(cli, *flags, command=SERVER):
    done = cli("doctor", "--probe", "--json", *flags, "--", *command)
    return Report(done.returncode, done.stdout)


def test_a_probe_looks_at_its_command_alone(project, cli):
    project.write(".cursor/mcp.json", "{broken")
    report = probe(cli)
    assert not report.findings and not report.json["files"]
    assert [(row["server"], row["file"]) for row in report.json["probes"]] == [("weather", None)]
    assert not [*project.processes(), *project.home.iterdir(), *project.runtime.iterdir()]
    assert probe(cli, command=["no-such-program"]).only("command")["severity"] == "problem"


def test_a_probe_reads_every_page_and_tells_problems_from_warnings(project, cli):
    project.server(extra_tools=["echo"], page_size=4, banner=["Listening"], ignore_eof=True)
    report = probe(cli, "--eof-timeout", "100ms")
    found = {finding["kind"]: finding["severity"] for finding in report.findings}
    assert found == {"tool": "problem", "stdout": "warning", "stdin": "warning"}
    assert "'echo' is listed more than once" in report.only("tool")["text"]


def test_what_mcpvisor_mends_in_an_answer_does_not_pass_unseen(project, cli):
    project.write("app.py", project.source().replace('{"jsonrpc": "2.0", **message}', "message"))
    done = cli("call", "whoami", "--", *SERVER)
    assert done.returncode == 0 and "which clients refuse" in done.stderr
    finding = probe(cli).only("handshake")
    assert finding["severity"] == "problem" and "jsonrpc" in finding["text"]


@pytest.mark.parametrize("text", ["starting...", "starting "])
def test_text_that_hides_an_answer_is_a_problem(project, cli, text):
    project.server(prelude=f"os.write(1, {text.encode()})")
    finding = probe(cli).only("handshake")
    assert finding["severity"] == "problem" and "no newline" in finding["text"]


@pytest.mark.parametrize(
    "old, new, clue",
    [
        ('"2.0", **message}', '"2.0", "error": None, **message}', "'error' beside result"),
        ('write(line + b"\\n")', 'write(2 * (line + b"\\n"))', "one request twice"),
        ('"serverInfo": identity}', '"serverInfo": identity, "instructions": None}', "null as"),
    ],
)
def test_a_probe_sees_an_answer_as_the_server_wrote_it(project, cli, old, new, clue):
    project.write("app.py", project.source().replace(old, new, 1))
    first = probe(cli).findings[0]
    assert first["severity"] == "problem" and clue in first["text"]


def test_a_probe_ends_an_endless_list(project, cli):
    project.server(results={"tools/list": {"tools": [], "nextCursor": "again"}})
    assert "never ends" in probe(cli).only("handshake")["text"]
