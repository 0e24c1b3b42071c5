"""Names, arguments and output that aren't UTF-8: kept for the server, and valid for a reader."""

import json
import os
import shutil
from pathlib import Path

import pytest

from project import MCPVISOR, SERVER
from terminal import Terminal
from test_trace import Trace
from waiting import until

ACUTE, GRAVE = os.fsdecode(b"caf\xe9"), os.fsdecode(b"caf\xe8")
REPLACED = "caf\ufffd"

# Its result and its stderr have a stray byte, a terminal's C1 control and a reordering mark.
RAW_SERVER = r"""
import json, sys
odd = b"caf\xe9 \xc2\x9b \xe2\x80\xae"
for line in sys.stdin:
    message = json.loads(line)
    result = b'{"protocolVersion":"2025-11-25","capabilities":{},"serverInfo":{"name":"raw"}}'
    if message["method"].startswith("tools/"):
        result = b'{"tools":[{"name":"%s"}],"content":[{"type":"text","text":"%s"}]}' % (odd, odd)
        sys.stderr.buffer.write(odd + b"\n")
        sys.stderr.flush()
    if "id" in message:
        id = json.dumps(message["id"]).encode()
        sys.stdout.buffer.write(b'{"jsonrpc":"2.0","id":%s,"result":%s}\n' % (id, result))
        sys.stdout.flush()
"""


@pytest.fixture
def folders(project):
    for name in ACUTE, GRAVE:
        (project.root / name).mkdir()
        shutil.copy(project / "app.py", project.root / name)
    return project.root / ACUTE, project.root / GRAVE


def read(project, *words, **options):
    """The output is decoded strictly."""
    done = project.cli(*words, "--json", encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("verb", ["run", "connect"])
def test_two_folders_that_differ_in_such_a_byte_stay_two(project, daemon, folders, verb):
    clients = [project.run("--name", "a", verb=verb, cwd=folder) for folder in folders]
    assert clients[0].pid() != clients[1].pid()
    [status] = read(project, "status")
    assert [row["workspace"] for row in status["servers"]] == [f"{project.root}/{REPLACED}"] * 2
    assert project.cli("stop", "a").returncode == 2

    for folder, client, other in zip(folders, clients, reversed(clients)):
        before, untouched = client.pid(), other.pid()
        [named] = read(project, "status", "a", cwd=folder)
        assert [row["pid"] for row in named["servers"]] == [before]
        [restarted] = read(project, "restart", "a", cwd=folder)
        assert [row["pid"] for row in restarted["servers"]] == [client.pid()] != [before]
        assert other.pid() == untouched
        assert str(client.pid()) in project.cli("call", "a", "whoami", cwd=folder).stdout
        logged = " ".join(line["text"] for line in read(project, "logs", "a", cwd=folder))
        assert f"pid {client.pid()}" in logged and f"pid {untouched}" not in logged

        rpc = project.launch(MCPVISOR, "rpc", "--all", cwd=folder)
        [row] = rpc.request("status", {"name": "a"})["result"]["servers"]
        assert row["pid"] == client.pid() and row["workspace"].endswith(REPLACED)

    trace = Trace(project, "a", "--json", cwd=folders[1])
    clients[0].call("echo")
    clients[1].pid()
    assert trace.records(2)[0]["tool"] == "whoami"


@pytest.mark.parametrize("way", ["connect", "start"])
def test_the_daemons_server_gets_the_very_bytes(project, daemon, folders, way):
    place = {"cwd": folders[0], "env": {"PLACE": ACUTE, ACUTE: "1"}}
    if way == "connect":
        command = [SERVER[0], "-X", ACUTE, *SERVER[1:]]
        pid = project.run(verb="connect", command=command, **place).pid()
    else:
        config = folders[0] / "servers.json"
        entry = daemon.entry(args=["-X", "${PLACE}", "app.py"], passEnv=["PLACE", "caf*"])
        config.write_text(json.dumps({"mcpServers": {"a": entry}}))
        pid = read(project, "start", "a", "-c", config, **place)[0]["servers"][0]["pid"]
    process = Path(f"/proc/{pid}")
    assert b"caf\xe9" in (process / "cmdline").read_bytes().split(b"\0")
    assert {b"PLACE=caf\xe9", b"caf\xe9=1"} <= set((process / "environ").read_bytes().split(b"\0"))
    assert os.readlink(process / "cwd") == str(folders[0])


@pytest.mark.parametrize("way", ["socket", "rpc", "rpc --all"])
def test_all_that_a_controller_is_told_is_valid(project, daemon, folders, way):
    keeper, _ = daemon.rpc()
    keeper.request("hello")
    control = daemon.control() if way == "socket" else project.launch(MCPVISOR, *way.split())
    control.request("events/subscribe", {"servers": True})
    control.request("traffic/subscribe", {"payloads": True})
    client = project.run("--name", ACUTE, verb="connect", cwd=folders[0])
    [row] = control.request("status")["result"]["servers"]
    control.request("server/logs", {"id": row["id"], "follow": True})
    control.request("server/restart", {"id": row["id"]})
    client.pid()
    control.request("events/subscribe", {"recent": True})
    control.request("metrics")
    control.send_bytes(b'{"jsonrpc":"2.0","id":"\xff","method":"\xff"}\n')
    assert "error" in control.answer("\ufffd")
    for method in "event", "log", "traffic", "server/added":
        control.expect(method)
    assert row["name"] == REPLACED and all(line.decode() for line in control.lines)


def test_so_is_each_commands_json(project, daemon, folders):
    path = project.root / "events"
    with path.open("wb") as output:
        project.launch(MCPVISOR, "events", "--json", stdout=output).expect_stderr("waiting")
    trace = Trace(project, "--json", "--payloads")
    project.run("--name", ACUTE, command=[SERVER[0], "-c", RAW_SERVER], cwd=folders[0])
    assert read(project, "tools", ACUTE)[0]["tools"][0]["name"].startswith(REPLACED)
    assert read(project, "call", ACUTE, "x")[0]["content"][0]["text"].startswith(REPLACED)
    for words in ["metrics"], ["logs", ACUTE], ["wait", ACUTE], ["restart", ACUTE]:
        assert read(project, *words)
    until(lambda: read(project, "call", ACUTE, "x") and trace.records())
    until(lambda: REPLACED in path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("words", [["status"], ["tools", "a"], ["call", "a", "x"], ["wait", "a"]])
def test_json_on_a_terminal_cannot_steer_it_and_still_is_json(project, words):
    folder = project.root / "odd \x9b \u202e"
    folder.mkdir()
    project.run("--name", "a", command=[SERVER[0], "-c", RAW_SERVER], cwd=folder)
    terminal = Terminal(project, MCPVISOR, *words, "--json")
    assert terminal.wait() == 0
    terminal.close()
    text = terminal.bytes.decode()
    assert "\x9b" not in text and "\u202e" not in text
    assert "\x9b \u202e" in json.dumps(json.loads(text), ensure_ascii=False)
