"""Gives each column's test its cells, sets each project up once, and prints the table."""

import tempfile
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import pytest

from rows import ROWS
from shelf import stock
from workshop import Workshop

COLUMNS = {
    "test_entry": "Entry",
    "test_module": "Module",
    "test_file": "Imported file",
    "test_dependency": "Dependency",
    "test_env": ".env",
    "test_tests": "Test",
    "test_store": "Own store",
}
VERDICTS = {"Stale": "STALE", "Restarted": "RESTARTS"}


def pytest_addoption(parser):
    parser.addoption(
        "--by-hand",
        action="store_true",
        help="watch nothing, and start each server again after an edit: this tests the tests",
    )


def pytest_generate_tests(metafunc):
    """A test's `kinds` are the marks that it changes; a row without one has no such cell."""
    (marker,) = metafunc.definition.iter_markers("kinds")
    cells = [
        pytest.param(row, kind, id=f"{row.name}-{kind}", marks=pytest.mark.xdist_group(row.name))
        for row in ROWS
        for kind in marker.args
        if marker.kwargs.get("has", lambda row, kind: row.holders(kind))(row, kind)
    ]
    metafunc.parametrize(("row", "kind"), cells)


def pytest_collection_modifyitems(items):
    for item in items:
        row, kind = map(item.callspec.params.get, ("row", "kind"))
        item.user_properties.append(("cell", (row.title, COLUMNS[item.originalname], kind)))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(call):
    report = (yield).get_result()
    report.verdict = VERDICTS.get(call.excinfo.typename, "ERROR") if call.excinfo else ""


@pytest.fixture(scope="session")
def workshops():
    with ExitStack() as stack:

        def scratch():
            # Whatever TMPDIR is, a socket's path must be short.
            folder = tempfile.TemporaryDirectory(prefix="mv-", dir="/tmp")
            return Path(stack.enter_context(folder))

        shelf, made = scratch(), {}
        stock(shelf)

        def of(row):
            if row.name not in made:
                made[row.name] = None
                made[row.name] = Workshop(row, scratch(), shelf)
            assert made[row.name], "the project could not be set up; see its first test"
            return made[row.name]

        yield of


@pytest.fixture
def workshop(workshops, row):
    return workshops(row)


@pytest.fixture
def by_hand(request):
    return request.config.getoption("--by-hand")


def pytest_terminal_summary(terminalreporter):
    cells = defaultdict(dict)
    for outcome in "passed", "failed", "error":
        for report in terminalreporter.stats.get(outcome, []):
            if cell := dict(getattr(report, "user_properties", [])).get("cell"):
                title, column, kind = cell
                cells[title, column][kind] = getattr(report, "verdict", "ERROR")

    def show(title, column):
        kinds = cells.get((title, column))
        if not kinds:
            return "-"
        if len(verdicts := set(kinds.values())) > 1:
            return ", ".join(f"{verdict} ({kind})" for kind, verdict in kinds.items() if verdict)
        return verdicts.pop() or ("stays" if column in ("Test", "Own store") else "reloads")

    titles = [row.title for row in ROWS if any(title == row.title for title, _ in cells)]
    rows = [[title, *(show(title, column) for column in COLUMNS.values())] for title in titles]
    if rows:
        rows.insert(0, ["Project", *COLUMNS.values()])
        lines = ["| " + " | ".join(row) + " |" for row in rows]
        lines.insert(1, "|---" * len(rows[0]) + "|")
        terminalreporter.write("\n" + "\n".join(lines) + "\n\n")
