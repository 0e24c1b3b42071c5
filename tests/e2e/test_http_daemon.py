"""`serve --http`, and what `status` says of HTTP."""

import json
import signal

import pytest
from project import MCPVISOR, PYTHON
from waiting import until
from web import TOKEN, Endpoint, call, hello


def configure(project, *names, **top):
    entry = {"command": PYTHON, "args": [str(project / "app.py")]}
    servers = {name: {**entry, **top.pop(name, {})} for name in names}
    config = project.home / ".config/mcpvisor/servers.json"
    project.write(config, json.dumps({"mcpServers": servers, **top}))


def serve(project, *flags, token=TOKEN):
    return project.launch(MCPVISOR, "serve", "--verbose", *flags, env={"MCPVISOR_TOKEN": token})


def status(project):
    return json.loads(project.cli("status", "--json").stdout)


@pytest.fixture
def endpoint(project):
    configure(project, "a", "b")
    return Endpoint(serve(project, "--http", "0"), "/mcp/a")


def test_the_config_can_name_the_address_and_status_shows_it(project):
    configure(project, "a b/c", http="127.0.0.1:0")
    endpoint = Endpoint(serve(project, token=None), "/mcp/a%20b%2Fc")
    url, file = f"http://127.0.0.1:{endpoint.port}", project.home / ".local/state/mcpvisor/token"
    endpoint.token = file.read_text().strip()
    endpoint.open_session()

    shown = status(project)
    [supervisor], [row] = shown["supervisors"], shown["servers"]
    assert (supervisor["http"], supervisor["tokenFile"]) == (url, str(file))
    assert (row["url"], row["sessions"]) == (url + endpoint.path, 1)
    table = project.cli("status").stdout
    assert row["url"] in table and str(file) in table and endpoint.token not in table


def test_status_shows_the_url_of_a_run(project):
    endpoint = Endpoint.run(project, "--name", "solo")
    [row] = status(project)["servers"]
    assert row["url"] == f"http://127.0.0.1:{endpoint.port}/mcp/solo"
    assert endpoint.post(hello(), path="/mcp/solo").status == 200


def test_a_session_belongs_to_one_server(endpoint):
    session = endpoint.open_session()
    assert session.post(call("echo"), path="/mcp/b").status == 404
    assert endpoint.post(hello(), path="/mcp").status == 404
    assert session.call("echo") == {}


def test_each_server_has_its_own_idle_limit(project):
    configure(project, "a", "b", defaults={"sessionIdle": "2s"}, b={"sessionIdle": "1h"})
    program = serve(project, "--http", "0")
    lasting = Endpoint(program, "/mcp/b").open_session()
    stream = Endpoint(program, "/mcp/a").open_session().listen()

    def sessions():
        return {row["name"]: row["sessions"] for row in status(project)["servers"]}

    assert sessions() == {"a": 1, "b": 1}
    stream.hang_up()
    lasting.endpoint.expect_closed("expired")
    assert sessions() == {"a": 0, "b": 1} and lasting.call("echo") == {}


def test_edits_to_the_config_add_and_remove_routes(project, endpoint):
    session = endpoint.open_session()
    stream = session.listen()
    configure(project, "c")
    assert stream.messages() == []
    endpoint.expect_closed("config_changed")
    assert session.post(call("echo")).status == endpoint.post(hello()).status == 404
    until(lambda: endpoint.post(hello(), path="/mcp/c").status == 200, "the new route")


def test_a_shutdown_lets_a_call_finish_though_it_needs_its_client(endpoint):
    session = endpoint.open_session()
    asking = session.post(call("ask"))
    question = asking.message()
    endpoint.program.process.send(signal.SIGTERM)
    until(lambda: endpoint.send("GET", path="/readyz").status == 503, "it to wind down")
    assert endpoint.post(hello()).status == 503
    assert session.post({"jsonrpc": "2.0", "id": question["id"], "result": {}}).status == 202
    assert asking.value()["result"] == {}
    assert endpoint.program.wait() == 0
