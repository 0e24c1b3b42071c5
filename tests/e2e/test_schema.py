"""The config's JSON Schema agrees with the parser."""

import json
import re

import jsonschema
import pytest

from project import REPOSITORY

SCHEMA = json.loads((REPOSITORY / "src/packaging/servers.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
SETTINGS = SCHEMA["definitions"]["settings"]["properties"]
ENTRY = SCHEMA["definitions"]["local"]["properties"]

# Every key is tried with each of these.
VALUES = [
    *(None, True, False, 0, 1, 7, -1, 2.5, 70000),
    *("", " ", "word", "true", " FALSE", "0", "12", "off", "tree", "group", "session", "single"),
    *("workspace", "5s", "0s", "0.0ms", "1.5 MIN", ".5h", "2d", "-1s", "5 parsecs", "1.2.3s"),
    *("64MiB", "2 kb", "4096B", "3TB", "localhost:80", "[::1]:0", "a/b:80", "http://localhost"),
    *([], ["a"], ["a", 1, True], [""], [None], [["a"]], [{"name": "A"}]),
    *({}, {"A": "b", "C": 1, "D": None}, {"A": []}, {"A=b": "c"}, {"path": "node"}),
]

ENTRIES = [
    {"command": "node", "anotherClientsKey": {"timeout": 5}},
    {"command": "node", "linger": "${TIME}", "kill": "${env:KILL}", "maxFailures": "${N:-3}"},
    {"command": {"path": "node", "args": ["a"], "env": {"A": "b"}}},
    {"command": {"path": "node", "args": "a"}},
    {"transport": {"type": "stdio", "command": "node", "args": ["a"], "cwd": "/"}},
    {"transport": {"command": "node", "env": {"A": {}}}},
    {"transport": {"type": "streamable-http", "url": "http://localhost"}},
    {"transport": {"url": "http://localhost"}},
    {"command": "node", "dev": {"watch": ["src", "!src/out"]}},
    {"command": "node", "dev": {"watch": [{}]}},
    {"type": "SSE", "linger": "never"},
    {"transportType": "http"},
    *({key: "http://localhost"} for key in ("url", "httpUrl", "serverUrl")),
    {"type": "stdio", "url": "http://localhost"},
    {"command": "node", "url": "http://localhost", "linger": "never"},
    *({"enabled": False}, {"enabled": True}, {"disabled": True, "args": []}, {"enabled": "no"}),
    {"enabled": True, "args": []},
    *({"comand": "node"}, {}, "node", ["node"], None),
]

FILES = [
    {},
    [],
    {"$schema": "servers.schema.json", "mcpServers": {"// note": "text"}},
    {"mcpServers": {" ": {"command": "node"}}},
    {"mcpServers": "node"},
    {"defaults": {"linger": "5m", "watch": []}},
    {"defaults": {"linger": 5}},
    {"defaults": "none"},
]


@pytest.fixture
def check(project, cli):
    def check(config):
        project.write(project.home / ".config/mcpvisor/servers.json", json.dumps(config))
        return cli("check", "--json", env={"TIME": "5s", "KILL": "tree"})

    return check


def verdicts_on_entries(check, entries):
    """A bad entry fails alone, so one file will do for all. Each verdict is the schema's too."""
    report = json.loads(check({"mcpServers": dict(enumerate(entries))}).stdout)
    accepted = {int(name) for name in [*report["servers"], *report["skipped"]]}
    verdicts = [number in accepted for number in range(len(entries))]
    assert not [
        (entry, "check accepts it" if verdict else "check refuses it")
        for entry, verdict in zip(entries, verdicts)
        if verdict != VALIDATOR.is_valid({"mcpServers": {"a": entry}})
    ]
    return set(verdicts)


def verdicts_on_files(check, files):
    verdicts = [check(file).returncode == 0 for file in files]
    assert not [pair for pair in zip(files, verdicts) if VALIDATOR.is_valid(pair[0]) != pair[1]]
    return set(verdicts)


def keys_in(schema):
    if isinstance(schema, list):
        return {key for part in schema for key in keys_in(part)}
    if isinstance(schema, dict):
        return set(schema.get("properties", ())) | keys_in(list(schema.values()))
    return set()


def test_it_is_a_schema():
    jsonschema.Draft7Validator.check_schema(SCHEMA)


def test_it_has_exactly_the_keys_that_the_parser_looks_up():
    def find(pattern, name):
        text = (REPOSITORY / "src/config" / name).read_text()
        return {key for found in re.findall(pattern, text) for key in re.split("[ .]", found)}

    assert find(r'Key\{"(\w+)"', "settings.cpp") == SETTINGS.keys()
    read = find(r'_keys = "(.*)"', "entry.cpp") | SETTINGS.keys()
    for name in ("entry.cpp", "load.cpp"):
        read |= find(r'\["(\w+)"\]', name)
    assert read == keys_in(SCHEMA)


@pytest.mark.parametrize("key", sorted({*SETTINGS, *ENTRY} - {"dev", "transport"}))
def test_both_judge_a_key_of_an_entry_alike(project, check, key):
    # Whether a file exists is beyond a schema.
    values = [None, "", "app.env", [], {}] if key == "envFile" else VALUES
    project.write("app.env", "A=b")
    entries = [{"command": "node", "watch": "src", key: value} for value in values]
    assert verdicts_on_entries(check, entries) == {True, False}


@pytest.mark.parametrize("key", ["http", "otlpFile", "otlpEndpoint"])
def test_both_judge_a_top_key_alike(check, key):
    assert verdicts_on_files(check, [{key: value} for value in VALUES]) == {True, False}


def test_both_judge_the_shapes_of_entries_and_files_alike(check):
    assert verdicts_on_entries(check, ENTRIES) == {True, False}
    assert verdicts_on_files(check, FILES) == {True, False}
