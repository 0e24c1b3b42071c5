"""`doctor`. Others may be running servers on this machine, so each test looks only for its own."""

import json
import os
import shutil
import signal
import socket

import pytest
from limits import beyond_portable
from namespaces import unshare
from processes import Process
from project import MCPVISOR, PYTHON
from waiting import until

MACHINE_WIDE = ("orphan", "duplicate", "inotify")
SECRET = "sk-0123456789"


class Report:
    def __init__(self, status, text):
        self.json = json.loads(text)
        self.findings = self.json["findings"]
        assert all(finding["text"] and finding["mend"] for finding in self.findings)
        assert status == (1 if self.json["problems"] else 0)

    def own(self):
        return [finding for finding in self.findings if finding["kind"] not in MACHINE_WIDE]

    def only(self, kind):
        (finding,) = [finding for finding in self.findings if finding["kind"] == kind]
        return finding

    def about(self, process):
        return [f for f in self.findings if process.pid in [p["pid"] for p in f["processes"]]]


@pytest.fixture
def doctor(project):
    def examine(*words, **options):
        done = project.cli("doctor", "--json", *words, **options)
        return Report(done.returncode, done.stdout)

    return examine


def write_config(project, path, **servers):
    return project.write(path, json.dumps({"mcpServers": servers}))


def test_all_is_well_and_nothing_is_run(project, daemon, doctor, cli):
    daemon.configure(a=daemon.entry(), off={"command": "no-such-program", "disabled": True})
    report = doctor("-c", daemon.config)
    assert not report.own() and report.json["files"] == [str(daemon.config)]
    done = cli("doctor", "-c", daemon.config)
    assert done.returncode == 0 and "1 server in 1 file: 0 problems" in done.stdout
    assert not project.starts()


def test_no_named_file_hides_anothers_entry(project, doctor):
    broken = write_config(project, "p1/.mcp.json", a={"command": "no-such-program"})
    sound = write_config(project, "p2/.mcp.json", a={"command": PYTHON})
    for first, second in ((broken, sound), (sound, broken)):
        assert doctor("-c", first, "-c", second).only("command")["file"] == str(broken)


def test_it_finds_the_clients_files_and_runs_only_the_users_own(project, daemon, doctor):
    files = {
        "own": project.home / ".config/mcpvisor/servers.json",
        "cursor": project.home / ".cursor/mcp.json",
        "cloned": project / ".mcp.json",
    }
    for name, file in files.items():
        write_config(project, file, a=daemon.entry({"version": name}))
    report = doctor("--probe")
    assert report.json["files"] == [str(file) for file in files.values()]
    assert sorted(start["version"] for start in project.starts()) == ["cursor", "own"]
    (skipped,) = [probe for probe in report.json["probes"] if probe["skipped"]]
    assert skipped["file"] == str(files["cloned"]) and "-c" in skipped["skipped"]
    doctor("--probe", "-c", ".mcp.json")
    assert [start["version"] for start in project.starts()[2:]] == ["cloned"]


def test_a_broken_or_missing_file_is_a_problem(project, doctor):
    project.write(".cursor/mcp.json", '{\n"mcpServers": {,}')
    assert ".cursor/mcp.json:2" in doctor().only("config")["text"]
    assert doctor("-c", "nowhere.json").only("config")["severity"] == "problem"


def test_each_finding_has_its_cause_apart_from_its_fix(project, doctor):
    silent = {"command": "sleep", "args": ["60"], "startTimeout": "200ms"}
    servers = {"none": {"args": ["x"]}, "gone": {"command": "no-such-program"}, "silent": silent}
    report = doctor("--probe", "-c", write_config(project, "a.json", **servers))
    fixes = {"config": "add one", "command": "install it", "handshake": "check that it is an MCP"}
    for kind, fix in fixes.items():
        assert report.only(kind)["mend"].startswith(fix) and ";" not in report.only(kind)["text"]


def test_a_missing_command_is_found_in_a_version_manager_and_the_fix_works(project, doctor):
    for version in ("v9.11.2", "v22.1.0"):
        program = project.server(project.home / f".nvm/versions/node/{version}/bin/rare-npx")
    config = write_config(project, "a.json", a={"command": "rare-npx"})
    finding = doctor("-c", config, "--probe").only("command")
    assert finding["severity"] == "problem" and project.env["PATH"] in finding["text"]
    assert f"nvm has {program}" in finding["mend"]
    write_config(
        project, config, a={"command": "rare-npx", "env": {"PATH": finding["mend"].split()[-1]}}
    )
    assert not doctor("-c", config, "--probe").own()
    assert len(project.starts()) == 1


def test_an_adopted_docker_entry_is_seen_through(project, doctor):
    docker = project.write("bin/docker", "#!/bin/sh\n", 0o755)

    def findings(*words):
        entry = {"command": MCPVISOR, "args": ["run", "--", str(docker), *words, "image"]}
        report = doctor("-c", write_config(project, "a.json", a=entry))
        return [(f["kind"], f["severity"]) for f in report.own()]

    assert findings("run", "-i", "--rm") == []
    assert findings("run", "--rm") == [("container", "problem")]
    assert findings("exec", "-i") == [("container", "warning")]


def test_a_probe_tells_each_fault_apart_and_leaves_nothing(project, daemon, doctor):
    stubborn = {"ignore_eof": True, "ignore_term": True}
    brood = {"children": [{"session": True, "stubborn": True, "orphan": True}], **stubborn}
    daemon.configure(
        good=daemon.entry(brood, eofTimeout="0s", stopTimeout="100ms"),
        modern=daemon.entry({"unknown": ["initialize"]}),
        chatty=daemon.entry({"banner": ["Listening \x1b]0;x\x07"], "complain": ["[stdout] fine"]}),
        crashes=daemon.entry({"exit_at_start": 3, "complain": ["bad key"]}),
        refuses=daemon.entry({"unknown": ["initialize", "server/discover"]}),
        listless=daemon.entry({"exit_on": "tools/list"}),
        mute=daemon.entry({"mute": True}, startTimeout="500ms"),
    )
    report = doctor("-c", daemon.config, "--probe")
    assert not project.processes()
    assert not list(project.runtime.iterdir()) and not project.logs()
    found = {finding["server"]: finding for finding in report.own()}
    assert found.keys() == {"chatty", "crashes", "refuses", "listless", "mute"}
    assert found["chatty"]["kind"] == "stdout" and len(found["chatty"]["output"]) == 1
    assert "\x1b" not in found["chatty"]["output"][0]
    assert "status 3" in found["crashes"]["text"] and "bad key" in found["crashes"]["output"][0]
    assert found["refuses"]["output"] == ["no such method"]
    assert "status 1" in found["listless"]["text"]
    assert "did not answer" in found["mute"]["text"]
    answered = {probe["server"] for probe in report.json["probes"] if probe["answerMs"] is not None}
    assert answered == {"good", "modern", "chatty"}


def test_a_probe_masks_what_the_server_echoes(project, daemon, cli):
    project.server(banner=[f"using {SECRET}"], complain=[f"bad {SECRET}"], exit_at_start=1)
    daemon.configure(a=daemon.entry(env={"KEY": SECRET}))
    for flags in ([], ["--json"]):
        done = cli("doctor", "-c", daemon.config, "--probe", *flags)
        assert "using ***" in done.stdout and "bad ***" in done.stdout
        assert SECRET not in done.stdout + done.stderr


def test_a_server_of_several_clients_is_probed_once(project, daemon, doctor):
    for file in (".cursor/mcp.json", ".claude.json"):
        write_config(project, project.home / file, a=daemon.entry())
    assert len(doctor("--probe").json["probes"]) == 2
    assert len(project.starts()) == 1


def test_a_single_server_that_runs_is_not_doubled(project, daemon, doctor):
    daemon.serve(a=daemon.entry(share="single"))
    report = doctor("-c", daemon.config, "--probe")
    assert "single" in report.json["probes"][0]["skipped"]
    assert not report.own() and len(project.starts()) == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_probe_leaves_nothing(project, daemon, number):
    daemon.configure(a=daemon.entry({"mute": True, "children": [{"session": True}]}))
    program = project.launch(MCPVISOR, "doctor", "-c", daemon.config, "--probe")
    until(project.messages)
    program.process.send(number)
    assert program.wait() != 0
    project.expect_nothing_left()


def abandon(project, **options):
    """Kills a `run` with its keeper, and returns the child that they leave."""
    run = project.run(**options)
    child = Process.of(run.call("spawn", session=True, stubborn=True))
    server = Process.of(run.pid())
    keeper = server.parent
    with run.process.suspended():
        keeper.send(signal.SIGKILL)
        run.process.send(signal.SIGKILL)
    until(lambda: not (keeper.alive or run.process.alive or server.alive))
    return child


def test_only_fix_ends_leftovers_and_only_those_of_this_runtime_folder(project, daemon, doctor):
    living = project.run()
    kept = Process.of(living.call("spawn", session=True))
    elsewhere = abandon(project, env={"MCPVISOR_RUNTIME_DIR": project.root / "other"})
    left = abandon(project)
    daemon.configure(a=daemon.entry())

    report = doctor("-c", daemon.config, "--probe")
    finding = report.only("leftover")
    (process,) = finding["processes"]
    assert process["pid"] == left.pid and process["command"].startswith("sleep")
    assert process["memoryBytes"] == finding["savingBytes"] > 0
    assert process["ageMs"] >= 0 and finding["severity"] == "problem"
    assert left.alive and os.path.exists(report.only("stale_file")["file"])

    fixed = doctor("--fix")
    assert [finding["fixed"] for finding in fixed.own()] == [True, True]
    assert not fixed.json["problems"] and not doctor().own()
    assert not left.alive and kept.alive and elsewhere.alive
    assert living.version() == "1" and len(daemon.rows()) == 1
    elsewhere.send(signal.SIGKILL)


def test_a_reused_pid_neither_hides_a_leftover_nor_is_signalled(project, doctor):
    stranger = project.launch("sleep", "60").process
    marker = f"{os.stat('/proc/self/ns/pid').st_ino}.{stranger.pid}.{stranger.started - 1}.1"
    (project.runtime / f"tree-{marker}").write_text(f"tree/{stranger.pid}")
    left = project.launch("sleep", "60", env={"MCPVISOR_TREE": marker}).process
    assert [p["pid"] for p in doctor("--fix").only("leftover")["processes"]] == [left.pid]
    assert stranger.alive and not left.alive


def test_a_killed_daemons_socket_is_removed_and_a_living_ones_is_not(project, daemon, doctor):
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(project.runtime / "daemon.sock"))
    assert doctor("--fix").only("stale_file")["fixed"]
    assert not list(project.runtime.glob("*.sock"))
    daemon.serve()
    assert not doctor("--fix").own() and daemon.process()


def test_a_runtime_folder_that_others_can_read_is_named_and_not_changed(project, doctor):
    project.runtime.chmod(0o755)
    assert "chmod 700" in doctor("--fix").only("runtime")["mend"]
    assert project.runtime.stat().st_mode & 0o777 == 0o755


@pytest.mark.parametrize("upgrade", ["in place", "elsewhere"])
def test_a_daemon_older_than_the_binary(project, daemon, doctor, upgrade):
    old = project.root / "mcpvisor"
    shutil.copy(MCPVISOR, old)
    if upgrade == "elsewhere":
        with old.open("ab") as program:
            program.write(b"another build")
    serve = project.launch(old, "serve")
    until(daemon.process)
    assert not doctor().own()
    os.utime(old, (0, 0))
    if upgrade == "in place":
        assert not doctor().own(), "an old copy of the same build is as good"
        old.unlink()
    finding = doctor().only("outdated")
    assert finding["severity"] == "problem" and f"pid {serve.process.pid}" in finding["text"]


def test_a_suspended_supervisor_and_a_failed_server_are_problems(project, daemon, doctor):
    daemon.configure(a=daemon.entry({"exit_at_start": 7}, maxFailures=1))
    project.launch(MCPVISOR, "serve", "-c", daemon.config)
    until(lambda: daemon.row().get("state") == "failed")
    run = project.run()
    with run.process.suspended():
        report = doctor("--fix")
    assert f"pid {run.process.pid}" in report.only("unresponsive")["text"]
    assert "status 7" in report.only("failing")["text"]
    assert len(daemon.rows()) == 2


@pytest.mark.parametrize("what", ["watches", "instances"])
@beyond_portable("has no file events")
def test_running_out_of_inotify(project, what):
    # The limit is that of the new user namespace alone.
    script = f'echo 0 > /proc/sys/user/max_inotify_{what} || exit 77; exec "$@"'
    program = project.launch(*unshare(), "sh", "-c", script, "sh", MCPVISOR, "doctor", "--json")
    os.set_blocking(program.reader.fileno(), True)
    text = program.reader.readall()
    if program.wait() == 77:
        pytest.skip("/proc/sys can't be written here")
    (finding,) = [f for f in Report(program.wait(), text).findings if what in f["text"]]
    assert (finding["kind"], finding["severity"]) == ("inotify", "problem")
    assert f"fs.inotify.max_user_{what}=" in finding["mend"]


def test_copies_that_we_did_not_start_are_listed_and_left(project, doctor, cli):
    words = (PYTHON, project.server("weather-mcp.py").name, "--api-key", SECRET)
    copies = [project.launch(*words) for _ in range(3)]
    for copy in copies:
        copy.greet()
    supervised = Process.of(project.run(command=words).pid())
    report = doctor("--fix")
    (finding,) = report.about(copies[0].process)
    assert (finding["kind"], finding["severity"]) == ("duplicate", "warning")
    assert {p["pid"] for p in finding["processes"]} == {copy.process.pid for copy in copies}
    sizes = sorted(process["memoryBytes"] for process in finding["processes"])
    assert finding["savingBytes"] == sum(sizes[:-1]) > 0
    assert finding["processes"][0]["command"].endswith("--api-key ***")
    assert SECRET not in cli("doctor").stdout
    assert not report.about(supervised)
    assert [copy.version() for copy in copies] == ["1"] * 3


def test_an_orphan_that_we_did_not_start_is_listed_and_left(project, daemon, doctor):
    project.server(ignore_eof=True)
    daemon.configure(a=daemon.entry())
    client = project.launch("sh", "-c", 'sleep 60 | "$0" app.py', PYTHON)
    server = Process.of(until(project.starts)[0]["pid"])
    assert not doctor("-c", daemon.config).about(server)
    for process in [client.process, *client.process.children]:
        if process != server:
            process.send(signal.SIGKILL)
    until(lambda: project.journal("eof") and not client.process.alive)
    (finding,) = doctor("-c", daemon.config, "--fix").about(server)
    assert (finding["kind"], finding["server"], finding["fixed"]) == ("orphan", "a", False)
    assert server.alive and not project.journal("term")
    server.send(signal.SIGKILL)


def test_an_entry_with_an_input_is_examined_but_not_run(project, daemon, doctor):
    secret = {"env": {"T": "${input:t}"}}
    servers = {"good": daemon.entry(**secret), "bad": {"command": "no-such-program", **secret}}
    project.write(project.home / ".config/Code/User/mcp.json", json.dumps({"servers": servers}))
    report = doctor("--probe")
    assert [(f["kind"], f["server"]) for f in report.own()] == [("command", "bad")]
    assert not project.starts()


@pytest.mark.parametrize(
    "old, new, clue",
    [
        ('"protocolVersion": version', '"protocolVersion": "1.0"', "protocolVersion"),
        ('"serverInfo": identity}', '"info": identity}', "serverInfo"),
        ('"name": "fixture", "version"', '"name": "fixture", "release"', "version string"),
        ('"inputSchema"', '"input_schema"', "inputSchema"),
    ],
)
def test_a_probe_fails_what_a_client_would_refuse(project, daemon, doctor, old, new, clue):
    project.write("app.py", project.source().replace(old, new))
    daemon.configure(a=daemon.entry())
    assert clue in doctor("--probe", "-c", daemon.config).only("handshake")["text"]


def test_a_probe_names_a_variable_that_was_not_passed_on(daemon, doctor):
    daemon.configure(a=daemon.entry({"complain": ["MY_REGION is not set"], "exit_at_start": 1}))
    report = doctor("--probe", "-c", daemon.config, env={"MY_REGION": "north"})
    assert "MY_REGION" in report.only("handshake")["mend"]


def test_a_probe_fails_a_broken_server_that_has_dev(daemon, doctor):
    daemon.configure(a=daemon.entry({"complain": ["no module"], "exit_at_start": 1}, dev=True))
    assert "no module" in doctor("--probe", "-c", daemon.config).only("handshake")["output"]


def test_what_only_a_client_can_run_is_a_skipped_probe(project, daemon, doctor):
    servers = {
        "shared": {"command": "mcpvisor", "args": ["connect", "mem"]},
        "asks": daemon.entry(env={"K": "${input:k}"}),
        "boxed": daemon.entry(sandboxEnabled=True),
    }
    file = project.write(".vscode/mcp.json", json.dumps({"servers": servers}))
    report = doctor("--probe", "-c", file)
    assert not report.own() and not project.starts()
    assert {probe["server"] for probe in report.json["probes"] if probe["skipped"]} == set(servers)
    strict = doctor("-c", write_config(project, "own.json", **servers))
    assert [finding["severity"] for finding in strict.own()] == ["problem"] * 3


def test_a_named_projects_file_is_read_from_its_folder(project, doctor):
    script = project.server("q/s2.py")
    write_config(project, "q/.mcp.json", a={"command": PYTHON, "args": ["s2.py"]})
    report = doctor("--probe", "-c", "q/.mcp.json")
    assert not report.own() and report.json["probes"][0]["answerMs"] is not None
    script.unlink()
    finding = doctor("-c", "q/.mcp.json").only("command")
    assert finding["severity"] == "problem" and str(script) in finding["text"]
