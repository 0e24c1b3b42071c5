"""Seeded nonsense for the control methods: each call is answered, and the daemon lives on."""

import os
import random
import signal

import pytest

SEEDS = int(os.environ.get("MCPVISOR_CONTROL_SEEDS", 2))
CALLS = 300
ODD = [
    None,
    True,
    0,
    -1,
    1.5,
    2**64,
    "",
    "\0",
    "\ud800",
    "x" * 5000,
    [],
    [[]],
    [None],
    {},
    {"": 1},
]


def plausible_values(project, daemon, ids):
    files = [str(daemon.config), "app.py", "missing.json", "."]
    settings = [{"share": "single"}, {"watch": []}, {"linger": "1ms"}, {"debounce": 3}, {"x": "1"}]
    switches = "keep wait follow start guest asides recent payloads passive".split()
    return {
        "name": ["a", "b", "c"],
        "id": [*ids, ids, "0.0"],
        "workspace": [str(project.folder), str(project.home), str(project / "app.py"), "relative"],
        "file": files,
        "files": [files[:1], files],
        "command": ["true", "no-such-program"],
        "args": [["one"], ["--token", "abcdefgh"]],
        "settings": settings,
        "environment": [project.env, {"A": "1"}],
        "state": ["ready", "stopped"],
        "lines": [1, 2**32],
        "protocol": [1, 99],
        **{switch: [True, False] for switch in switches},
    }


@pytest.mark.parametrize("seed", range(SEEDS))
def test_any_call_gets_one_answer(project, daemon, seed):
    served = daemon.serve(a=daemon.entry(), b=daemon.entry(share="session"))
    ids = [row["id"] for row in daemon.rows()]
    plausible = plausible_values(project, daemon, ids)
    control = daemon.control()
    methods = sorted(set(control.ask("hello")["methods"]) - {"shutdown"})
    dice = random.Random(seed)
    kinds = set()
    for _ in range(CALLS):
        method = dice.choice(methods)
        params = {
            key: dice.choice(ODD if dice.random() < 0.1 else values)
            for key, values in plausible.items()
            if dice.random() < 0.3
        }
        answer = control.request(method, {**params, "timeout": "5ms"})
        kinds |= answer.keys()
        if method == "server/attach" or dice.random() < 0.03:
            control.reader.close()
            control = daemon.control()
    assert {"result", "error"} <= kinds

    for name in "ab":  # which a call may have stopped
        assert project.cli("start", name).returncode == 0
    # Not by an earlier id: a client with other variables may have displaced that process.
    daemon.connect("b").pid()
    served_row = next(r for r in daemon.rows() if r["name"] == "b" and r["sessions"] and r["pid"])
    assert project.cli("restart", served_row["id"]).returncode == 0
    assert daemon.connect("a").pid()
    served.process.send(signal.SIGTERM)
    assert served.wait() == 0
