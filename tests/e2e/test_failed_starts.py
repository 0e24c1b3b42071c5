"""A server that fails at launch, and what is known of it once its client has dropped it."""

import json
import os
import signal
import sys

import pytest

from client import text_of
from waiting import until

NODE_LIKE = (
    "import os, sys\n"
    "print('Error: no database at', os.environ.get('DB_TOKEN'), '\\x1b[2J', file=sys.stderr)\n"
    "sys.exit('    at load (node:internal/loader:1:1)\\n' * 100)"
)
SHORT_LIVED = (
    "import json, sys\n"
    "result = {'protocolVersion': '2025-06-18', 'capabilities': {'tools': {}}}\n"
    "print(json.dumps({'jsonrpc': '2.0', 'id': json.loads(input())['id'], 'result': result}))\n"
    "sys.exit('token: bad A_KEY=abcd1234efgh5678 B=2')"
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
    assert "Error: no database" in fail_and_kill(project, env={"DB_TOKEN": "hunter2hunter2"})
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


@pytest.mark.parametrize("flags", [[], ["--lazy"]])
def test_a_death_after_the_handshake_counts_and_hides_the_servers_own_secret(project, flags):
    project.write("app.py", SHORT_LIVED)
    run = project.start("--name", "db", "--max-failures", "1", *flags)
    run.answer(run.begin_greeting())
    until(lambda: list(store(project).glob("*.json")))
    run.finish()
    # A client may have kept this variable from its servers.
    shown = project.cli("status", env={"XDG_STATE_HOME": project.root}).stdout
    assert "status 1 after its handshake" in shown and "| token: bad A_KEY=*** B=2" in shown


def test_a_failed_reload_is_no_failure_at_launch(project):
    run = project.run("--max-failures", "1")
    run.call("echo")
    project.write("app.py", "def (")
    run.expect_stderr("before it answered")
    run.finish()
    assert failures(project) == []


def test_one_cause_is_shown_once_and_ends_in_every_folder(project):
    app = project.write("app.py", NODE_LIKE)
    options = {"command": [sys.executable, app]}
    for folder in project.home, project.root:
        fail_and_kill(project, cwd=folder, **options)
    assert len(failures(project)) == 2
    for command in "status", "doctor":
        assert project.cli(command).stdout.count("failed at launch") == 1
    project.server()
    project.session("--name", "db", **options)
    assert failures(project) == []


def test_doctor_leaves_out_what_it_knows_better(project):
    def warns(entries, *flags):
        file = project.write("other.json", json.dumps({"mcpServers": entries}))
        return "failed at launch" in project.cli("doctor", "-c", file, *flags).stdout

    project.write("app.py", NODE_LIKE)
    fail_and_kill(project)
    project.server()
    entry = {"command": sys.executable, "args": [str(project / "app.py")]}
    assert warns({"db": entry})
    assert not warns({"db": entry}, "--probe")
    assert not warns({"other": entry})
    assert not warns({"db": {"command": "no-such-program"}})


def test_our_own_refusal_is_kept(project):
    project.cli("run", "--name", "a", "--call-timeout", "2 minutes", "--", "cat")
    project.cli("connect", "zz")
    project.cli("run", "--name", "b", "--of-a-later-release", "--", "cat")
    found = {failed["name"]: failed for failed in failures(project)}
    assert found.keys() == {"a", "b", "zz"}
    assert found["a"]["reason"] == "config" and "--call-timeout" in found["a"]["text"]


def test_a_live_row_is_not_shown_twice_and_the_daemon_keeps_failures_too(project):
    project.write("app.py", NODE_LIKE)
    client = project.start("--max-failures", "1", verb="connect")
    assert "error" in client.answer(client.begin_greeting())
    until(lambda: " failed " in project.cli("status").stdout)
    [heading, row, *_] = project.cli("status").stdout.splitlines()
    assert row[heading.index("CLIENT") :].startswith("e2e ") and "Error: no database" in row
    assert failures(project) == []
    assert "| Error: no database" in project.cli("doctor").stdout
    client.finish()
    project.cli("shutdown")
    assert until(lambda: failures(project))[0]["client"] == "e2e"


def test_a_silence_counts_only_once_it_is_long(project):
    project.write("app.py", "import sys\nprint('log in first', file=sys.stderr)\nsys.stdin.read()")
    hasty, patient = project.start("--name", "hasty"), project.start("--name", "patient")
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
