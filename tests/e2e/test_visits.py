"""`tools` and `call`."""

import json
import signal
import subprocess

from project import MCPVISOR
from waiting import until

TYPED = {
    "name": "typed",
    "description": "Takes \x1b[2J things",
    "inputSchema": {
        "required": ["zip"],
        "properties": {"zip": {"type": "string"}, "days": {"type": "integer"}},
    },
}


def call(project, *words, name="weather"):
    done = project.cli("call", name, *words)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_call_goes_to_the_editors_process_and_the_editor_hears_nothing(project, era):
    editor = project.run(era=era)
    pid = editor.pid()
    heard = len(editor.messages)
    assert call(project, "whoami")["pid"] == pid
    assert project.cli("tools", "weather").returncode == 0
    assert editor.pid() == pid
    assert len(editor.messages) == heard + 1
    hellos = [m["params"]["clientInfo"]["name"] for m in project.messages("initialize")]
    assert "mcpvisor" not in hellos


def test_the_editor_is_still_asked_during_a_visit(project):
    editor = project.run()
    visit = project.launch(MCPVISOR, "call", "weather", "wait", f"gate={project.gate()}")
    until(lambda: project.calls("wait"))
    asked = editor.begin_call("ask", method="sampling/createMessage")
    editor.send(id=editor.expect("sampling/createMessage")["id"], result={})
    assert "error" not in json.dumps(editor.answer(asked))
    project.open_gate()
    assert visit.popen.wait() == 0


def test_values_are_typed_and_lists_are_paged(project):
    project.server(extra_tools=[TYPED], page_size=3)
    editor = project.run()
    assert call(project, "typed", "zip=01234", "days=3") == {"zip": "01234", "days": 3}
    assert call(project, "typed", '{"zip": 1,\n "days": -1}') == {"zip": 1, "days": -1}
    listed = json.loads(project.cli("tools", "weather", "--json").stdout)["tools"]
    assert listed[-1] == TYPED and len(listed) > len(editor.tools())
    shown = project.cli("tools", "weather", "typed").stdout
    assert shown.startswith("typed zip=<string> [days=<integer>]\n    Takes \\x1b[2J things\n")


def test_bad_words_are_refused_before_any_call(project, cli):
    project.server(extra_tools=[TYPED])
    project.run()
    for words in (["days=soon"], ["{"], ["Oslo"], ["dayz=1"], ["--timeout", "5"]):
        done = cli("call", "weather", "typed", *words)
        assert done.returncode == 2 and done.stderr, words
    assert not project.calls("typed")
    assert cli("call", "wether", "whoami").returncode == 4


def test_nothing_running_is_told_and_starts_no_daemon(project, cli):
    done = cli("tools", "weather")
    assert done.returncode == 5 and "no mcpvisor is running" in done.stderr
    assert not project.processes()


def test_an_error_is_exit_1_and_json_is_the_raw_result(project, cli):
    project.run()
    result = '{"isError":true, "content":[{"type":"text","text":"no"}],"n":1.50}'
    template = json.dumps({"template": f'{{"jsonrpc":"2.0","id":@ID@,"result":{result}}}\n'})
    done = cli("call", "weather", "raw", template, "--json")
    assert (done.returncode, done.stdout) == (1, result + "\n")
    done = cli("call", "weather", "raw", template)
    assert (done.returncode, done.stdout) == (1, "no\n")

    template = template.replace(
        '\\"result\\":{', '\\"error\\":{\\"code\\":-7,\\"message\\":\\"m\\",'
    )
    done = cli("call", "weather", "raw", template)
    assert done.returncode == 1 and "error -7: m" in done.stderr


def test_progress_goes_to_stderr(project, cli, era):
    editor = project.run(era=era)
    done = cli("call", "weather", "progress", "steps=2")
    assert done.stderr == "[progress 0]\n[progress 1]\n"
    editor.pid()
    assert not editor.received("notifications/progress")


def test_a_log_message_reaches_stderr_without_the_servers_secrets(project, cli):
    project.run(env={"API_KEY": "sekret-12345"})
    params = {"level": "info", "data": {"key": "sekret-12345"}}
    line = json.dumps({"jsonrpc": "2.0", "method": "notifications/message", "params": params})
    done = cli("call", "weather", "say", json.dumps({"stdout": [line]}))
    assert done.stderr == '[info] {"key": "***"}\n'


def test_each_call_after_an_edit_runs_that_edit(project, cli, era):
    editor = project.run(era=era)
    editor.tools()
    for version in range(2, 6):
        project.server(version=str(version), extra_tools=[f"tool{version}"])
        if version % 2:
            assert f"tool{version}\n" in cli("tools", "weather").stdout
        assert call(project, "whoami")["version"] == str(version)


def test_a_broken_build_is_shown_by_both(project, cli):
    project.write("src/ok", "")
    project.run("--watch", "src", "--build", "test -e src/ok || { echo TS2304; exit 1; }")
    (project / "src/ok").unlink()
    for words in (["tools", "weather"], ["call", "weather", "whoami"]):
        done = cli(*words)
        assert done.returncode == 1 and "TS2304" in done.stdout + done.stderr
    done = cli("call", "weather", "echo", "a=1", "--json")
    assert "TS2304" in json.loads(done.stdout)["error"]["message"]


def test_a_silent_clients_process_is_lent_and_then_replaced(project, daemon, era):
    editor = project.start(era=era, capabilities={"roots": {}})
    until(daemon.rows)
    lent = call(project, "whoami")["pid"]
    editor.greet()
    assert editor.pid() != lent
    assert "mcpvisor" not in json.dumps(project.messages(pid=editor.pid()))
    assert [start["overlap"] for start in project.starts()] == [False, False]


def test_a_timeout_or_ctrl_c_cancels_the_call(project, cli):
    project.run("--drain-timeout", "1h")
    words = ["call", "weather", "wait", json.dumps({"gate": project.gate()})]
    visit = project.launch(MCPVISOR, *words, stdout=subprocess.DEVNULL)
    until(lambda: project.calls("wait"))
    visit.process.send(signal.SIGINT)
    until(lambda: project.messages("notifications/cancelled"))
    assert cli(*words, "--timeout", "200ms").returncode == 6
    until(lambda: len(project.messages("notifications/cancelled")) == len(project.calls("wait")))


def test_a_visit_ends_with_the_editor(project):
    editor = project.run()
    visit = project.launch(MCPVISOR, "call", "weather", "wait", f"gate={project.gate()}", "--json")
    until(lambda: project.calls("wait"))
    assert editor.finish() == 0
    assert visit.popen.wait() == 1
    assert b"shut down before it answered" in visit.popen.stdout.read()


def test_the_daemons_process_is_used_and_a_stop_holds(project, cli, daemon):
    daemon.serve(a=daemon.entry(share="session"))
    assert call(project, "whoami", name="a")["pid"] == daemon.ready()["a"]
    cli("stop", "a")
    done = cli("tools", "a")
    assert done.returncode == 1 and "mcpvisor start a" in done.stderr
    assert len(project.starts()) == 1


def test_a_configured_server_is_started_and_later_replaced_for_a_client(project, daemon):
    daemon.configure(a=daemon.entry())
    first = call(project, "whoami", "-c", daemon.config, name="a")["pid"]
    assert call(project, "whoami", name="a")["pid"] == first
    client = daemon.connect(capabilities={"roots": {}})
    assert client.pid() != first
    assert call(project, "whoami", name="a")["pid"] == client.pid()
    assert [start["overlap"] for start in project.starts()] == [False, False]
