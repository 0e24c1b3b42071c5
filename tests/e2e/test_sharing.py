"""Who shares a process, and that those who do can't tell."""

import signal

import pytest
from client import MODERN, failure_of, text_of, value_of
from processes import Process
from waiting import until


def test_equal_ids_and_tokens_do_not_cross(daemon, era):
    daemon.configure(a=daemon.entry())
    clients = [daemon.connect(era=era) for _ in range(3)]
    for steps, client in enumerate(clients, 1):
        params = {"name": "progress", "arguments": {"steps": steps}, "_meta": {"progressToken": 7}}
        client.begin("tools/call", params, id=7)
    for steps, client in enumerate(clients, 1):
        client.answer(7)
        heard = [notice["params"] for notice in client.received("notifications/progress")]
        assert heard == [{"progressToken": 7, "progress": step} for step in range(steps)]


def test_each_era_and_set_of_capabilities_has_its_process(daemon):
    daemon.configure(a=daemon.entry())
    kinds = [{}, {"era": MODERN}, {"capabilities": {"sampling": {}}}, {"era": "2025-06-18"}, {}]
    pids = [daemon.connect(**kind).pid() for kind in kinds]
    assert len(set(pids)) == 4 and pids[0] == pids[-1]


def test_status_names_the_variable_that_prevents_sharing(project, daemon):
    variants = [{"TOKEN": "first-secret", "SHLVL": 1}, {"TOKEN": "first-secret", "SHLVL": 2}]
    variants.append({"TOKEN": "other-secret"})
    clients = [project.run(verb="connect", env=env) for env in variants]
    assert clients[0].pid() == clients[1].pid() != clients[2].pid()
    assert clients[2].call("context")["env"]["TOKEN"] == "other-secret"
    table = project.cli("status").stdout
    assert "differs in TOKEN" in table and "secret" not in table


def test_a_named_server_gets_the_base_and_what_is_passed(daemon):
    daemon.configure(a=daemon.entry(passEnv=["PASSED"], env={"GIVEN": "1"}))
    daemon.connect(env={"PASSED": "starter", "OTHER": "starter"})
    seen = daemon.connect(env={"PASSED": "mine", "OTHER": "mine"}).call("context")["env"]
    assert (seen["PASSED"], seen["GIVEN"]) == ("mine", "1") and "OTHER" not in seen


def test_share_session_gives_each_a_process_that_goes_with_it(daemon):
    daemon.configure(a=daemon.entry(share="session"))
    first, second = daemon.connect(), daemon.connect()
    process = Process.of(first.pid())
    assert process.pid != second.pid()
    first.finish()
    until(lambda: not process.alive)
    assert second.version() == "1"


def test_share_single_spans_workspaces_and_refuses_what_it_must(project, daemon):
    entry = daemon.entry(share="single", passEnv=["TOKEN"], args=[str(project / "app.py")])
    daemon.configure(a=entry)
    first = daemon.connect()
    assert daemon.connect(cwd=project.home, capabilities={"roots": {}}).pid() == first.pid()
    modern = daemon.dial(era=MODERN)
    assert modern.answer(modern.begin_greeting())["error"]["code"] == -32601
    stranger = daemon.dial(env={"TOKEN": "another-token"})
    assert stranger.wait() == 1 and "TOKEN" in stranger.stderr
    assert len(project.starts()) == 1


def test_home_is_no_workspace_for_a_client_with_roots(project, daemon):
    daemon.configure(a=daemon.entry(args=[str(project / "app.py")]))
    pids = {daemon.connect(cwd=project.home, capabilities={"roots": {}}).pid() for _ in range(2)}
    assert len(pids) == 2


def test_an_unused_process_that_does_not_suit_is_replaced(project, daemon):
    daemon.serve(a=daemon.entry())
    client = daemon.connect(capabilities={"sampling": {}}, env={"LANG": "C"})
    assert [row["pid"] for row in daemon.rows()] == [client.pid()]
    assert [start["overlap"] for start in project.starts()] == [False, False]


def test_a_servers_request_goes_to_the_one_caller_or_to_nobody(project, daemon):
    daemon.configure(a=daemon.entry())
    first, second = daemon.connect(), daemon.connect()
    call = first.begin_call("ask", method="sampling/createMessage")
    first.send(id=first.expect("sampling/createMessage")["id"], result={"text": "mine"})
    assert value_of(first.answer(call))["result"] == {"text": "mine"}
    second.begin_call("wait", gate=project.gate())
    second.until(lambda: project.calls("wait"))
    refused = first.call("ask", method="sampling/createMessage")
    assert "share: session" in refused["error"]["message"]
    assert not second.received("sampling/createMessage")
    project.open_gate()


def test_a_client_that_leaves_has_its_work_and_subscriptions_released(project, daemon):
    daemon.configure(a=daemon.entry())
    leaving, staying = daemon.connect(), daemon.connect()
    for client, uris in ((leaving, "ab"), (staying, "b")):
        for uri in uris:
            client.request("resources/subscribe", {"uri": uri})
    leaving.begin_call("wait", gate=project.gate())
    leaving.until(lambda: project.calls("wait"))
    leaving.process.send(signal.SIGKILL)
    until(lambda: project.messages("resources/unsubscribe"))
    cancelled = project.messages("notifications/cancelled")
    assert [c["params"]["requestId"] for c in cancelled] == [project.calls("wait")[0]["id"]]
    assert set(staying.call("whoami")["subscribed"]) == {"b"}


def test_a_reload_reaches_every_client(project, daemon):
    daemon.configure(a=daemon.entry(watch=["app.py"]))
    clients = [daemon.connect() for _ in range(2)]
    project.server(version="2", extra_tools=["new"])
    for client in clients:
        assert client.version() == "2"
        client.expect("notifications/tools/list_changed")
        client.expect_stderr("app.py changed")
    assert len(project.starts()) == 2


def test_a_stalled_client_is_closed_and_the_other_goes_on(project, daemon):
    daemon.configure(a=daemon.entry(maxMessage="2MiB"))
    stalled, healthy = daemon.connect(), daemon.connect()
    control = daemon.control()
    control.ask("events/subscribe")
    stalled.is_reading = False
    for _ in range(24):
        stalled.begin_call("fill", size=1 << 20)
    control.event(kind="session_closed", reason="overflow")
    assert healthy.version() == "1"
    assert len(project.starts()) == 1


def test_a_server_lingers_and_then_goes(project, daemon):
    daemon.configure(a=daemon.entry(linger="100ms"), b=daemon.entry(linger="1h"))
    clients = [daemon.connect(name) for name in "ab"]
    brief, lasting = [Process.of(client.pid()) for client in clients]
    for client in clients:
        client.finish()
    until(lambda: not brief.alive)
    assert daemon.connect("b").pid() == lasting.pid


def test_a_quiet_server_sleeps_under_its_sessions(daemon, era):
    daemon.configure(a=daemon.entry(idleStop="200ms"))
    client = daemon.connect(era=era)
    old = client.pid()
    until(lambda: daemon.row()["state"] == "stopped")
    assert daemon.row()["sessions"] == 1
    assert client.pid() != old


def test_a_hung_server_is_restarted_only_if_probes_are_asked_for(project, daemon):
    hasty = {"eofTimeout": "0s", "stopTimeout": "100ms"}
    daemon.configure(a=daemon.entry(healthInterval="300ms", **hasty), b=daemon.entry(**hasty))
    probed, unprobed = daemon.connect("a"), daemon.connect("b")
    hung = Process.of(probed.pid())
    hung.send(signal.SIGSTOP)
    until(lambda: not hung.alive)
    assert probed.pid() != hung.pid
    assert not project.messages("ping", unprobed.pid())


def test_a_busy_server_is_not_probed(project, daemon):
    daemon.configure(a=daemon.entry(healthInterval="300ms"), b=daemon.entry(healthInterval="300ms"))
    busy, idle = daemon.connect("a"), daemon.connect("b")
    pid, clock = busy.pid(), idle.pid()
    call = busy.begin_call("wait", gate=project.gate())
    busy.until(lambda: project.calls("wait"))
    probes, ticks = len(project.messages("ping", pid)), len(project.messages("ping", clock))
    until(lambda: len(project.messages("ping", clock)) >= ticks + 5)
    assert len(project.messages("ping", pid)) == probes
    project.open_gate()
    assert value_of(busy.answer(call))["pid"] == pid


@pytest.mark.parametrize("place", ["env", "args"])
def test_a_failure_is_explained_and_its_secret_is_not(daemon, cli, place):
    secret = "zq-81hT20sLw9Xb"
    script = 'echo "no route, with $API_KEY$2" >&2; exit 7'
    entry = {"command": "sh", "args": ["-c", script], "env": {"API_KEY": secret}}
    if place == "args":
        entry = {"command": "sh", "args": ["-c", script, "sh", "--api-key", secret]}
    daemon.configure(a=entry)
    client = daemon.dial()
    told = text_of(client.answer(client.begin_greeting()))
    assert "no route" in told and "status 7" in told
    views = [("logs", "a"), ("status",), ("status", "--json"), ("check", "-c", daemon.config)]
    shown = "".join(cli(*words).stdout for words in views)
    assert "no route" in shown and secret not in told + shown + client.stderr


def test_a_stop_holds_for_every_client_until_a_start(daemon, cli):
    daemon.configure(a=daemon.entry())
    client = daemon.connect()
    assert cli("stop", "a").returncode == 0
    assert "mcpvisor start a" in failure_of(client.answer(client.begin_call("whoami")))
    newcomer = daemon.dial(era=MODERN)
    assert "is stopped" in text_of(newcomer.answer(newcomer.begin_greeting()))
    assert cli("start", "a").returncode == 0
    assert client.call("whoami")["initialized"]


def test_a_single_server_never_doubles_whoever_had_it_first(project, daemon):
    daemon.serve(a=daemon.entry(share="single", passEnv=["TOKEN"]))
    daemon.connect(env={"TOKEN": "other"})
    assert daemon.dial().wait() == 1
    assert not any(start["overlap"] for start in project.starts())


def test_a_single_command_is_shared_unless_a_secret_differs(project, daemon):
    def dial(**env):
        return project.start("--share", "single", verb="connect", env=env)

    clients = [dial(EDITOR=editor) for editor in ("ed", "vi")]
    assert all(client.greet() for client in clients)
    assert clients[0].pid() == clients[1].pid()
    assert dial(API_KEY="another-key").wait() == 1


def test_a_kept_server_comes_back_when_its_rival_has_gone(project, daemon):
    daemon.serve(a=daemon.entry(linger="0s"))
    client = daemon.connect(env={"LANG": "C"})
    theirs = client.pid()
    client.finish()
    until(lambda: daemon.ready().get("a") not in (None, theirs))
    assert [start["overlap"] for start in project.starts()] == [False] * 3


def test_a_stop_holds_for_a_client_with_another_environment(project, daemon, cli):
    daemon.serve(a=daemon.entry())
    assert cli("stop", "a").returncode == 0
    client = daemon.dial(env={"LANG": "C"})
    assert "is stopped" in text_of(client.answer(client.begin_greeting()))
    assert len(project.starts()) == 1


def test_the_question_of_a_client_that_has_left_goes_to_no_other(project, daemon):
    daemon.configure(a=daemon.entry())
    leaving, staying = daemon.connect(), daemon.connect()
    leaving.begin_call("ask", method="sampling/createMessage", gate=project.gate())
    leaving.until(lambda: project.calls("ask"))
    leaving.process.send(signal.SIGKILL)
    until(lambda: project.messages("notifications/cancelled"))
    project.open_gate()
    staying.until(lambda: project.journal("returned") or staying.received("sampling/createMessage"))
    assert not staying.received("sampling/createMessage")
    call = staying.begin_call("ask", method="sampling/createMessage")
    staying.send(id=staying.expect("sampling/createMessage")["id"], result={})
    assert value_of(staying.answer(call))["result"] == {}
