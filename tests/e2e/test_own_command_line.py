"""What `run` and `connect` take or refuse, every reader of a config takes or refuses too."""

import json
import re

import pytest

from project import MCPVISOR, SERVER

VALUES = {"TIME": "2s", "N": "3", "SIZE": "1GiB", "MODE": "session", "tree|group": "group"}
OTHER_VALUES = {"URL": "http://127.0.0.1:1", "legacy|modern": "modern"}  # which no config checks
# With these, it is no stdio server given by its command.
FOR_NO_ENTRY = {"--http", "--no-auth", "--allow-origin", "--allow-host", "--config", "--help"}
LAUNCHERS = [
    ["env", "A=1", MCPVISOR],
    ["npx", "-y", "mcpvisor@latest"],
    ["npx", "--package", "@mcpvisor/linux-x64", "mcpvisor"],
    ["bunx", "mcpvisor"],
    ["pnpm", "dlx", "mcpvisor@0.2.0"],
]


def options_of(cli, verb):
    """The letter, flag and placeholder of each."""
    rows = re.findall(r"^  (?:(-\w),|   ) (--\S+) ?(\S*)  ?", cli(verb, "--help").stdout, re.M)
    assert len(rows) > 30
    return [row for row in rows if row[1] not in FOR_NO_ENTRY]


def sound_options(cli, verb):
    for letter, flag, placeholder in options_of(cli, verb):
        value = (VALUES | OTHER_VALUES).get(placeholder, "dist")
        needed = ["--watch", "src"] if flag == "--build" else []
        if not placeholder:
            yield [flag]
            yield from [[letter + letter[1]]] if letter else []
            continue
        yield from ([*needed, flag, value], [*needed, f"{flag}={value}"])
        if letter:
            yield from ([letter + value], [f"-q{letter[1]}", value], [f"-q{letter[1]}{value}"])


def faulty_options(cli, verb):
    for _, flag, placeholder in options_of(cli, verb):
        yield [f"{flag}="]
        yield [flag, "--quiet"] if placeholder else [f"{flag}=1"]
        yield from [[flag, "?"]] if placeholder in VALUES else []
    yield from (["--wat", "a"], ["-qx"], ["-qv"], ["a", "b"], ["--name", " "], ["--build", "make"])
    yield from (["-w", "a", "--no-watch"], ["-c", "a.json"])
    yield from [["--otlp-file", "spans"], ["a"]] if verb == "connect" else []


def configure(project, commands):
    servers = {f"s{n}": {"command": c[0], "args": c[1:]} for n, c in enumerate(commands)}
    return project.write(project.home / ".cursor/mcp.json", json.dumps({"mcpServers": servers}))


def commands_in(file):
    return [[e["command"], *e["args"]] for e in json.loads(file.read_text())["mcpServers"].values()]


@pytest.mark.parametrize("verb", ["run", "connect"])
def test_every_option_is_read_alike_in_every_spelling(project, cli, verb):
    server = [str(word) for word in SERVER]
    options = list(sound_options(cli, verb))
    for words in options:
        assert cli(verb, *words, "--help").returncode == 0, words
        assert cli("__complete", f"mcpvisor {verb} {' '.join(words)} --ki").stdout.count("--kill")
    file = configure(project, [[str(MCPVISOR), verb, *words, "--", *server] for words in options])

    checked = json.loads(cli("check", "--json", "-c", file).stdout)
    assert checked["problems"] == []
    assert [[s["command"], *s["args"]] for s in checked["servers"].values()] == [server] * len(
        options
    )
    findings = json.loads(cli("doctor", "--json", "-c", file).stdout)["findings"]
    assert [finding for finding in findings if finding["kind"] == "config"] == []

    assert cli("adopt", "--yes", "--lazy", file).returncode == 0
    for words, command in zip(options, commands_in(file)):
        kept = [word for word in words if word != "--lazy"]
        assert command[1:] == [verb, *kept, "--lazy", "--", *server]
    # connect has no options for spans, and no console.
    movable = [n for n, words in enumerate(options) if not words[0].startswith(("--otlp", "--era"))]
    flag, other = ("--share", "connect") if verb == "run" else ("--unshare", "run")
    expected = commands_in(file)
    for number in movable:
        expected[number][1] = other
    assert cli("adopt", "--yes", *(f"{flag}=s{n}" for n in movable), file).returncode == 0
    assert commands_in(file) == expected

    names = [f"--only=s{number}" for number in range(len(options))]
    assert cli("adopt", "--yes", "--undo", *names, file).returncode == 0
    assert commands_in(file) == [server] * len(options)


@pytest.mark.parametrize("verb", ["run", "connect"])
def test_what_is_refused_is_named_in_the_same_words(project, cli, verb):
    options = list(faulty_options(cli, verb))
    file = configure(project, [[str(MCPVISOR), verb, *words, "--", "true"] for words in options])
    problems = json.loads(cli("check", "--json", "-c", file).stdout)["problems"]
    said = {problem["key"].split(".")[1]: problem["text"] for problem in problems}
    doctor, adopt = cli("doctor", "-c", file).stdout, cli("adopt", "--json").stdout
    for number, words in enumerate(options):
        refused = cli(verb, *words, "--", "true")
        assert (refused.returncode, refused.stderr) == (2, f"mcpvisor: {said[f's{number}']}\n")
        cause = said[f"s{number}"].split("; ")[0]
        assert cause in doctor and cause in adopt


def test_completion_follows_a_cluster_of_letters(cli):
    assert cli("__complete", "mcpvisor run -qw ").stdout == "files\n"


def test_no_entry_gets_a_second_supervisor(project, cli, daemon):
    server = [str(word) for word in SERVER]
    commands = [[*map(str, front), "run", "-q", "--", *server] for front in LAUNCHERS]
    line = " ".join([str(MCPVISOR), "connect", "--", *server])
    commands += [["sh", "-c", f"cd . && exec {line}"], [" ".join(commands[1])]]
    file = configure(project, commands)
    cli("adopt", "--yes", "--lazy", file)
    assert commands_in(file) == commands

    for number in range(len(commands)):
        project.launch(MCPVISOR, "connect", f"s{number}", "-c", file).greet()
    assert [supervisor["kind"] for supervisor in daemon.status()["supervisors"]] == ["daemon"]
