"""What scripts and extensions can see of a binary: the names in its interface, by topic.

interface.txt holds those of the last release. To record a new release:

    MCPVISOR=$PWD/build/mcpvisor python3 tests/e2e/interface.py > tests/e2e/interface.txt
"""

import json
import re
import textwrap
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from daemon import Daemon
from project import MCPVISOR, REPOSITORY, SERVER, Project
from waiting import until
from web import TOKEN, Endpoint

HEADING = """\
# The interface of the last release, as interface.py recorded it. Names may be added, never lost.
# In JSON, a.b is a field of a, or of a's elements.
"""


def paths(value, prefix=""):
    if isinstance(value, list):
        return {path for element in value for path in paths(element, prefix)}
    if isinstance(value, dict):
        inner = [paths(member, f"{prefix}{name}.") for name, member in value.items()]
        return {prefix + name for name in value}.union(*inner)
    return set()


def fields(source, value):
    """A row of `servers` is the same wherever it comes, so only that of status is spelled out."""
    return {path for path in paths(value) if source == "status" or not path.startswith("servers.")}


def json_lines(text):
    return [json.loads(line) for line in text.split("\n")[:-1]]


def command_line(daemon):
    cli = daemon.project.cli
    overview = cli("--help").stdout
    commands = re.findall(r"^  (\w\S*)", overview.split("\nCommands:\n")[1].split("\n\n")[0], re.M)
    yield "commands", commands
    for words in [[], *([command] for command in commands)]:
        options = cli(*words, "--help").stdout.split("\nOptions:\n")[1].split("\n\n")[0]
        flags = re.findall(r"^ +(?:(-\w), )?(--[\w-]+)", options, re.M)
        yield " ".join(["flags of mcpvisor", *words]), filter(None, sum(flags, ()))


def exit_codes(daemon):
    def codes(*lines):
        for line in lines:
            yield f"exit code of {line}", [str(daemon.project.cli(*line.split()).returncode)]

    daemon.project.write("unrunnable", "")
    daemon.project.write("broken.json", "{")
    yield from codes("--version", "--no-such-flag", "status", "status --json", "stop a", "reload")
    yield from codes("run -- ./unrunnable", "run -- no-such-program")
    yield from codes("check -c broken.json", "doctor -c broken.json")
    daemon.serve(a=daemon.entry())
    yield from codes("status", "stop b", "wait a --state stopped --timeout 10ms")
    yield from codes("call a whoami", "call a exit", "adopt servers.json --only b --yes")


def config_keys(daemon):
    """A key is known if a senseless value for it is refused, or draws a remark."""
    schema = json.loads((REPOSITORY / "src/packaging/servers.schema.json").read_text())
    own = daemon.project.home / ".config/mcpvisor/servers.json"

    def faulted(config):
        daemon.project.write(own, json.dumps(config))
        report = json.loads(daemon.project.cli("check", "--json").stdout)
        return {part for problem in report["problems"] for part in problem["key"].split(".")}

    senseless = [[{}]]
    top = schema["properties"]
    yield "config keys", [key for key in top if key in faulted({key: senseless})]
    keys = {*schema["definitions"]["settings"]["properties"]}
    keys |= {*schema["definitions"]["local"]["properties"]}
    values = dict.fromkeys(keys, senseless)
    values |= {"dev": {"watch": senseless}, "transport": {"command": senseless}}
    entries = {f"#{key}": {"command": "node", key: values[key]} for key in keys}
    del entries["#transport"]["command"]
    found = faulted({"mcpServers": entries})
    yield "config keys of a server", [key for key in keys if f"#{key}" in found]


def reports(daemon):
    project = daemon.project

    def report(*words):
        return json.loads(project.cli(*words, "--json").stdout)

    servers = {
        "a": daemon.entry(),
        "faulty": daemon.entry(linger="never"),
        "remote": {"url": "http://localhost"},
        "doubtful": daemon.entry(lingre="1s"),
    }
    project.write(".mcp.json", json.dumps({"mcpServers": servers}))
    project.write(".cursor/mcp.json", "{")
    check = report("check", "-c", ".mcp.json")
    yield "check", paths({**check, "servers": {"NAME": check["servers"]["a"]}})
    for _ in range(2):  # copies, for a finding with processes
        project.launch(*SERVER).greet()
    yield "doctor", paths(report("doctor", "--probe", "-c", ".mcp.json"))
    projects = {str(project.folder): {"mcpServers": {"a": daemon.entry()}}}
    project.write(project.home / ".claude.json", json.dumps({"projects": projects}))
    yield "adopt", paths(report("adopt"))


def commands_in_json(daemon):
    project = daemon.project

    def follow(command):
        path = project.root / command
        with path.open("wb") as output:
            project.launch(MCPVISOR, command, "--json", stdout=output)
        return lambda: json_lines(path.read_text())

    daemon.serve(a=daemon.entry())
    client, events, trace = daemon.connect(), follow("events"), follow("trace")
    until(lambda: client.pid() and trace(), "the trace to begin")
    until(lambda: daemon.connect().finish() == 0 and events(), "the events to begin")
    lines = "restart a,wait a,status,logs a,tools a,call a echo,metrics,stop a,start a,reload"
    for words in map(str.split, [*lines.split(","), "shutdown"]):
        yield words[0], fields(words[0], json_lines(project.cli(*words, "--json").stdout))
    until(lambda: {"state", "session_closed"} <= {event["kind"] for event in events()})
    yield "events", paths(events())
    yield "trace", paths(trace())


def control_protocol(daemon):
    daemon.serve(a=daemon.entry())
    control, session = daemon.control(), daemon.control()
    place = {"workspace": str(daemon.project.folder)}
    daemon.project.write("more.json", json.dumps({"mcpServers": {"b": daemon.entry()}}))

    def result(method, caller=control, **params):
        return f"result of {method}", fields(method, caller.ask(method, **params))

    def notification(method, caller=control):
        caller.expect(method)
        return f"notification {method}", paths([m["params"] for m in caller.received(method)])

    yield "methods of the daemon", control.ask("hello", protocol=1)["methods"]
    yield result("hello", protocol=1)
    yield result("events/subscribe", recent=True)
    yield result("traffic/subscribe", payloads=True)
    yield result("server/logs", name="a", follow=True)
    yield result("server/attach", session, name="a", file=str(daemon.config), asides=True, **place)
    session.greet()
    session.call("say", stderr=["a line"])
    for method in "server/restart", "server/wait", "status", "server/stop", "server/start":
        yield result(method, name="a")
    for method in "config/add", "config/remove":
        yield result(method, file="more.json", **place)
    yield from map(result, ["config/reload", "metrics"])
    yield from map(notification, ["event", "log", "traffic"])

    stalled = daemon.control()
    stalled.ask("server/logs", name="a", follow=True)
    daemon.connect().call("say", stderr=["x" * 4000], times=600)
    yield notification("dropped", stalled)

    yield result("shutdown", daemon.control(), takeover=True)
    for method in "mcpvisor/output", "mcpvisor/event", "mcpvisor/closing":
        yield notification(method, session)

    run = daemon.project.run()
    socket = daemon.project.runtime / f"run-{run.popen.pid}.sock"
    yield "methods of a run", daemon.control(socket).ask("hello", protocol=1)["methods"]


def http(daemon):
    def routes(endpoint):
        """Those that exist answer a GET with anything but 404."""
        candidates = "/mcp /mcp/a /sse /sse/a /metrics /healthz /readyz /elsewhere".split()
        return [path for path in candidates if endpoint.send("GET", path=path).status != 404]

    daemon.configure(a=daemon.entry())
    words = MCPVISOR, "serve", "-c", daemon.config, "--http", "0"
    serve = daemon.project.launch(*words, env={"MCPVISOR_TOKEN": TOKEN})
    yield "routes of serve", routes(Endpoint(serve))

    endpoint = Endpoint.run(daemon.project, "--name", "a")
    session = endpoint.open_session()
    session.call("whoami")
    assert daemon.project.cli("restart", daemon.status()["servers"][-1]["id"]).returncode == 0
    assert session.send("DELETE").status < 300
    text = daemon.project.cli("metrics").stdout
    for name, kind in re.findall(r"^# TYPE (\S+) (\S+)", text, re.M):
        series = "".join(re.findall(rf"^{name}(?:_[a-z]+)?{{(.*)}}", text, re.M))
        yield f"{kind} {name}", re.findall(r'(\w+)="', series)
    yield "routes of run", routes(endpoint)


OBSERVERS = [
    command_line,
    exit_codes,
    config_keys,
    reports,
    commands_in_json,
    control_protocol,
    http,
]


def observe(observer, daemon):
    return {topic: set(names) for topic, names in observer(daemon)}


def recorded():
    """The names of each topic, by the name of its observer."""
    record = defaultdict(dict)
    text = Path(__file__).with_suffix(".txt").read_text().replace("\n    ", " ")
    for line in text.splitlines():
        if line.startswith("["):
            topics = record[line.strip("[]")]
        elif line and not line.startswith("#"):
            topic, _, names = line.partition(":")
            topics[topic] = set(names.split())
    return record


def main():
    print(HEADING, end="")
    wrapper = textwrap.TextWrapper(100, subsequent_indent="    ", break_on_hyphens=False)
    for observer in OBSERVERS:
        print(f"\n[{observer.__name__}]")
        with closing(Project()) as project, closing(Daemon(project)) as daemon:
            for topic, names in observe(observer, daemon).items():
                print(wrapper.fill(" ".join([f"{topic}:", *sorted(names)])))


if __name__ == "__main__":
    main()
