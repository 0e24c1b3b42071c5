"""Bad input gets a quick message that names the cause and the fix."""

import json
import os
import subprocess

import pytest

from client import failure_of, text_of, value_of
from project import PYTHON, SERVER


def shell(script):
    return ["sh", "-c", script, "sh"]


@pytest.mark.parametrize(
    "words, clue",
    [
        ([], "Usage"),
        (["rnu"], "rnu"),
        (["run"], "after --"),
        (["run", "--"], "after --"),
        (["run", "--", ""], "after --"),
        (["run", "node", "a.js"], "put -- before"),
        (["run", "node", "-v"], "put -- before"),
        (["run", "python3", "-h"], "put -- before"),
        (["run", "npx", "--name"], "put -- before"),
        (["run", "--wacth", "src", "--", "cat"], "--watch"),
        (["run", "--quiet", "--wacth=src", "--", "cat"], "--wacth"),
        (["run", "-w", "a", "b", "--", "cat"], "--watch"),
        (["run", "--watch", "--", "cat"], "--watch"),
        (["run", "--watch", "--quiet", "--", "cat"], "--watch"),
        (["run", "--watch=", "--quiet", "--", "cat"], "--watch"),
        (["run", "--quiet=no", "--", "cat"], "--quiet"),
        (["run", "--wat", "src", "--", "cat"], "no option --wat"),
        (["run", "-qx", "--", "cat"], "no option -x"),
        (["run", "-qw", "--", "cat"], "--watch"),
        (["run", "++", "--", "cat"], "++"),
        (["run", "-w", "a", "--no-watch", "--", "cat"], "--no-watch"),
        (["run", "-q", "-v", "--", "cat"], "--verbose"),
        (["run", "--build", "make", "--", "cat"], "--watch"),
        (["run", "-w", "{a,b", "--", "cat"], "{a,b"),
        (["run", "--ignore", "!a", "--", "cat"], "!a"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_bad_usage(cli, words, clue):
    done = cli(*words)
    assert (done.returncode, done.stdout) == (2, "")
    assert clue in done.stderr


@pytest.mark.parametrize(
    "flag, value",
    [
        ("--debounce", "50"),
        ("--debounce", "-5ms"),
        ("--backoff", "soon"),
        ("--backoff", "0s"),
        ("--start-timeout", "99999999999999999999h"),
        ("--hold-timeout", "nans"),
        ("--max-failures", "0"),
        ("--max-failures", "1.5"),
        ("--max-message", "64"),
        ("--max-message", "99999999999999999999GiB"),
        ("--kill", "all"),
        ("--share", "everyone"),
        ("--name", ""),
        ("--watch", ""),
        ("--spare", " "),
    ],
)
def test_a_bad_value_names_its_flag_and_starts_nothing(project, flag, value):
    done = project.cli("run", flag, value, "--", *SERVER)
    assert (done.returncode, done.stdout) == (2, "")
    assert flag in done.stderr and done.stderr.count("\n") == 1
    assert not project.starts()


@pytest.mark.parametrize("name", ["{}", "%%", "[a,b]", "a=b", "++", "-"])
def test_a_value_is_taken_as_it_is(project, name):
    assert f"{name}: ready" in project.session("--name", name)


@pytest.mark.parametrize(
    "command, status, clues",
    [
        ("npx", 127, ["npx", "PATH=/nowhere:/empty"]),
        ("node server.js", 127, ["separately"]),
        ("./absent", 127, ["absent", "no such file"]),
        ("./absent/server", 127, ["absent/server"]),
        ("./plain", 126, ["chmod +x"]),
        ("./folder", 126, ["not a file"]),
        ("./orphan", 127, ["#!"]),
        ("./garbage", 126, ["#!"]),
    ],
)
def test_a_command_that_cannot_be_run(project, command, status, clues):
    project.write("plain", "#!/bin/sh\n", 0o644)
    project.write("folder/a", "")
    project.write("orphan", "#!/no/such/interpreter\n", 0o755)
    project.write("garbage", "\0\1\2", 0o755)
    greeting = '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}\n'
    with project.write("../requests", greeting).open() as requests:
        done = project.cli("run", "--", command, stdin=requests, env={"PATH": "/nowhere:/empty"})
    assert done.returncode == status
    answer = text_of(json.loads(done.stdout))
    assert all(clue in text for clue in clues for text in (done.stderr, answer))


def test_it_gives_up_though_the_client_stays(project):
    assert project.start(command=["no-such-program"]).wait() == 127


def test_it_gives_up_at_once_when_the_client_has_already_gone(project):
    project.write("orphan", "#!/no/such/interpreter\n", 0o755)
    flags = ("--no-watch", "--eof-timeout", "1h")
    assert project.cli("run", *flags, "--", "./orphan").returncode == 127


def test_a_missing_program_that_is_watched_is_waited_for(project):
    run = project.start("-w", "bin", command=["./bin/server"])
    greeting = run.begin_greeting()
    run.expect_stderr("bin/server is missing")
    project.server("next").rename(project.write("bin/README", "").with_name("server"))
    assert "result" in run.answer(greeting)


def test_a_missing_script_is_named_at_once(project):
    run = project.start(command=[PYTHON, "dist/typo.py"])
    run.expect_stderr("dist/typo.py is missing")
    assert run.finish() == 0


def test_a_program_that_vanishes_later_does_not_end_the_session(project):
    run = project.run("--no-watch", "--backoff", "10ms", command=["./app.py"])
    (project / "app.py").unlink()
    run.failed_call("exit")
    assert "no such file" in run.failed_call("whoami")
    project.server("next", version="2").rename(project / "app.py")
    run.until(lambda: len(project.starts()) == 2)
    assert run.version() == "2"


def test_a_working_folder_that_is_gone(project):
    run = project.start(under=shell('mkdir gone; cd gone; rmdir ../gone; exec "$@"'))
    assert run.wait() == 1
    assert "folder no longer exists" in run.stderr


@pytest.mark.parametrize("redirection", ["</dev/null", "<&-", "<.", "0>out", "<&- >&-"])
def test_stdin_that_no_client_can_be_behind(project, redirection):
    run = project.start(under=shell(f'exec "$@" {redirection}'))
    assert run.wait() == 0
    assert "have an MCP client launch this command" in run.stderr


def test_stdin_and_stdout_may_be_files(project):
    run = project.start()
    requests = [run.compose("tools/call", {"name": "echo", "arguments": {"n": n}}) for n in (1, 2)]
    project.write("in", "".join(json.dumps(request) + "\n" for request in requests))
    assert project.start(under=shell('exec "$@" <in >out')).wait() == 0
    answers = map(json.loads, project.read("out").splitlines())
    assert sorted(value_of(answer)["n"] for answer in answers) == [1, 2]


@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
def test_stdout_that_takes_nothing_is_a_client_gone(project, redirection):
    run = project.start(under=shell(f'exec "$@" {redirection}'))
    run.has_ended = True
    run.begin_greeting()
    assert run.wait() == 0
    assert "closed stdout" in run.stderr


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
def test_stderr_that_takes_nothing_is_no_matter(project, redirection):
    run = project.run(under=shell(f'exec "$@" {redirection}'))
    run.call("say", stderr=["hello"], times=100)
    assert run.finish() == 0


def test_a_reader_of_stderr_may_go(project):
    run = project.run(stderr=subprocess.PIPE)
    run.popen.stderr.close()
    run.call("say", stderr=["hello"], times=100)
    assert run.finish() == 0


@pytest.mark.parametrize(
    "line, id, code",
    [
        (b"hello", None, -32700),
        (b"\x00\xff\xfe", None, -32700),
        (b'{"jsonrpc":"2.0","id":"a","method":"ping"', "a", -32700),
        (b"[]", None, -32600),
        (b"{}", None, -32600),
        (b'{"jsonrpc":"2.0","id":"a"}', "a", -32600),
        (b'{"jsonrpc":"2.0","id":"a","method":7}', "a", -32600),
        (b'{"jsonrpc":"2.0","id":{},"method":"ping"}', None, -32600),
    ],
)
def test_a_line_that_is_no_message_is_answered_with_an_error(project, line, id, code):
    run = project.run()
    run.send_bytes(line + b"\n")
    assert run.answer(id)["error"]["code"] == code
    assert run.version() == "1" and len(project.starts()) == 1


@pytest.mark.parametrize("id_comes", ["first", "last"])
def test_an_over_long_request_is_answered_with_an_error(project, id_comes):
    run = project.run("--max-message", "64KiB")
    parts = [b'"id":"long"', b'"method":"tools/call"', b'"params":{"x":"%s"}' % (b"x" * 5_000_000)]
    run.send_bytes(
        b'{"jsonrpc":"2.0",%s}\n' % b",".join(parts[:: 1 if id_comes == "first" else -1])
    )
    assert "--max-message" in run.answer("long")["error"]["message"]
    assert run.version() == "1"


def test_an_over_long_answer_becomes_an_error(project):
    run = project.run("--max-message", "64KiB")
    first = run.pid()
    assert "--max-message" in run.failed_call("fill", size=5_000_000)
    assert run.pid() == first


def test_an_over_long_reply_to_the_server_becomes_an_error(project):
    run = project.run("--max-message", "64KiB")
    call = run.begin_call("ask")
    run.send(id=run.expect("roots/list")["id"], result={"x": "x" * 100_000})
    assert "--max-message" in value_of(run.answer(call))["error"]["message"]


def test_deep_nesting_is_refused_both_ways(project):
    run = project.run()
    deep = "[" * 200_000 + "]" * 200_000
    run.send_bytes(b'{"jsonrpc":"2.0","params":%s,"method":"a","id":"deep"}\n' % deep.encode())
    assert "nest" in run.answer("deep")["error"]["message"]
    call = run.begin_call("raw", template='{"jsonrpc":"2.0","result":%s,"id":@ID@}\n' % deep)
    assert "nest" in failure_of(run.answer(call))
    assert len(project.starts()) == 1


@pytest.mark.skipif(
    "MCPVISOR_SANITIZED" in os.environ,
    reason="UBSan needs a pipe to check a virtual call, and reports a fault when it gets none",
)
def test_a_lack_of_descriptors_is_named_wherever_it_strikes(project):
    for limit in range(14, 64):
        run = project.start(
            "--no-watch", "--backoff", "10ms", under=shell(f'ulimit -n {limit}; exec "$@"')
        )
        greeting = run.begin_greeting()
        run.until(lambda: run.answers(greeting) or run.has_ended)
        run.finish()
        if any("result" in answer for answer in run.answers(greeting)):
            return
        assert "Too many open files" in run.stderr
    pytest.fail("it never started")


def unwritable(project):
    """Root may write anywhere but beneath a file."""
    return project.write("../file", "").resolve() / "beneath"


def test_a_runtime_folder_that_cannot_be_made_does_not_stop_the_relay(project):
    run = project.run(env={"MCPVISOR_RUNTIME_DIR": unwritable(project)})
    assert "file/beneath" in run.stderr and "MCPVISOR_RUNTIME_DIR" in run.stderr
    run.call("spawn", session=True)
    assert run.finish() == 0 and not project.processes()


@pytest.mark.parametrize("mode", [0o755, 0o500])
def test_a_runtime_folder_of_the_wrong_mode_is_not_used(project, mode):
    project.runtime.chmod(mode)
    run = project.run()
    assert "chmod 700" in run.stderr
    assert not os.listdir(project.runtime)


def test_a_runtime_folder_may_vanish(project):
    run = project.run()
    project.runtime.rename(project.root / "elsewhere")
    project.server(version="2")
    assert run.version() == "2"


def test_a_log_folder_that_cannot_be_made_is_named_once(project):
    run = project.run(env={"XDG_STATE_HOME": unwritable(project)})
    run.call("say", stderr=["hello"], times=10)
    assert run.finish() == 0
    assert run.stderr.count("XDG_STATE_HOME") == 1 and "file/beneath" in run.stderr


def test_a_log_that_cannot_grow_does_not_stop_the_relay(project):
    run = project.run(under=shell('ulimit -f 64; exec "$@" 2>/dev/null'))
    run.call("say", stderr=["x" * 1000], times=200)
    assert run.finish() == 0


def test_without_a_home_there_is_no_log_but_a_relay(project):
    run = project.run(env={"HOME": None})
    assert run.version() == "1" and "HOME" in run.stderr
