"""From install to uninstall, with the real packages of this release and of earlier ones."""

import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("client", "installed", "project", "user")

from installed import shell_out  # noqa: E402
from project import MCPVISOR, REPOSITORY, Project  # noqa: E402
from user import User  # noqa: E402


@pytest.fixture(scope="session")
def tarballs(tmp_path_factory):
    """The npm packages of this tree, with the binary under test."""
    out = tmp_path_factory.mktemp("dist")
    env = {**os.environ, "npm_config_cache": str(out / "cache")}
    shell_out(REPOSITORY / "src/npm/pack", Path(MCPVISOR).parent, out, env=env)
    return sorted(out.glob("*.tgz"))


@pytest.fixture
def user():
    project = Project()
    yield User(project)
    project.cli("shutdown")  # or after a failure, the daemon would linger
    project.close()
