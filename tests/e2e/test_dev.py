"""`--dev`: a server that an agent is writing."""

import json

import pytest

from client import MODERN, text_of

OURS = ["mcpvisor_tools", "mcpvisor_call"]


def said(client, tool, /, **arguments):
    return text_of(client.answer(client.begin_call(tool, **arguments)))


@pytest.mark.parametrize("verb", ["run", "connect"])
def test_a_client_that_never_lists_again_reaches_the_latest_tools(project, daemon, era, verb):
    project.server(extra_tools=["old"])
    client = project.run("--dev", era=era, verb=verb)
    assert client.tools()[-3:] == ["old", *OURS]
    project.server(extra_tools=["new"], page_size=4)
    assert "Added: new. Removed: old." in said(client, "whoami")
    assert client.call("mcpvisor_call", name="new", arguments={"a": 1}) == {"a": 1}
    assert client.call("mcpvisor_call", name="new", arguments='{"a": 2}') == {"a": 2}
    assert client.call("mcpvisor_tools")["tools"][-1]["name"] == "new"


def visible_to(name, *audiences):
    return {"name": name, "inputSchema": {}, "_meta": {"ui": {"visibility": audiences}}}


def test_a_tool_that_is_only_for_an_app_is_kept_from_the_model(project, era):
    project.server(extra_tools=[visible_to("buy", "app"), visible_to("cart", "app", "model")])
    client = project.run("--dev", era=era)
    assert "not for a model" in client.failed_call("mcpvisor_call", name="buy")
    assert client.tools()[-4:] == ["buy", "cart", *OURS]
    assert [tool["name"] for tool in client.call("mcpvisor_tools")["tools"]][-2:] == [
        "write",
        "cart",
    ]
    assert client.call("buy", a=1) == {"a": 1}

    project.server(extra_tools=[visible_to("cart"), visible_to("pay", "app"), "new"], page_size=4)
    assert "not for a model" in client.failed_call("mcpvisor_call", name="cart")
    assert client.call("pay", a=2) == {"a": 2}
    assert "changed. Added: new. Removed: cart. mcpvisor_tools" in said(client, "whoami")
    assert len(project.calls("buy") + project.calls("cart")) == 1


def test_ours_come_once_on_the_last_page_and_not_for_a_guest(project):
    project.server(page_size=10)
    client = project.run("--dev")
    first = client.request("tools/list")["result"]
    last = client.request("tools/list", {"cursor": first["nextCursor"]})["result"]
    names = [tool["name"] for tool in first["tools"] + last["tools"]]
    assert names[-2:] == OURS and len(set(names)) == len(names)
    assert "mcpvisor_" not in project.cli("tools", "weather").stdout


def test_a_sleeper_lists_ours_too(project):
    first = project.run("--dev", "--lazy")
    tools = first.tools()
    first.pid()
    first.finish()
    assert project.run("--dev", "--lazy").tools() == tools and tools[-2:] == OURS
    assert len(project.starts()) == 1


@pytest.mark.parametrize("verb", ["run", "connect"])
@pytest.mark.parametrize("fault", ["crash", "missing", "build"])
def test_a_server_that_is_broken_at_launch_is_not_lost(project, daemon, verb, fault):
    flags, cause = ["--dev"], "unmet" if fault == "build" else "SyntaxError"
    source = "source.py" if fault == "build" else "app.py"
    (project / "app.py").unlink()
    if fault != "missing":
        project.write(source, "def unfinished(")
    if fault == "build":
        build = "grep -q OPTIONS source.py && cp source.py app.py || ! echo unmet"
        flags += ["--watch", source, "--build", build]
    client = project.start(*flags, verb=verb)
    modern = {"_meta": {"io.modelcontextprotocol/protocolVersion": MODERN}}
    assert client.request("server/discover", modern)["error"]["code"] == -32601
    assert client.greet()["capabilities"]["prompts"]["listChanged"]
    assert client.tools() == OURS
    assert client.request("prompts/list")["result"] == {"prompts": []}
    if fault != "missing":  # which is taken for a build under way, for a while
        assert cause in client.failed_call("mcpvisor_tools")

    project.server(source, unknown=["resources/list"])
    client.expect("notifications/tools/list_changed")
    assert "Added: " in said(client, "mcpvisor_call", name="whoami")
    assert client.request("resources/list")["result"] == {"resources": []}
    assert len(project.messages("notifications/initialized")) == 1


@pytest.mark.parametrize("verb", ["run", "connect"])
def test_a_program_that_has_yet_to_be_built_is_waited_for(project, daemon, verb):
    client = project.run("--dev", verb=verb, command=["./out/server"])
    assert client.tools() == OURS
    project.server("out/server")
    client.expect("notifications/tools/list_changed")
    assert "Added: " in said(client, "whoami")
    project.server("out/server", version="edited")
    assert client.version() == "edited"


def test_adopt_suggests_it_puts_it_in_and_takes_it_out(project):
    entries = {name: {"command": "python3", "args": ["app.py"]} for name in "ab"}
    original = json.dumps({"mcpServers": {**entries, "c": {"command": "cat"}}})
    file = project.write(".mcp.json", original)

    def adopt(*flags):
        done = project.cli("adopt", "--yes", *flags, file)
        assert done.returncode == 0, done.stderr
        servers = json.loads(file.read_text())["mcpServers"]
        return done, [name for name in servers if "--dev" in servers[name].get("args", [])]

    done, with_dev = adopt("--dev", "a")
    assert with_dev == ["a"] and "permits" in done.stderr
    assert [name for name in "abc" if f"--dev {name}\n" in done.stdout] == ["b"]
    assert adopt("--dev", "b", "--no-dev", "a")[1] == ["b"]
    adopt("--undo")
    assert file.read_text() == original
