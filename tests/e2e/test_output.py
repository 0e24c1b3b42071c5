"""What a person sees: stderr, help, and the log, with no secret in any of them."""

import os
import pty
import re
import subprocess
import time

import pytest

from project import PYTHON, SERVER


def test_each_event_is_one_line_with_its_cause_and_time(project):
    run = project.run()
    first = run.pid()
    project.server(version="2")
    second = run.pid()
    assert run.finish() == 0
    assert re.sub(r"in [\d.]+ ?m?s", "in T", run.stderr).splitlines() == [
        "weather: watching **/*.py, and what belongs to it",
        f"weather: ready in T, pid {first}",
        f"weather: app.py changed, ready again in T, pid {second}",
        "weather: shutting down: the client closed stdin",
    ]


def test_the_name_comes_from_the_package(project):
    project.write("pyproject.toml", '[project]\nname = "tides"\n')
    assert "tides: ready" in project.session()


def test_quiet_shows_only_trouble_and_the_servers_own_words(project):
    run = project.run("--quiet")
    project.server(version="2")
    run.version()
    assert run.stderr == ""
    run.failed_call("exit", status=3, say="oops")
    run.expect_stderr("status 3")
    assert run.stderr.startswith("oops\n")


def test_verbose_shows_every_state(project):
    stderr = project.session("--verbose")
    assert re.search("starting.*ready.*stopping.*stopped", stderr, re.DOTALL)


@pytest.mark.parametrize(
    "env, is_coloured", [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)]
)
def test_colour_is_for_a_terminal(project, env, is_coloured):
    ours, theirs = pty.openpty()
    with open(ours, "rb", 0) as screen, open(theirs, "wb", 0) as terminal:
        run = project.run(stderr=terminal, env={"TERM": "xterm", **env})
        assert os.get_blocking(theirs), "the shell would find its terminal non-blocking"
        assert run.finish() == 0
        shown = screen.read(4096)
    assert b"weather:" in shown and (b"\x1b[" in shown) == is_coloured


def test_a_file_name_cannot_forge_a_line_or_steer_the_terminal(project):
    run = project.run("-w", ".")
    project.write("a\nweather: forged\x1b]0;title\x07", "")
    run.expect_stderr("ready again")
    assert "\x1b" not in run.stderr and "\nweather: forged" not in run.stderr


@pytest.mark.parametrize("words", [["--help"], ["-h"], ["run", "--help"], ["help", "run"]])
def test_help_has_examples_and_fits_a_screen(cli, words):
    done = cli(*words)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Examples:" in done.stdout and "mcpvisor run -- node dist/index.js" in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 100


def test_help_names_every_option(cli):
    flags = """name watch no-watch ignore build debounce backoff backoff-max max-failures
        start-timeout hold-timeout drain-timeout eof-timeout stop-timeout kill spare idle-stop
        health-interval max-message quiet verbose""".split()
    assert set(flags) <= set(re.findall(r"--([a-z-]+)", cli("run", "--help").stdout))


def test_version(cli):
    done = cli("--version")
    assert done.returncode == 0 and re.fullmatch(r"mcpvisor \d+\.\d+\.\d+\S*\n", done.stdout)


def test_stderr_that_nobody_reads_blocks_nothing_and_drops_are_counted(project):
    run = project.run(stderr=subprocess.PIPE)
    run.call("say", stderr=["x" * 999], times=5000)
    assert run.version() == "1"
    os.set_blocking(run.popen.stderr.fileno(), False)
    shown = bytearray()

    def count_of_dropped():
        while data := run.popen.stderr.read(1 << 20):
            shown.extend(data)
        return sum(map(int, re.findall(rb"dropped (\d+) lines", shown)))

    run.until(lambda: count_of_dropped() + shown.count(b"x\n") == 5000)
    assert count_of_dropped() > 0


def test_an_endless_line_on_stderr_is_cut(project):
    run = project.run()
    run.call("say", stderr=["x" * 3_000_000, "after"])
    run.expect_stderr("\nafter\n")
    assert "more)" in run.stderr and "x" * 100_000 not in run.stderr


def test_the_log_is_private_and_holds_events_and_output_with_times(project):
    project.server(complain=["warming up"])
    project.session("--quiet")
    [log] = project.logs()
    assert log.name.startswith("weather") and log.stat().st_mode & 0o077 == 0
    lines = log.read_text().splitlines()
    assert all(re.match(r"\d{4}-\d\d-\d\dT[\d:.]+Z ", line) for line in lines)
    assert all(any(text in line for line in lines) for text in ("warming up", "ready", "stdin"))


def test_the_log_follows_xdg_state_home_whatever_the_name(project):
    project.session("--name", "../../a/b", env={"XDG_STATE_HOME": project.root / "state"})
    assert [log.parent for log in project.root.rglob("*.log")] == [
        project.root / "state/mcpvisor/logs"
    ]


def test_the_log_is_rotated(project):
    run = project.run(stderr=subprocess.DEVNULL)
    run.call("say", stderr=["the first"])
    run.call("say", stderr=["x" * 9999], times=700)
    run.call("say", stderr=["the last"])
    assert run.finish() == 0
    text = "".join(log.read_text() for log in project.logs())
    assert len(project.logs()) == 2 and "the last" in text and "the first" not in text


def test_logs_of_long_ago_are_removed(project):
    old = project.write(project.home / ".local/state/mcpvisor/logs/gone-00000000.log", "")
    os.utime(old, (0, time.time() - 365 * 24 * 3600))
    project.session()
    assert not old.exists()


SECRETS = ["sk-live-41d8cd98f0", "hunter2hunter2", "argument-5ecret", "joined-5ecret", "p4ssw0rd"]


def test_secrets_reach_no_log_or_error_but_do_reach_the_server(project):
    env = {"API_KEY": SECRETS[0], "DB_PASSWORD": SECRETS[1], "REGION": "eu-west-1"}
    arguments = ["--token", SECRETS[2], f"--client-secret={SECRETS[3]}"]
    arguments.append(f"postgres://me:{SECRETS[4]}@db.invalid/x")
    run = project.run("--verbose", command=[*SERVER, *arguments], env=env)
    context = run.call("context")
    assert context["argv"] == arguments and context["env"]["API_KEY"] == SECRETS[0]
    leak = " ".join([*SECRETS, "eu-west-1"])
    coloured = SECRETS[0][:5] + "\x1b[1m" + SECRETS[0][5:]
    at_the_cut = "x" * (16 * 1024 - 12) + SECRETS[0]
    run.call("say", stdout=[leak], stderr=[coloured, at_the_cut])
    error = run.failed_call("exit", say=leak)
    assert run.finish() == 0
    for text in (error, run.stderr, project.logs()[0].read_text()):
        assert "eu-west-1" in text
        assert [secret for secret in SECRETS if secret[:10] in text] == []


def test_half_a_secret_is_not_shown_while_the_rest_is_on_its_way(project):
    script = f'printf "key %.12s" "$API_KEY" >&2; exec {PYTHON} app.py'
    project.server(mute=True)
    flags = ("--no-watch", "--hold-timeout", "1s")
    run = project.start(*flags, command=["sh", "-c", script], env={"API_KEY": SECRETS[0]})
    run.until(project.starts)
    run.begin_greeting()
    error = run.failed_call("whoami")
    assert "key " in error and SECRETS[0][:10] not in error + run.stderr


@pytest.mark.parametrize(
    "words", [["--", "node app.js --token {}"], ["--token={}", "--", "cat"], ["TOKEN={}", "cat"]]
)
def test_a_complaint_about_the_command_line_shows_no_secret(cli, words):
    done = cli("run", *(word.format(SECRETS[0]) for word in words))
    assert done.returncode != 0 and SECRETS[0] not in done.stderr


def test_an_inherited_value_that_is_shaped_like_a_key_is_masked(project):
    url = "https://a.invalid/T0123/B0456abcdEFGH7890ijkl"
    project.server(complain=[f"posting to {url}"])
    assert "posting to https://a.invalid/T0123/***" in project.session(env={"TARGET": url})


def test_what_only_resembles_a_secret_stays(project):
    lines = ["http://a:undefined/users/bob@example.com", "localhost chromium", "undefinedName.port"]
    project.server(complain=lines)
    env = {"WEBHOOK_HOST": "localhost", "PW_BROWSER": "chromium"}
    command = [PYTHON, "app.py", "-e", "const port = undefinedName.port"]
    assert "\n".join(lines) in project.session(env=env, command=command)


def test_a_prompt_without_a_line_end_is_shown_but_no_part_of_a_secret(project):
    script = 'printf "Enter WXYZ: marzipan-" >&2; read line; echo trombone-42 done >&2; read line'
    run = project.start(command=["sh", "-c", script], env={"API_KEY": "marzipan-trombone-42"})
    run.expect_stderr("Enter WXYZ")
    run.begin_greeting()
    run.expect_stderr("Enter WXYZ: *** done")
    assert "marzipan" not in run.stderr and "trombone" not in run.stderr
