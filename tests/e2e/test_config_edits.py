"""Edits to a config file that the daemon is serving."""

import json

from client import value_of
from limits import needs_linux
from processes import Process
from project import MCPVISOR
from waiting import until


def test_only_what_changed_restarts(project, daemon):
    daemon.serve(a=daemon.entry(), b=daemon.entry(), c=daemon.entry())
    before = daemon.ready()
    removed = Process.of(before["c"])
    daemon.configure(a=daemon.entry(), b=daemon.entry(env={"NEW": "1"}), d=daemon.entry())
    until(lambda: daemon.ready().keys() == set("abd") and daemon.ready().get("b") != before["b"])
    assert daemon.ready()["a"] == before["a"]
    assert not removed.alive


def test_a_client_stays_through_an_edit_of_its_entry(project, daemon):
    daemon.configure(a=daemon.entry())
    client = daemon.connect()
    call = client.begin_call("wait", gate=project.gate())
    client.until(lambda: project.calls("wait"))
    daemon.configure(a=daemon.entry({"version": "2"}))
    client.expect_stderr("config changed")
    project.open_gate()
    assert value_of(client.answer(call))["version"] == "1"
    assert client.version() == "2"
    assert not any(start["overlap"] for start in project.starts())


def test_an_edit_of_the_times_of_sleep_applies_to_the_running_process(project, daemon):
    server = {"annotations": {"whoami": {"readOnlyHint": True}}}
    daemon.configure(a=daemon.entry(server, lazy=True))
    client = daemon.connect()
    client.pid()
    daemon.configure(a=daemon.entry(server, lazy=True, sleepAfter="200ms", recheck="1h"))
    client.until(lambda: daemon.rows()[0]["asleep"])
    assert len(project.starts()) == 1


def test_a_sleeper_that_is_no_longer_lazy_starts(project, daemon):
    daemon.serve(a=daemon.entry(lazy=True))
    assert project.cli("sleep", "a").returncode == 0
    daemon.configure(a=daemon.entry())
    until(lambda: "a" in daemon.ready())


def test_a_new_client_right_after_an_edit_gets_no_second_process(project, daemon):
    daemon.configure(a=daemon.entry())
    first = daemon.connect()
    daemon.configure(a=daemon.entry({"version": "2"}))
    second = daemon.connect()
    assert second.version() == "2" and second.pid() == first.pid()
    assert not any(start["overlap"] for start in project.starts())


def test_a_renamed_entry_stops_before_it_starts(project, daemon):
    slow = {"ignore_eof": True, "ignore_term": True}
    entry = daemon.entry(slow, eofTimeout="200ms", stopTimeout="200ms")
    daemon.serve(old=entry)
    daemon.configure(new=entry)
    until(lambda: daemon.ready().keys() == {"new"})
    assert [start["overlap"] for start in project.starts()] == [False, False]


def test_the_same_config_saved_another_way_restarts_nothing(project, daemon, cli):
    daemon.serve(a=daemon.entry())
    text = json.dumps(json.loads(daemon.config.read_text()), indent=2, sort_keys=True)
    project.write("servers.json.bak", "{")
    daemon.config.write_bytes(("\ufeff// mine\n" + text).replace("\n", "\r\n").encode())
    assert cli("reload").returncode == 0
    assert cli("wait", "a").returncode == 0
    assert len(project.starts()) == 1


def test_a_broken_file_keeps_the_last_good_config_and_says_where(daemon, cli):
    serve = daemon.serve(a=daemon.entry())
    before = daemon.ready()
    daemon.config.write_text('{"mcpServers": {\n"a": }')
    serve.expect_stderr("servers.json:2")
    assert "servers.json:2" in cli("status").stdout
    assert cli("reload").returncode == 2
    assert daemon.connect().pid() == before["a"]
    daemon.configure(a=daemon.entry(), b=daemon.entry())
    until(lambda: "b" in daemon.ready())
    assert "servers.json:2" not in cli("status").stdout


def test_a_bad_entry_fails_alone(project, daemon, cli):
    itself = {"command": MCPVISOR, "args": ["connect", "c"]}
    daemon.configure(a=daemon.entry(), b=daemon.entry(debounce="5"), c=itself)
    project.launch(MCPVISOR, "serve", "-c", daemon.config)
    until(daemon.ready)
    assert [daemon.row(name)["state"] for name in "abc"] == ["ready", "failed", "failed"]
    assert "debounce" in daemon.row("b")["problem"]
    assert cli("start", "b").returncode == 2
    assert daemon.dial("b").wait() == 2


def test_a_removed_entry_is_explained_to_its_client(daemon):
    daemon.configure(a=daemon.entry())
    client = daemon.connect()
    process = Process.of(client.pid())
    daemon.configure()
    until(lambda: not process.alive)
    assert "no server 'a'" in client.failed_call("whoami")


def test_the_users_config_is_read_and_a_projects_only_when_named(project, daemon, cli):
    project.write(".mcp.json", json.dumps({"mcpServers": {"local": daemon.entry()}}))
    own = json.dumps({"mcpServers": {"own": daemon.entry()}})
    project.write(project.home / ".config/mcpvisor/servers.json", own)
    assert cli("start", "local").returncode == 4
    assert cli("start", "own").returncode == 0
    assert cli("start", "local", "-c", ".mcp.json").returncode == 0
    assert daemon.ready().keys() == {"own", "local"}


def test_check_judges_the_file_and_masks_secrets(daemon, cli):
    daemon.configure(
        a={"command": "absent", "env": {"KEY": "long-secret"}}, web={"url": "http://x"}
    )
    masked = json.loads(cli("check", "-c", daemon.config, "--json").stdout)
    assert masked["servers"]["a"]["env"] == {"KEY": "***"} and masked["skipped"] == ["web"]
    assert "long-secret" in cli("check", "-c", daemon.config, "--json", "--reveal").stdout
    daemon.configure(a={"args": []})
    assert cli("check", "-c", daemon.config).returncode == 2


def test_the_last_good_config_serves_a_caller_with_other_variables(daemon):
    serve = daemon.serve(a=daemon.entry())
    daemon.config.write_text("{")
    serve.expect_stderr("last good")
    assert daemon.connect(env={"UNRELATED": "1"}).pid() == daemon.ready()["a"]


def test_a_new_share_mode_seats_the_clients_afresh(daemon):
    daemon.configure(a=daemon.entry())
    first, second = daemon.connect(), daemon.connect()
    shared = Process.of(first.pid())
    daemon.configure(a=daemon.entry(share="session"))
    until(lambda: not shared.alive)
    assert first.pid() != second.pid()


def test_an_edit_moves_only_the_clients_of_that_file(project, daemon):
    daemon.configure(a=daemon.entry())
    twin = project.write("twin.json", daemon.config.read_text())
    moving, staying = daemon.connect(), project.launch(MCPVISOR, "connect", "a", "-c", twin)
    staying.greet()
    pid = staying.pid()
    assert moving.pid() == pid
    daemon.configure(a=daemon.entry({"version": "2"}))
    until(lambda: moving.version() == "2")
    assert staying.pid() == pid


def test_a_started_entry_comes_back_once_its_typo_is_mended(daemon, cli):
    daemon.configure(a=daemon.entry())
    assert cli("start", "a", "-c", daemon.config).returncode == 0
    daemon.configure(a=daemon.entry(linger="5"))
    until(lambda: [row["state"] for row in daemon.rows()] == ["failed"])
    daemon.configure(a=daemon.entry())
    until(daemon.ready)


def test_a_call_just_after_an_edit_of_the_config_or_an_env_file_sees_it(project, daemon):
    project.write(".env", "")
    daemon.configure(a=daemon.entry(envFile=".env"))
    client = daemon.connect()
    for label in "123":
        project.write(".env", f"FROM_FILE={label}\n")
        assert client.call("context")["env"]["FROM_FILE"] == label
        daemon.configure(a=daemon.entry(envFile=".env", env={"FROM_CONFIG": label}))
        assert client.call("context")["env"]["FROM_CONFIG"] == label


def test_a_stop_of_several_ids_holds_for_each(daemon):
    daemon.serve(a=daemon.entry(), b=daemon.entry())
    daemon.control().ask("server/stop", id=[row["id"] for row in daemon.rows()])
    for name in "ab":
        client = daemon.dial(name, env={"LANG": "another"})
        assert "is stopped" in client.answer(client.begin_greeting())["error"]["message"]


@needs_linux
def test_an_edit_is_read_once_for_all_workspaces(project, daemon):
    def write(habits):
        content = {"mcpServers": {"a": entry(habits)}, "history": ["x" * 100_000] * 10}
        project.write("draft", json.dumps(content)).rename(daemon.config)

    def entry(habits):
        return daemon.entry(habits, cwd=str(project.folder))

    def bytes_read():
        with open(f"/proc/{pid}/task/{pid}/io") as counts:
            return int(counts.readline().split()[1])

    write({"version": "1"})
    folders = [project.write(f"w{number}/file", "").parent for number in range(8)]
    clients = [daemon.connect(cwd=folder) for folder in folders]
    pid = daemon.process().pid
    before = bytes_read()
    write({"version": "2"})
    until(lambda: all(client.version() == "2" for client in clients))
    assert bytes_read() - before < len(clients) * daemon.config.stat().st_size


def test_every_workspace_follows_edits_and_shares_the_last_good_version(project, daemon):
    def save(label):
        own = {"cwd": str(project.folder), "envFile": str(project / ".env")}
        daemon.configure(a=daemon.entry(env={"FROM_CONFIG": label}, **own))

    def seen():
        variables = [client.call("context")["env"] for client in clients]
        return {env["FROM_CONFIG"] + env["FROM_FILE"] for env in variables}

    def join():
        clients.append(daemon.connect(cwd=project.write(f"w{len(clients)}/file", "").parent))

    clients = []
    project.write(".env", "FROM_FILE=0\n")
    save("0")
    join()
    spoilers = [lambda: daemon.config.write_text("{"), daemon.config.unlink]
    for label, spoil in zip("12", spoilers):
        save(label)
        assert seen() == {label + "0"}
        spoil()
        project.write(".env", "FROM_FILE=1\n")
        join()
        assert seen() == {label + "1"}
        project.write(".env", "FROM_FILE=0\n")
    save("0")
    assert seen() == {"00"}
