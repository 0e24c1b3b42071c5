"""An earlier release adopts, this one takes over and uninstalls, and the home is as it was."""

import shutil

import pytest

from installed import shell_out
from project import MCPVISOR, PYTHON, REPOSITORY
from user import snapshot

VERSION = shell_out(MCPVISOR, "--version").split()[1]
OLD = "0.1.0"
PACKAGES = "mcpvisor", "@mcpvisor/linux-x64", "@mcpvisor/linux-arm64"


def packed(commit, pattern):
    files = sorted((REPOSITORY / "build/releases" / commit).glob(pattern))
    assert files, "./dev upgrade builds the earlier releases"
    return files


def adopt_projects(user, *flags):
    """Each from its own folder, to which the user never goes back."""
    for file in user.notes, user.tracked:
        user.run("mcpvisor", "adopt", *flags, "--yes", file.name, cwd=file.parent)
    assert user.entry("team")[:2] == ["mcpvisor", "run"]


def adopt_from_npm(user):
    user.run("mcpvisor", "adopt", "--all", "--lazy", "--yes")
    user.run("mcpvisor", "adopt", "--share", "memory", "--yes", user.own["memory"])
    adopt_projects(user, "--lazy")
    for name in *user.own, "notes":
        assert user.entry(name)[0] == str(user.copy) and "--lazy" in user.entry(name)
    assert user.entry("memory")[1] == "connect"


def uninstall(user, before):
    user.run("mcpvisor", "uninstall", "--yes")
    user.expect_home(before)
    user.run("npm", "uninstall", "--global", *PACKAGES)
    assert not list(user.prefix.glob("**/bin/mcpvisor"))
    assert {user.entry(name)[0] for name in user.files} == {PYTHON}
    user.use()


@pytest.mark.parametrize("has_other_data", [False, True], ids=["new home", "used home"])
def test_from_the_previous_npm_packages(user, tarballs, has_other_data):
    if has_other_data:
        for folder in ".local/share", ".local/state", ".cache":
            user.write(f"{folder}/other/data", "another program's")
        user.write(".config/mcpvisor/servers.json", '{"mcpServers": {}}')
    before = snapshot(user.home)
    user.install(packed("5cb5c59", "*.tgz"))
    adopt_from_npm(user)
    user.use()
    window = user.open("memory")
    shared = window.pid()
    assert user.supervisors() == {("daemon", OLD)}

    user.install(tarballs)
    assert user.run(user.copy, "--version").split() == ["mcpvisor", OLD]
    user.run("mcpvisor", "status")
    assert user.run(user.copy, "--version").split() == ["mcpvisor", VERSION]
    assert window.pid() == shared
    fresh = user.open("search")
    assert user.supervisors() == {("daemon", OLD), ("run", VERSION)}
    assert fresh.finish() == 0
    user.use()
    assert window.finish() == 0

    assert ("daemon", OLD) in user.supervisors()
    uninstall(user, before)


def test_from_the_first_tarball(user, tarballs):
    """That release had no npm package, no copy, and neither --all nor --lazy."""
    before = snapshot(user.home)
    [tarball] = packed("ec87b20", "*.tar.gz")
    user.run("tar", "-xf", tarball, "--strip-components=1", "-C", user.prefix)
    for name, file in user.own.items():
        user.run("mcpvisor", "adopt", *(["--share", name] * (name == "memory")), "--yes", file)
        assert user.entry(name)[0] == str(user.prefix / "bin/mcpvisor")
    adopt_projects(user)
    user.use()
    assert user.supervisors() == {("daemon", OLD)}

    # npm overwrites nothing that it didn't make.
    shutil.rmtree(user.prefix / "share")
    (user.prefix / "bin/mcpvisor").unlink()
    user.install(tarballs)
    user.use()
    assert ("daemon", OLD) in user.supervisors()
    uninstall(user, before)


def next_release(tarballs, folder):
    """The same packages with another binary. Returns them, and that binary's bytes."""
    for tarball in tarballs:
        unpacked = folder / tarball.stem
        unpacked.mkdir()
        shell_out("tar", "-xf", tarball, "-C", unpacked)
        for binary in unpacked.glob("package/bin/mcpvisor"):
            content = binary.read_bytes() + b"the next release"
            binary.write_bytes(content)
        shell_out("tar", "-czf", folder / tarball.name, "-C", unpacked, "package")
    return sorted(folder.glob("*.tgz")), content


def test_from_this_release_an_update_arrives_with_no_command(user, tarballs, tmp_path):
    before = snapshot(user.home)
    user.install(tarballs)
    adopt_from_npm(user)
    user.use()
    user.use()  # now from sleep
    assert user.supervisors() == {("daemon", VERSION)}

    packages, binary = next_release(tarballs, tmp_path)
    user.install(packages)
    window = user.open("search")
    assert user.copy.read_bytes() == binary
    assert user.copy.samefile(f"/proc/{window.process.pid}/exe")
    assert window.finish() == 0
    user.use()
    uninstall(user, before)
