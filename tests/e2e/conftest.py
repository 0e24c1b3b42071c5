"""End-to-end tests of the real binary.

    MCPVISOR=$PWD/build/mcpvisor python3 -m pytest -n 4 tests/e2e

A test waits for a condition, never for a time. It fails if any process outlives it.
"""

import os
import signal

import pytest

pytest.register_assert_rewrite("client", "daemon", "installed", "launchers", "project", "sleeping")

from client import LEGACY, MODERN  # noqa: E402
from daemon import Daemon  # noqa: E402
from launchers import Npx, Uvx  # noqa: E402
from project import MCPVISOR, Project  # noqa: E402
from sleeping import Desk  # noqa: E402


def pytest_configure(config):
    if not os.access(MCPVISOR, os.X_OK):
        raise pytest.UsageError(f"there is no binary at {MCPVISOR}; build it, or set MCPVISOR")
    # A shell ignores these in a background job, and all that the tests start would inherit that.
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture
def project():
    scratch = Project()
    yield scratch
    scratch.close()


@pytest.fixture
def cli(project):
    return project.cli


@pytest.fixture(params=[LEGACY, MODERN], ids=["legacy", "modern"])
def era(request):
    return request.param


@pytest.fixture
def daemon(project):
    helper = Daemon(project)
    yield helper
    helper.close()


@pytest.fixture
def desk(project, daemon):
    return Desk(project, daemon)


@pytest.fixture
def npx(project):
    with Npx(project) as launcher:
        yield launcher


@pytest.fixture
def uvx(project):
    with Uvx(project) as launcher:
        yield launcher
