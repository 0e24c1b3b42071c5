"""What the default watch makes of ordinary edits in real projects: `./dev projects`."""

import time

import pytest

kinds = pytest.mark.kinds
LATE = 0.3  # six debounces, for a restart that doesn't hold the next call


class Stale(AssertionError):
    pass


class Restarted(AssertionError):
    pass


@pytest.fixture
def options(by_hand):
    return ["--no-watch"] if by_hand else []


@pytest.fixture
def reloads(workshop, kind, options, by_hand):
    """Checks that the very next call after a change has the new mark."""

    def check():
        with workshop.serve(*options) as session:
            old = session.marks()[kind]
            new = workshop.upgrade() if kind == "installed" else workshop.edit(kind)
            seen = session.marks()[kind]
        assert old != new
        if by_hand:
            assert seen == old, "the server has the new mark without a restart"
            with workshop.serve(*options) as session:
                seen = session.marks()[kind]
        if seen != new:
            raise Stale(f"the answer has {kind}-{seen}, not {kind}-{new}")

    return check


def stays(session, pid):
    """Checks that the first process answers the next call, and those that follow it."""
    pids = {pid, session.marks()["pid"]}
    deadline = time.monotonic() + LATE
    while time.monotonic() < deadline:
        session.client.pump(LATE / 3)
        pids.add(session.marks()["pid"])
    session.client.until(session.starts, "the server's first words")
    if len(pids) > 1 or session.starts() > 1:
        raise Restarted(f"the server has started {session.starts()} times")


@kinds("entry")
def test_entry(reloads):
    reloads()


@kinds("module")
def test_module(reloads):
    reloads()


@kinds("json", "prompt")
def test_file(reloads):
    reloads()


def has_dependency(row, kind):
    return row.upgrade if kind == "installed" else row.holders(kind)


@kinds("linked", "installed", has=has_dependency)
def test_dependency(reloads):
    """One whose sources are edited where they lie, and one that the package manager replaces."""
    reloads()


@kinds("env")
def test_env(reloads):
    reloads()


@kinds("test")
def test_tests(workshop, kind, options):
    with workshop.serve(*options) as session:
        pid = session.marks()["pid"]
        workshop.edit(kind)
        stays(session, pid)


STORES = {"json": ["memory.json", "state.json"], "data": ["notes.md"]}


@kinds(*STORES, has=lambda row, kind: True)
def test_store(workshop, kind, options):
    """JSON beside the entry and in the project's top, or notes and SQLite in a data folder."""
    try:
        for _ in "the stores are new", "they are there at the launch":
            with workshop.serve(*options, KEEP=kind) as session:
                pid = session.marks()["pid"]
                sizes = {path: path.stat().st_size for path in find(workshop, STORES[kind])}
                stays(session, pid)
            assert {path.name for path in sizes} == set(STORES[kind])
            assert all(path.stat().st_size > size for path, size in sizes.items())
    finally:
        for path in find(workshop, [*STORES[kind], "store.db"]):
            path.unlink()


def find(workshop, names):
    paths = (path for name in names for path in workshop.top.rglob(name))
    return [path for path in paths if not {".venv", "node_modules"} & set(path.parts)]
