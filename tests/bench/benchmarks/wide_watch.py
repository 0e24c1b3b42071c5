"""The default watch on a project of 2,000 files: what it adds to a launch, and to a reload."""

import itertools
import json
import random
import shutil
import statistics
import sys
import time

from benchmarks.reload import ALLOWANCE, DEBOUNCE
from harness.contenders import Turns
from harness.editor import Connection, await_all, close_all
from harness.report import MILLISECONDS, Target, middle_half, table

FILES = 2000
MODULES = 1221  # as many as there are among those
NODE = """\
import { createInterface } from "node:readline";
import { stamp } from "./stamp.js";
export const later = () => import("./part0/group0/module0.js");
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { ...params, capabilities: { tools: {} }, serverInfo: params?.clientInfo },
    "tools/list": { tools: [{ name: "stamp", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: stamp }] },
  }[method];
  const reply = result ? { result } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
"""
PYTHON = """\
import json, sys
from stamp import stamp
def later():
    import part0.group0.module0
for request in map(json.loads, sys.stdin):
    params = request.get("params", {})
    offer = {"capabilities": {"tools": {}}, "serverInfo": params.get("clientInfo")}
    result = {
        "initialize": params | offer,
        "tools/list": {"tools": [{"name": "stamp", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": stamp}]},
    }.get(request["method"])
    reply = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"""


def place(number):
    return f"part{number % 12}/group{number // 12 % 10}/module{number}"


class Node:
    command = ["node", "src/index.js"]
    entry = NODE
    stamp = "src/stamp.js", 'export const stamp = "{}";\n'
    manifest = "package.json", '{"name": "wide", "type": "module"}\n'
    lock = "package-lock.json"
    suffix = "js"
    imports = 'import * as other{number} from "../../{place}.js";\n'
    loads = 'import table from "./{name}.json" with {{ type: "json" }};\n'
    function = 'export function step{0}(x) {{\n  return x.get("key {1}") ?? {0}; // {1}\n}}\n\n'
    test = "src/{place}.test.js"
    by_product = "src/{place}.js.map"


class Python:
    command = [sys.executable, "-B", "src/main.py"]  # bytecode could hide a quick second save
    entry = PYTHON
    stamp = "src/stamp.py", 'stamp = "{}"\n'
    manifest = "pyproject.toml", '[project]\nname = "wide"\nversion = "1"\n'
    lock = "uv.lock"
    suffix = "py"
    imports = "import {dotted}\n"
    loads = 'TABLE = json.loads((HERE / "{name}.json").read_text())\n'
    function = 'def step{0}(x):\n    return x.get("key {1}", {0})  # {1}\n\n\n'
    test = "tests/test_{name}.py"
    by_product = "src/{place}.pyi"


def files_of(language):
    """Each module can be reached from the entry, but none is loaded at the start."""
    chance = random.Random(0)

    def word():
        return chance.randbytes(8).hex()

    def records(count):
        return json.dumps({word(): {"integrity": word() * 4} for _ in range(count)}, indent=1)

    def code():
        return "".join(language.function.format(n, word()) for n in range(chance.randint(20, 80)))

    yield language.command[-1], language.entry
    yield language.stamp[0], language.stamp[1].format("first")
    yield language.manifest
    yield language.lock, records(4600)
    yield "start", f"#!/bin/sh\ncd \"$(dirname \"$0\")\"\n{' '.join(language.command)}\n"
    for number in itertools.count():
        names = {"place": place(number), "name": f"module{number}"}
        head = "".join(
            language.imports.format(number=n, place=place(n), dotted=place(n).replace("/", "."))
            for n in {2 * number + 1, 2 * number + 2, number // 3} - {number}
            if n < MODULES
        )
        if number % 12 == 0:
            head += language.loads.format(**names)
            yield f"src/{place(number)}.json", records(20)
        yield f"src/{place(number)}.{language.suffix}", head + code()
        if number % 20 == 0:
            yield f"src/{place(number)}.md", " ".join(word() for _ in range(150))
        if number % 6 == 0:
            yield language.test.format(**names), code()
        if number % 3 == 0:
            yield language.by_product.format(**names), records(30)


def make_project(lab, language):
    top = lab.home / language.__name__
    for path, text in itertools.islice(files_of(language), FILES):
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_text(text)
    (top / "start").chmod(0o755)
    return top


def connect(lab, command, top):
    connection = Connection(lab, command, top)
    await_all([connection])
    return connection


def stamp_of(connection):
    return connection.try_call("stamp", {})["result"]["content"][0]["text"]


def launch(lab, command, top):
    began = time.monotonic()
    connection = connect(lab, command, top)
    stamp_of(connection)
    took = time.monotonic() - began
    close_all([connection])
    return {"time": took}


def launches(lab, command, top):
    ways = {"bare": ["--no-watch"], "default": []}
    run = [lab.programs.mcpvisor, "run"]
    return Turns(ways, lab.turns(30), lambda way: launch(lab, [*run, *way, "--", *command], top))


def saves(lab, command, top, language):
    """Each way has a project of its own, so that a save by hand sets off no reload."""
    path, text = language.stamp
    stamps = (f"build{number}" for number in itertools.count())
    copy = top.with_name(top.name + "-by-hand")
    if not copy.exists():
        shutil.copytree(top, copy)
    folders = {"bare": copy, "default": top}
    commands = {"bare": command, "default": [lab.programs.mcpvisor, "run", "--", *command]}
    connections = {way: connect(lab, commands[way], folders[way]) for way in folders}

    def save(way):
        (folders[way] / path).write_text(text.format(stamp := next(stamps)))
        began = time.monotonic()
        if way == "bare":
            connections[way].process.stdin.close()
            connections[way].process.wait()  # with a timeout it would poll
            connections[way] = connect(lab, command, copy)
        answer = stamp_of(connections[way])
        took = time.monotonic() - began
        assert answer == stamp, f"{command} gave {answer} after the save of {stamp}"
        return {"time": took}

    turns = Turns({way: way for way in folders}, lab.turns(30), save)
    close_all(connections.values())
    return turns


def row(name, turns, allowance, debounce=0):
    extras = [each - debounce for each in turns.differences("default", "bare", "time")]
    extra = statistics.median(extras)
    times = [MILLISECONDS(turns.median(way, "time")) for way in turns]
    verdict = Target("≤", allowance, MILLISECONDS).judge(extra)
    return [name, *times, MILLISECONDS(extra), middle_half(extras, MILLISECONDS), verdict]


def measure(lab):
    subjects = []
    for language in Node, Python:
        top = make_project(lab, language)
        subjects.append((language.__name__, language.command, top, language))
        subjects.append((f"{language.__name__}, behind a script", ["./start"], top, language))
    rest = ["Middle half", "Target"]
    table(
        ["Launch to first call's answer", "--no-watch", "The default", "Beyond", *rest],
        [row(name, launches(lab, command, top), 0.050) for name, command, top, _ in subjects],
    )
    table(
        ["Save to new answer", "By hand", "The default", "Beyond that and the debounce", *rest],
        [row(name, saves(lab, *subject), ALLOWANCE, DEBOUNCE) for name, *subject in subjects],
    )
