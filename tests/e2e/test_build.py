"""--build: a shell command between a change and the start that it causes."""

import json

import pytest

from client import value_of
from polling import either_way  # noqa: F401
from processes import Process
from project import PYTHON

pytestmark = pytest.mark.usefixtures("either_way")

COMMAND = [PYTHON, "dist/app.py"]
COPY = "mkdir -p dist && cp src/app.py dist/app.py"


def start(project, before=":", after=":", watch="src", flags=(), **options):
    project.server("src/app.py")
    script = f"echo >>../builds; {before} && {COPY} && {after}"
    return project.run("-w", watch, "--build", script, *flags, command=COMMAND, **options)


def builds(project):
    return len(project.read("../builds"))


def wait_at(project, gate):
    """Shell that waits for a gate to open, in every build but the first."""
    path = project.gate(gate)
    return f"{{ [ ! -e ../journal ] || {{ touch {path}.reached; {until_there(path)}; }}; }}"


def until_there(path):
    return f"until [ -e {path} ]; do sleep 0.01; done"


def test_a_missing_program_is_built_first_and_each_edit_before_the_call(project, era):
    run = start(project, era=era)
    for version in "23":
        project.server("src/app.py", version=version)
        assert run.version() == version
    assert builds(project) == 3


def test_a_crash_is_no_reason_to_build(project):
    run = start(project)
    run.failed_call("exit")
    assert run.version() == "1"
    assert builds(project) == 1


def test_calls_get_a_failed_builds_output_until_it_is_mended(project):
    check = "if [ -e src/bad ]; then echo 'TS2304 here'; echo 'and there' >&2; exit 2; fi"
    run = start(project, before=check)
    project.write("src/bad", "")
    for _ in range(2):
        text = run.failed_call("whoami")
        assert "TS2304 here" in text and "and there" in text and "status 2" in text
    assert "whoami" in run.tools()
    assert builds(project) == 2 and "TS2304 here" in run.stderr
    project.server("src/app.py", version="2")
    (project / "src/bad").unlink()
    assert run.version() == "2"


def test_undoing_the_edit_mends_a_build_that_spoilt_its_output(project):
    run = start(project, before="rm -rf dist && [ ! -e src/bad ]")
    bad = project.write("src/bad", "")
    assert "build" in run.failed_call("whoami")
    bad.unlink()
    assert run.version() == "1" and (project / "dist/app.py").exists()


def test_a_first_build_that_fails_answers_the_handshake_with_its_output(project):
    project.server("src/app.py")
    run = project.start("-w", "src", "--build", "no-such-compiler", command=COMMAND)
    assert "no-such-compiler" in run.answer(run.begin_greeting())["error"]["message"]


@pytest.mark.parametrize("output", ["dist/stamp", "generated/stamp"])
def test_output_inside_the_watched_tree_is_no_new_change(project, output):
    run = start(project, after=f"mkdir -p generated && date +%N >{output}", watch=".")
    for version in "23":
        project.server("src/app.py", version=version)
        assert run.version() == version
        built, pid = builds(project), run.pid()
        assert (run.pid(), builds(project)) == (pid, built)
    assert len(project.starts()) == 3


@pytest.mark.parametrize("watch", ["src", "."])
def test_an_edit_during_the_build_is_built_too(project, watch):
    run = start(project, after=wait_at(project, "gate"), watch=watch)
    project.server("src/app.py", version="2")
    run.until((project.root / "gate.reached").exists)
    project.server("src/app.py", version="3")
    call = run.begin_call("whoami")
    project.open_gate()
    assert value_of(run.answer(call))["version"] == "3"


def test_an_edit_during_the_build_does_not_hold_an_earlier_call_longer(project):
    one_pass = f"{wait_at(project, 'gate')} && rm -f {project.gate()}"
    run = start(project, after=one_pass, flags=("--hold-timeout", "10s"))
    run.version()  # so that no poll is under way, and the build is the call's own doing
    project.server("src/app.py", version="2")
    call = run.begin_call("whoami")
    run.until((project.root / "gate.reached").exists)
    run.request("ping")
    project.server("src/app.py", version="3")
    project.open_gate()
    assert value_of(run.answer(call))["version"] == "2"


def test_a_call_waits_for_a_build_only_so_long(project):
    run = start(project, before=wait_at(project, "gate"), flags=("--hold-timeout", "1s"))
    project.server("src/app.py", version="2")
    assert "still being built" in run.failed_call("whoami")


def test_a_build_gets_no_stdin_and_what_it_leaves_running_is_ended_and_named(project):
    daemon = f"{{ setsid sh -c 'touch up; exec sleep 99' & {until_there('up')}; }}"
    run = start(project, before="cat && echo built", after=daemon)
    assert run.version() == "1"
    assert not [process for process in project.processes() if process.command == "sleep 99"]
    assert "had left its process group" in run.stderr


def test_a_secret_is_masked_though_the_builds_two_streams_interleave(project):
    halves = 'printf %s "${API_TOKEN%-*}"; echo between >&2; ' + until_there(project.gate())
    script = f'{halves}; echo "-${{API_TOKEN#*-}}"; false'
    project.server("src/app.py")
    run = project.start(
        "-w", "src", "--build", script, command=COMMAND, env={"API_TOKEN": "marzipan-trombone"}
    )
    run.expect_stderr("between")
    project.open_gate()
    run.expect_stderr("the build exited")
    assert "marzipan" not in run.stderr and "trombone" not in run.stderr


@pytest.mark.parametrize("older, expected", [("dist", "2"), ("src", "1")])
def test_the_first_start_builds_unless_the_output_is_newer(project, older, expected):
    project.server("dist/app.py")
    project.server("src/app.py", version="2")
    project.backdate(older)
    assert project.run("-w", "src", "--build", COPY, command=COMMAND).version() == expected


def hang(project):
    """Returns a client, and a build that hangs. No later one does."""
    once = "if [ -e ../hang ]; then echo $$ >../hang; mv ../hang ../hung; exec sleep 999; fi"
    run = start(project, before=once, flags=("--name", "dev"))
    project.write("../hang", "")
    project.server("src/app.py", version="2")
    run.until((project.root / "hung").exists)
    return run, Process.of(int(project.read("../hung")))


def test_a_new_save_ends_a_hung_build(project):
    run, build = hang(project)
    project.server("src/app.py", version="3")
    assert run.version() == "3"
    assert not build.alive and "starting over" in run.stderr


def test_restart_ends_a_hung_build(project):
    run, build = hang(project)
    assert project.cli("restart", "dev").returncode == 0
    assert not build.alive and run.version() == "2"


def test_stop_ends_a_hung_build_and_start_builds_again(project):
    run, build = hang(project)
    assert project.cli("stop", "dev").returncode == 0
    run.until(lambda: not build.alive)
    run.expect_stderr("was cancelled")
    assert project.cli("start", "dev").returncode == 0
    assert run.version() == "2"


def test_a_build_that_names_its_output_anew_settles(project):
    run = start(project, after="rm -rf gen && mkdir gen && touch gen/chunk-$$.js", watch=".")
    project.server("src/app.py", version="2")
    assert run.version() == "2"
    built = builds(project)
    project.server("src/app.py", version="3")
    assert run.version() == "3"
    assert builds(project) == built + 1
    assert run.stderr.count("changes in each build") == 1


def test_status_shows_a_build(project):
    hang(project)
    assert json.loads(project.cli("status", "--json").stdout)["servers"][0]["building"]
    assert " building " in project.cli("status").stdout


def test_the_first_start_builds_after_a_deletion_and_after_a_build_that_failed_late(project):
    project.write("src/lib/extra.py", "")
    project.write("src/lib/kept.py", "")
    project.server("src/app.py")
    flags = "-w", "src", "--build", f"echo >>../count && {COPY} && test ! -e ../broken"

    def builds_at_start():
        project.write("../count", "")
        run = project.start(*flags, command=COMMAND)
        run.answer(run.begin_greeting())
        run.finish()
        return len(project.read("../count"))

    assert builds_at_start() == 1
    project.backdate("src")
    assert builds_at_start() == 0
    (project / "src/lib/extra.py").unlink()
    project.write("../broken", "")
    assert builds_at_start() == 1
    project.backdate("src")
    assert builds_at_start() == 1


def test_two_windows_share_one_build_and_settle(project):
    stamp = 'sleep 0.1; date "+# %N" | tee -a dist/app.py >stamp.txt'
    windows = [start(project, after=stamp, watch=".") for _ in range(2)]
    for version in "23":
        built = builds(project)
        project.server("src/app.py", version=version)
        assert [run.version() for run in windows] == [version] * 2
    assert [run.version() for run in windows] == ["3"] * 2
    assert builds(project) <= built + 2


def test_a_failed_build_is_tried_again_after_an_install(project):
    project.write("pyproject.toml", "")
    run = start(project, before="{ [ ! -e src/needs ] || [ -e ../installed ]; }")
    project.write("src/needs", "")
    assert "status 1" in run.failed_call("whoami")
    project.write("../installed", "")
    project.write("uv.lock", "new")
    assert run.version() == "1"
