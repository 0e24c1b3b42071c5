"""Servers in real containers: `./dev containers [podman|rootless|docker] [PYTEST ARGUMENT]...`

The tests run as root, in a machine of their own (see `machine`), whose end is the engines' too.
"""

import os
import shlex
import subprocess

import pytest

pytest.register_assert_rewrite("client", "engines", "project")

from engines import ENGINES, IMAGE  # noqa: E402
from project import Project  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--engine", choices=ENGINES)


def pytest_configure(config):
    if "MCPVISOR_TEST_MACHINE" not in os.environ:
        raise pytest.UsageError("the engines need a machine of their own; use ./dev containers")


class UsersProject(Project):
    """All that it starts is the engine's user's, and finds that engine."""

    def __init__(self, engine):
        super().__init__()
        self.user = {"user": engine.uid, "group": engine.uid}
        self.env.update(engine.env)
        subprocess.run(["chown", "-R", f"{engine.uid}:{engine.uid}", self.root], check=True)

    def launch(self, *argv, **options):
        return super().launch(*argv, **self.user, **options)

    def cli(self, *words, **options):
        return super().cli(*words, **self.user, **options)

    def wrap(self, form, command):
        line = shlex.join(command)
        if "script" in form:
            text = f"exec {line}" if "exec" in form else f'{line}\nexit "$?"'
            return [str(self.write("start", f"#!/bin/sh\n{text}\n", 0o755))]
        return {"plain": command, "env": ["env", "A=b", *command], "sh": ["sh", "-c", line]}[form]


@pytest.fixture(scope="session")
def engine(request):
    return ENGINES[request.config.getoption("engine")]()


@pytest.fixture(scope="session")
def stranger(engine):
    """A container of the same image, with its stdin open, that no test may disturb."""
    return engine.ask("run", "-di", "--stop-timeout", "1", IMAGE, "/server", "polite")[:12]


@pytest.fixture
def project(engine, stranger):
    scratch = UsersProject(engine)
    yield scratch
    try:
        scratch.close()
    finally:
        if left := engine.all() - {stranger}:
            engine.attempt("rm", "--force", *left)
    assert not left and engine.running() == {stranger}
