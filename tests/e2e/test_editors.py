"""What an editor's extension needs: `rpc --all`, `install`, and `adopt` from a bundle."""

import json
import os
import shutil
import subprocess

import pytest

from project import MCPVISOR
from waiting import until


@pytest.fixture
def rpc(project, daemon):
    return project.launch(MCPVISOR, "rpc", "--all")


def ask(rpc, method, **params):
    answer = rpc.request(method, params)
    assert "result" in answer, answer
    return answer["result"]


def test_one_connection_reaches_runs_as_they_come_and_go(project, daemon, rpc):
    early = project.run("--name", "a")
    ask(rpc, "events/subscribe", servers=True)
    late = project.run("--name", "b")
    assert rpc.expect("server/added", 2)["params"]["server"] == "b"
    rpc.until(lambda: any(e["params"]["server"] == "b" for e in rpc.received("event")))
    twin = project.run("--name", "b")
    pids = [client.pid() for client in (early, late, twin)]
    assert {row["pid"] for row in ask(rpc, "status")["servers"]} == set(pids)
    assert len(ask(rpc, "status", name="b")["servers"]) == 2

    assert len(ask(rpc, "server/restart", name="b")["servers"]) == 2
    assert [c.pid() == pid for c, pid in zip((early, late, twin), pids)] == [True, False, False]
    assert rpc.request("server/stop", {"name": "c"})["error"]["code"] == 4
    daemon.configure(c=daemon.entry())
    [row] = ask(rpc, "server/start", name="c", file=str(daemon.config))["servers"]
    assert row["state"] == "ready"
    late.popen.kill()
    assert rpc.expect("server/removed")["params"]["supervisor"] == late.popen.pid


def test_a_log_names_its_server_and_can_be_unfollowed(project, rpc):
    run = project.run()
    [row] = ask(rpc, "status")["servers"]
    ask(rpc, "server/logs", id=row["id"], follow=True)
    run.call("say", stderr=["one"])
    line = rpc.expect("log")["params"]
    assert (line["id"], line["workspace"]) == (row["id"], row["workspace"])
    ask(rpc, "server/unfollow", id=row["id"])
    run.call("say", stderr=["two"])
    until(lambda: "two" in ask(rpc, "server/logs", id=row["id"])["lines"][-1])
    assert len(rpc.received("log")) == 1


def test_a_run_names_its_client(project, rpc):
    run = project.start()
    run.request("ping")
    greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "zed"}}
    run.request("initialize", greeting)
    assert ask(rpc, "status")["servers"][0]["clients"][0]["name"] == "zed"


def test_a_suspended_run_holds_up_nobody(project, rpc):
    frozen, _ = project.run("--name", "a"), project.run("--name", "b")
    with frozen.process.suspended():
        assert [row["name"] for row in ask(rpc, "status")["servers"]] == ["b"]


def test_it_answers_all_before_it_ends_and_refuses_nonsense(project, daemon):
    lines = ["{", '{"jsonrpc":"2.0","id":1,"method":"status","params":[]}']
    lines += ['{"jsonrpc":"2.0","id":2,"method":"status","params":{"id":7}}']
    lines += ['{"jsonrpc":"2.0","method":"status"}', '{"jsonrpc":"2.0","id":3,"method":"status"}']
    done = project.cli("rpc", "--all", input="\n".join(lines))
    answers = {answer["id"]: answer for answer in map(json.loads, done.stdout.splitlines())}
    codes = {id: answer.get("error", {}).get("code") for id, answer in answers.items()}
    assert (done.returncode, codes) == (0, {None: -32700, 1: -32602, 2: -32602, 3: None})


def test_it_exits_5_with_the_daemon(daemon, rpc):
    ask(rpc, "shutdown")
    assert rpc.wait() == 5


def test_a_process_lingers_though_its_client_left_before_its_registration(daemon, rpc):
    daemon.configure(a=daemon.entry())
    ask(rpc, "config/add", file=str(daemon.config), start=False)
    client = daemon.connect()
    pid = client.pid()
    client.finish()
    until(lambda: daemon.row()["sessions"] == 0)
    ask(rpc, "config/remove", file=str(daemon.config))
    assert daemon.connect().pid() == pid


def test_an_inline_config_is_served_by_name_until_it_is_removed(daemon, rpc):
    config = {"mcpServers": {"a": daemon.entry()}}
    assert ask(rpc, "config/add", config=config)["servers"] == ["a"]
    [first] = ask(rpc, "server/wait", name="a")["servers"]
    assert ask(rpc, "config/reload")["problems"] == []

    config["mcpServers"]["b"] = daemon.entry(env={"B": "1"})
    assert ask(rpc, "config/add", config=config, start=False)["servers"] == ["a", "b"]
    assert ask(rpc, "status", name="a")["servers"][0]["pid"] == first["pid"]
    client = daemon.project.launch(MCPVISOR, "connect", "b")
    client.greet()
    assert client.pid() == ask(rpc, "status", name="b")["servers"][0]["pid"]

    for bad, code in ({"mcpServers": 7}, 2), ("{}", -32602):
        assert rpc.request("config/add", {"config": bad})["error"]["code"] == code
    ask(rpc, "config/remove", config=config)
    until(lambda: [row["name"] for row in ask(rpc, "status")["servers"]] == ["b"])


def test_inputs_fill_a_config_and_are_masked(project, daemon, rpc):
    script = 'echo "got $WORD" >&2; echo "$WORD" >>seen; exec cat'
    entry = {"command": "sh", "args": ["-c", script], "env": {"WORD": "${input:word}"}}
    file = project.write(".vscode/mcp.json", json.dumps({"servers": {"a": entry}}))
    assert "only the editor" in ask(rpc, "config/add", file=str(file))["problems"][0]
    seen = file.parent.parent / "seen"
    for word in "correct-horse", "battery-staple":
        assert ask(rpc, "config/add", file=str(file), inputs={"word": word})["servers"] == ["a"]
        until(lambda: seen.exists() and word in seen.read_text())
        log = until(lambda: [s for s in ask(rpc, "server/logs", name="a")["lines"] if "got" in s])
        assert word not in "".join(log)


def test_install_replaces_all_but_a_newer_copy(project):
    target = project.home / ".local/share/mcpvisor/bin/mcpvisor"
    for version, stays in ("0.0.9", False), ("10.0.0", True), ("", False):
        project.write(target, f"#!/bin/sh\necho mcpvisor {version}\n", 0o755)
        assert project.cli("install").stdout == f"{target}\n"
        assert target.read_bytes().startswith(b"#!") == stays
    assert os.access(target, os.X_OK) and os.listdir(target.parent) == ["mcpvisor"]


def test_adopt_from_a_bundle_names_a_copy_and_reports_in_json(project):
    bundle = project.home / ".vscode/extensions/some.tool-1.0.0/mcpvisor"
    bundle.parent.mkdir(parents=True)
    shutil.copy(MCPVISOR, bundle)
    entry = {"command": "cat", "env": {"API_KEY": "sk-0123456789abcdef"}}
    file = project.write(".mcp.json", json.dumps({"mcpServers": {"a": entry}}))
    copy = project.home / ".local/share/mcpvisor/bin/mcpvisor"

    def adopt(*flags):
        words = bundle, "adopt", "--json", *flags, file
        return subprocess.check_output(words, env=project.environment(), cwd=project.folder)

    assert b"0123456789" not in adopt("--dry-run")
    plan = json.loads(adopt("--dry-run", "--reveal"))
    assert plan["changed"] and plan["servers"][0]["state"] == "run" and not copy.exists()
    assert json.loads(adopt("--yes"))["diff"] == plan["diff"]
    assert file.read_text() == plan["text"] and str(copy) in plan["text"] and copy.exists()


def test_configs_are_found_where_macos_keeps_them(project):
    support = project.home / "Library/Application Support"
    files = [support / "Claude/claude_desktop_config.json", support / "Code/User/mcp.json"]
    for file in files:
        project.write(file, "{}")
    configs = json.loads(project.cli("adopt", "--json").stdout)["configs"]
    assert [config["file"] for config in configs] == [str(file) for file in files]


def test_the_installed_copy_names_itself_in_a_project(project):
    copy = project.cli("install").stdout.strip()
    file = project.write(".mcp.json", json.dumps({"mcpServers": {"a": {"command": "cat"}}}))
    assert project.cli("adopt", "--yes", file, executable=copy).returncode == 0
    assert json.loads(file.read_text())["mcpServers"]["a"]["command"] == copy
