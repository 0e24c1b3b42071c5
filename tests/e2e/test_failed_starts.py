"""A server that fails at launch, and what is known of it once its client has dropped it."""

import json
import os
import signal

import pytest

from client import text_of
from waiting import until

NODE_LIKE = (
    "import os, sys\n"
    "print('Error: no database at', os.environ.get('DB_TOKEN'), '\\x1b[2J', file=sys.stderr)\n"
    "sys.exit('    at load (node:internal/loader:1:1)\\n' * 100)"
)
REFUSER = (
    "import json\n"
    "error = {'code': -32603, 'message': 'the licence has expired'}\n"
    "print(json.dumps({'jsonrpc': '2.0', 'id': json.loads(input())['id'], 'error': error}))"
)


def failures(project, *words):
    return json.loads(project.cli("status", "--json", *words).stdout)["failures"]


def store(project):
    return project.home / ".local/state/mcpvisor/failures"


def fail_and_kill(project, *flags, **options):
    run = project.start("--name", "db", "--backoff", "1ms", *flags, **options)
    error = text_of(run.answer(run.begin_greeting()))
    run.process.send(signal.SIGKILL)
    run.wait()
    return error


def test_a_crash_is_shown_with_its_cause_until_the_server_starts_well(project):
    project.write("app.py", NODE_LIKE)
    assert "Error: no database" in fail_and_kill(
        project, env={"DB_TOKEN": "hunter2hunter2"}
    )
    [failed] = failures(project, "db")
    assert (failed["client"], failed["workspace"]) == ("e2e", str(project.folder))
    assert failed["reason"] == "crashed" and "status 1" in failed["text"]
    for words, status in (["status"], 0), (["status", "db"], 5), (["doctor"], 0):
        done = project.cli(*words)
        assert done.returncode == status and "\x1b" not in done.stdout
        assert "for e2e" in done.stdout and "| Error: no database at ***" in done.stdout
    assert failures(project, "other") == []

    project.server()
    project.session("--name", "db", command=[project / "app.py"], cwd=project.home)
    assert len(failures(project)) == 1
    project.session("--name", "db")
    assert failures(project) == []


@pytest.mark.parametrize(
    "flags, options, cause",
    [
        ([], {"command": ["no-such-program"]}, "command not found"),
        ([], {}, "refused the handshake: the licence has expired"),
        (
            ["--watch", "app.py", "--build", "echo bad type; false"],
            {"command": ["./out"]},
            "| bad type",
        ),
    ],
)
def test_other_failures_are_kept_too(project, flags, options, cause):
    project.write("app.py", REFUSER)
    fail_and_kill(project, *flags, env={"SHELL": "/bin/false"}, **options)
    assert cause in project.cli("status").stdout
    assert failures(project)[0]["client"] == "e2e"


def test_a_live_row_is_not_shown_twice_and_the_daemon_keeps_failures_too(project):
    project.write("app.py", NODE_LIKE)
    client = project.start("--max-failures", "1", verb="connect")
    assert "error" in client.answer(client.begin_greeting())
    until(lambda: " failed " in project.cli("status").stdout)
    [heading, row, *_] = project.cli("status").stdout.splitlines()
    assert (
        row[heading.index("CLIENT") :].startswith("e2e ")
        and "Error: no database" in row
    )
    assert failures(project) == []
    assert "| Error: no database" in project.cli("doctor").stdout
    client.finish()
    project.cli("shutdown")
    assert until(lambda: failures(project))[0]["client"] == "e2e"


def test_a_silence_counts_only_once_it_is_long(project):
    project.write(
        "app.py", "import sys\nprint('log in first', file=sys.stderr)\nsys.stdin.read()"
    )
    hasty, patient = project.start("--name", "hasty"), project.start(
        "--name", "patient"
    )
    for run in hasty, patient:
        run.begin_greeting()
        run.expect_stderr("log in first")
    hasty.process.send(signal.SIGTERM)
    hasty.wait()
    until(lambda: list(store(project).glob("patient*.json")))
    assert failures(project) == []
    patient.process.send(signal.SIGKILL)
    patient.wait()
    [failed] = failures(project)
    assert (failed["name"], failed["output"]) == ("patient", ["log in first"])


def test_the_store_is_bounded_and_disposable(project):
    project.write("app.py", NODE_LIKE)
    for words in ["doctor", "--probe"], ["call", "x"]:
        done = project.cli(*words, "--", "python3", "app.py")
        assert "Error: no database" in done.stdout + done.stderr
    assert not list(project.home.iterdir())

    store(project).mkdir(parents=True)
    for number in range(120):
        (store(project) / f"{number}.json").write_text('{"name": [')
    fail_and_kill(project)
    assert len(list(store(project).glob("*.json"))) <= 100
    assert [failed["name"] for failed in failures(project)] == ["db"]
    for file in store(project).iterdir():
        os.utime(file, (1, 1))
    assert failures(project) == []
