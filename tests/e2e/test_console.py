"""`run` on a terminal."""

import json
import signal
import termios

import pytest

from project import MCPVISOR, SERVER
from terminal import Terminal
from test_by_hand import FORM, LIBRARY
from test_one_line import FAILING

PROMPT = "\nweather>"
FORECAST = {
    "name": "forecast",
    "description": "Tomorrow's weather",
    "inputSchema": {"properties": {"city": {"type": "string"}, "days": {"type": "integer"}}},
}


@pytest.fixture
def open_terminal(project):
    opened = []

    def open_one(*argv, **options):
        opened.append(Terminal(project, *argv, **options))
        return opened[-1]

    yield open_one
    for terminal in opened:
        terminal.close()


@pytest.fixture
def console(project, open_terminal):
    project.server(extra_tools=[FORECAST, "old"])

    def start(*flags, **options):
        terminal = open_terminal(MCPVISOR, "run", *flags, "--", *SERVER, **options)
        terminal.expect_end(PROMPT)
        return terminal

    return start


def enter(terminal, line, answer="ok in"):
    before = terminal.text.count(answer)
    terminal.type(line + "\r")
    terminal.expect(answer, before + 1)
    terminal.expect_end(PROMPT)


def test_it_lists_the_tools_and_makes_a_typed_call(console):
    terminal = console()
    assert "forecast [city=<string>] [days=<integer>]\n    Tomorrow's weather" in terminal.text
    enter(terminal, "forecast city='São Paulo' days=3")
    assert '"city": "S\\u00e3o Paulo"' in terminal.text and '"days": 3' in terminal.text
    enter(terminal, 'echo {"a": [1, 2]}')
    assert '\n{"a": [1, 2]}\n' in terminal.text
    enter(terminal, "forecast days=many", "days takes an integer")
    enter(terminal, ":nonsense", "there is no command")


def test_only_the_last_real_call_is_repeated_and_only_as_it_was(project, console):
    terminal = console()
    enter(terminal, "echo a=1")
    enter(terminal, "echo oops", "key=value")
    enter(terminal, "!! a=5", "as it was")
    enter(terminal, "!!")
    first, second = project.calls("echo")
    assert first["params"]["arguments"] == second["params"]["arguments"]


def test_tab_completes_tools_and_arguments(console):
    terminal = console()
    terminal.type("for\tci\tOslo \t")
    terminal.expect_end("weather> forecast city=Oslo days=")
    terminal.type("\x15s\t")
    terminal.expect_end("say           spawn         stop_reading\nweather> s")


def test_history_outlasts_the_console_but_secrets_do_not(project, console):
    terminal = console()
    enter(terminal, "echo a=1")
    enter(terminal, "echo api_key=sk-live-0123456789")
    terminal.type("\x1b[A")
    terminal.expect_end("weather> echo api_key=sk-live-0123456789")
    terminal.type("\x15:quit\r")
    assert terminal.wait() == 0
    again = console()
    again.type("\x1b[A\x1b[A")
    again.expect_end("weather> echo a=1")
    assert all(log.stat().st_mode & 0o077 == 0 for log in project.logs())


@pytest.mark.parametrize("flags", [[], ["--poll"]])
def test_a_save_shows_the_reload_and_the_changed_tools(project, console, flags):
    terminal = console(*flags)
    enter(terminal, "whoami")
    terminal.type("half a li")
    project.server(version="2", extra_tools=[{**FORECAST, "description": "Better"}, "new"])
    terminal.expect("app.py changed, ready again")
    terminal.expect_end("+ Better\nadded   new\nremoved old\nweather> half a li")
    assert "days=<integer>]\n  - Tomorrow's weather\n  + Better" in terminal.text
    assert "itself\n  - server: fixture 1\n  + server: fixture 2\n" in terminal.text
    assert "\nchanged forecast" in terminal.text and terminal.text.count("half a li") == 1
    enter(terminal, "\x15!!")
    assert '"version": "2"' in terminal.text


def test_keys_work_while_a_list_is_slow(project, console):
    terminal = console()
    project.server(extra_tools=["fresh"], list_gate=project.gate())
    terminal.expect("ready again")
    terminal.type("abc")
    terminal.expect_end("weather> abc")
    terminal.type("\x03")
    terminal.expect_end("abc^C" + PROMPT)
    project.open_gate()
    terminal.expect("added   fresh")


def test_a_long_line_typed_during_a_call_stays_whole(project, console):
    terminal = console()
    terminal.type(f"wait gate={project.gate()}\r")
    terminal.until(lambda: project.calls("wait"), "the call")
    terminal.type(f"length text={'z' * 5000}\r")
    project.open_gate()
    terminal.expect("\n5000\n")


def test_pasted_json_may_have_lines_and_tabs(console):
    terminal = console()
    enter(terminal, 'echo {\r\t"a": [\r\t\t"}"\r\t]\r}')
    assert '\n{"a": ["}"]}\n' in terminal.text


def test_a_server_that_fails_at_first_is_greeted_once_it_is_fixed(project, open_terminal):
    project.server(complain=["SyntaxError"], exit_at_start=1)
    terminal = open_terminal(MCPVISOR, "run", "--backoff", "30s", "--", *SERVER)
    terminal.expect("SyntaxError")
    terminal.expect_end(PROMPT)
    project.server(extra_tools=["fixed"])
    terminal.expect("\nfixed\n")


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_it_shows_what_the_server_says_of_itself_in_either_era(project, console, era):
    def instruct(text):
        said = {"capabilities": {"tools": {}}, "instructions": text}
        results = {"initialize": {"protocolVersion": "2025-11-25", **said}}
        results["server/discover"] = {"supportedVersions": ["2026-07-28"], **said}
        project.server(results=results, prelude=FAILING)

    instruct("Ask first.\nBe \x1b[2J brief.")
    terminal = console("--era", era)
    version = "2025-11-25" if era == "legacy" else "2026-07-28"
    assert f"protocol: {version}\ncapabilities: tools\ninstructions:\n    Ask" in terminal.text
    instruct("Ask first.\nBe thorough.")
    terminal.expect("itself\n  - Be \\x1b[2J brief.\n  + Be thorough.\n")
    enter(terminal, ":info", "    Ask first.\n    Be thorough.")
    enter(terminal, "fail", "unfinished\nfailed\nfailed in")


def test_a_server_of_the_modern_era_alone_is_spoken_to(project, open_terminal):
    project.server(unknown=["initialize"])
    terminal = open_terminal(MCPVISOR, "run", "--", *SERVER)
    terminal.expect_end(PROMPT)
    enter(terminal, "whoami")
    assert "2026-07-28" in project.calls("whoami")[0]["params"]["_meta"].values()


@pytest.mark.parametrize("length", [5, 31, 32, 100])
def test_logs_print_above_a_line_that_is_being_typed(project, console, length):
    terminal = console(columns=40)
    line = "x" * length
    terminal.type(line)
    terminal.expect("x", terminal.text.count("x") + length)
    project.cli("call", "weather", "say", '{"stderr": ["one", "two\\u001b[2J"]}')
    terminal.expect("two")
    terminal.type("y")
    terminal.expect_end("y")
    tail = terminal.text.split("Tab completes.\n")[1]
    assert tail.startswith("one\ntwo\\x1b[2J\n")
    assert tail.replace("\n", "").endswith(f"[2Jweather> {line}y")


def test_ctrl_c_cancels_a_call_then_a_line_then_leaves(project, console):
    terminal = console()
    terminal.type(f"wait gate={project.gate()}\r")
    terminal.until(lambda: project.calls("wait"), "the call")
    terminal.type("\x03")
    terminal.expect_end("cancelled" + PROMPT)
    terminal.until(lambda: project.messages("notifications/cancelled"), "the cancellation")
    enter(terminal, "whoami")
    assert len(project.starts()) == 1

    terminal.type("abc")
    terminal.expect_end("abc")
    terminal.type("\x03")
    terminal.expect_end("abc^C" + PROMPT)
    terminal.type("\x03")
    terminal.expect_end("to leave" + PROMPT)
    terminal.type("\x03")
    assert terminal.wait() == 0


def test_restart_and_a_crash_keep_the_console(project, console):
    terminal = console()
    terminal.type(":restart\r")
    terminal.expect("ready again")
    enter(terminal, "exit say=boom", "failed in")
    enter(terminal, "whoami")
    assert len(project.starts()) == 3


@pytest.mark.parametrize("way", ["\x04", ":quit\r", "quit\r", signal.SIGTERM, signal.SIGQUIT])
def test_the_terminal_is_restored_however_it_ends(project, console, way):
    terminal = console()
    assert not terminal.modes()[3] & termios.ICANON
    terminal.type(way) if isinstance(way, str) else terminal.program.process.send(way)
    assert terminal.wait() == 0
    assert terminal.modes() == terminal.first_modes
    project.expect_nothing_left()


def test_closing_the_window_ends_the_server(project, console):
    console().close()
    project.expect_nothing_left()


@pytest.fixture
def shell(open_terminal):
    """A shell with a console in its foreground."""
    terminal = open_terminal("bash", "--norc", "-i", env={"PS1": "$ "})
    terminal.type(f"{MCPVISOR} run -- {' '.join(SERVER)}\r")
    terminal.expect_end(PROMPT)
    return terminal


def suspend(shell, is_sent_on):
    (job,) = shell.program.process.children
    shell.type("\x1a")
    shell.expect("Stopped")
    if is_sent_on:
        shell.type("bg\r")
        shell.until(lambda: job.state != "T", "it to go on")
    shell.expect_end("\n$")
    return job


@pytest.mark.parametrize("is_sent_on", [False, True])
def test_ctrl_z_gives_the_shell_its_terminal_back(shell, is_sent_on):
    shell.type("who")
    shell.expect_end("who")
    suspend(shell, is_sent_on)
    shell.type("fg\r")
    shell.expect_end("\nweather> who")
    enter(shell, "\t")
    shell.type("\x04")
    shell.expect_end("\n$")
    shell.type("exit\r")
    assert shell.wait() == 0


@pytest.mark.parametrize("is_sent_on", [False, True])
@pytest.mark.parametrize("is_calling", [False, True])
def test_a_suspended_console_can_be_killed(project, shell, is_sent_on, is_calling):
    if is_calling:
        shell.type(f"wait gate={project.gate()}\r")
        shell.until(lambda: project.calls("wait"), "the call")
    job = suspend(shell, is_sent_on)
    if is_calling and is_sent_on:
        project.open_gate()
        shell.expect("ok in")
    shell.type("kill %1\r")
    shell.until(lambda: not job.alive, "it to end")
    shell.type("exit\r")
    shell.wait()
    project.expect_nothing_left()


def test_a_suspended_console_is_not_taken_for_none(shell, cli):
    suspend(shell, False)
    for done in (cli("status"), cli("status", "weather")):
        assert "doesn't answer" in done.stderr
        assert "is running" not in done.stdout + done.stderr


def test_a_missing_command_exits_as_in_a_shell(open_terminal):
    terminal = open_terminal(MCPVISOR, "run", "--", "no-such-program")
    assert terminal.wait() == 127
    assert "no-such-program" in terminal.text
    assert terminal.modes() == terminal.first_modes


@pytest.mark.parametrize("unknown", [[], ["initialize"]], ids=["legacy", "modern"])
def test_the_rest_of_the_protocol(project, console, unknown):
    project.server(results=LIBRARY, unknown=unknown)
    terminal = console()
    enter(terminal, ":resources", "note://one")
    terminal.type(":pro\tpl\t\t0\t")
    terminal.expect_end(":prompts plan zip=015")
    enter(terminal, "1", "user: go")
    enter(terminal, ':send completion/complete {"x": 1}', '"0151"')
    enter(terminal, ":send no/such", "-32601")
    terminal.type(":subscribe note://one\r:level debug\r")
    question = f"inquire {json.dumps({'a': FORM})}" if unknown else f"ask {json.dumps(FORM)}"
    terminal.type(question + "\r")
    terminal.expect_end("\nage:")
    terminal.type("old\r")
    terminal.expect("takes an integer")
    enter(terminal, "7", '"age": 7')
    assert project.messages("subscriptions/listen" if unknown else "resources/subscribe")
    assert "debug" in json.dumps(project.journal())


def test_ctrl_c_cancels_a_form_and_not_its_call(console):
    terminal = console()
    terminal.type(f"ask {json.dumps(FORM)}\r")
    terminal.expect_end("\nage:")
    terminal.type("\x03")
    terminal.expect('"action": "cancel"')


def test_a_question_between_calls_waits_for_enter(project, console):
    terminal = console()
    asked = json.dumps({"jsonrpc": "2.0", "id": "late", **FORM})
    gate = project.gate()
    later = f"import threading; threading.Thread(target=lambda: (await_file({str(gate)!r}), "
    later += f"send_line({asked.encode()!r})), daemon=True).start()"
    project.write("app.py", project.source().replace("def main():", f"def main():\n    {later}"))
    enter(terminal, "whoami")
    project.open_gate()
    terminal.expect("has a question")
    terminal.type("\r")
    terminal.expect_end("\nage:")
    terminal.type("7\r")
    terminal.until(lambda: '"age": 7' in json.dumps(project.journal()), "the answer")


def test_ctrl_s_does_not_stall_supervision(project, console):
    terminal = console()
    terminal.type("\x13")
    enter(terminal, "whoami")
    project.server(version="edited")
    assert "edited" in project.cli("call", "weather", "whoami").stdout


def test_a_form_goes_with_its_server(project, console):
    terminal = console()
    terminal.type(f"ask {json.dumps(FORM)}\r")
    terminal.expect_end("\nage:")
    project.cli("call", "weather", "exit")
    terminal.expect("failed in")
    terminal.expect_end(PROMPT)
