"""The last commit installs from a clone. It costs a full build: `./dev test clone` runs it."""

import shutil

from installed import expect_files, expect_main_job, meson_install, shell_out
from project import REPOSITORY


def test_a_clone_builds_and_installs(project, tmp_path):
    clone = tmp_path / "clone"
    shell_out("git", "clone", "--depth", "1", REPOSITORY.as_uri(), clone)
    shell_out("./dev", "build", cwd=clone)
    prefix = meson_install(clone / "build", tmp_path / "installed")
    shutil.rmtree(clone)
    expect_files(prefix)
    expect_main_job(project, prefix / "bin/mcpvisor")
