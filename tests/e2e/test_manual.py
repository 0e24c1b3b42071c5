"""The manual and --help name the same commands and flags, and its references lead somewhere."""

import json
import re
import shlex

import pytest

from project import REPOSITORY

PAGES = {path.stem: path.read_text() for path in (REPOSITORY / "man").glob("*.scd")}
MAIN = PAGES["mcpvisor.1"]
FLAG = r"(?<![\w-])(?:--[a-z][\w-]*|-[a-zA-Z]\b)"


def section(text, title):
    found = re.search(rf"^# {title}\n(.*?)(?=^# |\Z)", text, re.M | re.S)
    return found[1] if found else ""


def bold(text):
    text = re.sub(r"^\t*```.*?```", "", text, flags=re.M | re.S).replace("\\*", "")
    return [" ".join(span.split()) for span in re.findall(r"\*([^*]+)\*", text)]


def terms(text):
    """The lines that head an indented description."""
    return re.findall(r"^(\*.*)(?:\+\+$|(?=\n\t))", text, re.M)


def flags_in(text, commands):
    """Ours are bold, alone or after our own words: another program's follow its name."""
    return {
        flag
        for span in bold(text)
        if span.startswith("-") or span.split()[0] in {"mcpvisor", *commands}
        for flag in re.findall(FLAG, span)
    }


def example_commands(text):
    """The words after "mcpvisor", in each command and each config's "args" of the examples."""
    for block in re.findall(r"^```\n(.*?)^```", text, re.M | re.S):
        block = block.replace("\\\\\n", " ")
        for line in re.findall(r"(?:^|^\$ |&& |=/usr/bin/)mcpvisor ([^|&\n]*)", block, re.M):
            yield shlex.split(line)
        for args in re.findall(r'"args": (\["(?:run|connect)",[^]]*)', block):
            yield re.findall(r'"([^"]*)"', args)


def listed_flags(help):
    rows = help.partition("\nOptions:\n")[2].partition("\n\n")[0].splitlines()
    return {flag for row in rows for flag in re.match(r" *(?:(-\w), )?(--\S+)", row).groups()}


@pytest.fixture
def flags(cli):
    """Those of each command, by --help; mcpvisor's own are under None."""
    overview = cli("--help").stdout
    names = re.findall(r"^  (\w\S*)", overview.split("\nCommands:\n")[1].split("\n\n")[0], re.M)
    helps = {None: overview, **{name: cli(name, "--help").stdout for name in names}}
    found = {name: listed_flags(text) - {None} for name, text in helps.items()}
    assert "--watch" in found["run"] and "--version" in found[None]
    return found


def test_the_main_page_describes_exactly_the_commands_that_there_are(flags):
    headings = [bold(term)[0].split()[0] for term in terms(section(MAIN, "COMMANDS"))]
    assert {word for word in headings if not word.startswith("-")} == flags.keys() - {None}


def test_no_page_names_a_command_that_there_is_not(flags):
    spans = [span.split() for text in PAGES.values() for span in bold(text)]
    named = {words[1] for words in spans if words[0] == "mcpvisor" and words[1:]}
    named |= {name[len("mcpvisor-") : -2] for name in PAGES if re.fullmatch(r".*-.*\.1", name)}
    assert {name for name in named if not name.startswith("-")} <= {"help", *flags}


def test_every_flag_is_in_the_manual(flags):
    general = "\n".join(text for name, text in PAGES.items() if name.endswith(".7")) + MAIN
    missing = {
        command: ours - flags_in(general + PAGES.get(f"mcpvisor-{command}.1", ""), flags)
        for command, ours in flags.items()
    }
    assert not {command: rest for command, rest in missing.items() if rest - {"-h"}}


def test_no_page_names_a_flag_that_there_is_not(flags):
    known = set().union(*flags.values())
    # In running text, a lone letter may well be another program's.
    assert not [
        (name, flag)
        for name, text in PAGES.items()
        for flag in flags_in(text, flags) - known
        if flag.startswith("--")
    ]


def test_a_command_has_the_flags_that_the_manual_gives_it(flags):
    lines = section(MAIN, "SYNOPSIS").splitlines() + terms(section(MAIN, "COMMANDS"))
    claims = []
    for line in filter(bold, lines):
        words = [word for word in bold(line)[0].split() if word != "mcpvisor"]
        claims += [(words[0], line)] if words and words[0] in flags else []
    claims += [("run", term) for term in terms(section(MAIN, "SERVER OPTIONS"))]
    for command in flags:
        page = PAGES.get(f"mcpvisor-{command}.1", "")
        claims += [(command, line) for line in [section(page, "SYNOPSIS"), *terms(page)]]
    assert not [claim for claim in claims if flags_in(claim[1], flags) - flags[claim[0]]]


def test_examples_use_only_commands_and_flags_that_there_are(flags):
    examples = {name: list(example_commands(text)) for name, text in PAGES.items()}
    assert examples["mcpvisor.1"] and examples["mcpvisor-guide.7"]
    for name, commands in examples.items():
        for command, *words in commands:
            ours = words[: words.index("--")] if "--" in words else words
            assert command in flags, name
            assert {word for word in ours if word.startswith("-")} <= flags[command], name


def test_the_table_of_settings_has_every_key_with_its_flag(flags):
    schema = json.loads((REPOSITORY / "src/packaging/servers.schema.json").read_text())
    table = section(PAGES["mcpvisor.5"], "SETTINGS")
    rows = dict(re.findall(r"^\|  \*(\w+)\*\n:  \*(\S+)\*$", table, re.M))
    assert rows.keys() == schema["definitions"]["settings"]["properties"].keys()
    assert set(rows.values()) <= flags["run"]


@pytest.mark.parametrize("name", PAGES)
def test_references_to_pages_and_sections_resolve(name):
    text = " ".join(PAGES[name].split())
    page = r"\*(mcpvisor[-a-z]*)\*\((\d)\)"
    assert {".".join(found) for found in re.findall(page, text)} <= PAGES.keys()
    # A variable is in bold capitals too, so a reference is known by the words around it.
    titles = r"((?:\*[A-Z][A-Z ]+\*(?:, | and )?)+)"
    references = re.findall(rf"{titles} (?:in|of) {page}", text)
    references += [
        (found, *name.split("."))
        for found, other, _ in re.findall(rf"(?:[Ss]ee|under) {titles}(?: (?:in|of) {page})?", text)
        if not other
    ]
    assert not [
        (title, target)
        for found, *target in references
        for title in bold(found)
        if not section(PAGES[".".join(target)], title)
    ]


def test_the_readme_and_the_main_page_list_every_page():
    readme = (REPOSITORY / "README.md").read_text()
    assert set(re.findall(r"\(man/(\S+)\.scd\)", readme)) == PAGES.keys()
    listed = re.findall(r"\*(\S+)\*\((\d)\)", section(MAIN, "SEE ALSO"))
    assert {".".join(found) for found in listed} == PAGES.keys() - {"mcpvisor.1"}
