"""`meson install`, the .deb and the tarball, each tried outside the checkout."""

import hashlib
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from installed import expect_files, expect_main_job, is_static, meson_install, shell_out
from limits import beyond_portable
from project import MCPVISOR, PYTHON, REPOSITORY

pytestmark = beyond_portable("is built here for the tests alone, and is not installed")

BUILD = Path(MCPVISOR).parent

# Mounts that end with the namespace. The server's Python lives where mcpvisor wouldn't look.
ENTER_JAIL = """
jail=$1 scratch=$2
shift 2
for folder in /proc /dev "$scratch"; do
    mkdir -p "$jail$folder" && mount --rbind "$folder" "$jail$folder" || exit
done
mkdir -p "$jail/host/usr" && mount --rbind /usr "$jail/host/usr" &&
    exec unshare --root "$jail" --wd "$PWD" "$@"
"""
IN_NAMESPACE = ("unshare", "--map-root-user", "--mount")


def package(folder):
    return shell_out(REPOSITORY / "src/packaging/package", BUILD, folder)


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    """The .deb and the tarball."""
    if not (shutil.which("dpkg-deb") and is_static(MCPVISOR)):
        pytest.skip("packages are made of a static binary, on Debian")
    return [Path(line) for line in package(tmp_path_factory.mktemp("packages")).splitlines()]


@pytest.fixture
def unpacked(packages, tmp_path):
    shell_out("tar", "--extract", "--file", packages[1], "--directory", tmp_path)
    [top] = tmp_path.iterdir()
    assert packages[1].name == f"{top.name}.tar.gz"
    return top


def expect_release(prefix):
    binary = prefix / "bin/mcpvisor"
    assert is_static(binary) and ".symtab" not in shell_out("readelf", "--sections", binary)
    licences = " ".join(os.listdir(prefix / "share/doc/mcpvisor/licences"))
    for name in "glibc LGPL gcc boost libuv libedit fmt nlohmann toml xxhash".split():
        assert name in licences


def test_meson_install(project, tmp_path):
    prefix = meson_install(BUILD, tmp_path)
    assert expect_files(prefix) == f"/{prefix.relative_to(tmp_path)}/bin/mcpvisor"
    expect_main_job(project, prefix / "bin/mcpvisor")


def test_the_installed_pages_pass_mandoc(tmp_path):
    pages = list(meson_install(BUILD, tmp_path).glob("share/man/*/*"))
    assert pages and shell_out("mandoc", "-Tlint", *pages) == ""


def test_systemd_accepts_the_unit(project, tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("this machine has no systemd")
    [unit] = meson_install(BUILD, tmp_path).glob("*/systemd/user/mcpvisor.service")
    unit.write_text(unit.read_text().replace('ExecStart="', f'ExecStart="{tmp_path}'))
    env = project.environment({"XDG_RUNTIME_DIR": project.runtime})
    verify = ["systemd-analyze", "--user", "--man=no", "verify", unit]
    done = subprocess.run(verify, env=env, capture_output=True, text=True)
    assert done.returncode == 0 and unit.name not in done.stderr, done.stderr


def test_the_deb(project, packages, tmp_path):
    fields = shell_out("dpkg-deb", "--show", "--showformat=${Version}_${Architecture}", packages[0])
    assert packages[0].name == f"mcpvisor_{fields}.deb"
    shell_out("dpkg-deb", "--extract", packages[0], tmp_path)
    assert expect_files(tmp_path / "usr") == "/usr/bin/mcpvisor"
    expect_release(tmp_path / "usr")
    expect_main_job(project, tmp_path / "usr/bin/mcpvisor")


def test_the_tarball(project, unpacked):
    assert expect_files(unpacked) == "mcpvisor"
    expect_release(unpacked)
    expect_main_job(project, unpacked / "bin/mcpvisor")


def test_the_tarball_needs_no_library_or_file_of_the_system(project, unpacked):
    if subprocess.run([*IN_NAMESPACE, "mount", "--rbind", "/proc", unpacked]).returncode != 0:
        pytest.skip("this user may not make namespaces")
    loader = Path(re.search(r"/\S*/ld-linux\S*", Path("/proc/self/maps").read_text())[0])
    python = os.path.realpath(PYTHON)
    if not (loader.is_relative_to("/usr") and python.startswith("/usr/")):
        pytest.skip("Python isn't wholly under /usr")
    server = (f"/host{loader}", "--library-path", f"/host{loader.parent}", f"/host{python}")
    jailed = (*IN_NAMESPACE, "sh", "-c", ENTER_JAIL, "sh", unpacked, project.root, "/bin/mcpvisor")
    project.env["PYTHONHOME"] = f"/host{Path(python).parents[1]}"
    expect_main_job(project, *jailed, server=(*server, "app.py"), children=())

    config = json.dumps({"mcpServers": {"é😀": {"command": "true"}}}, ensure_ascii=False)
    (project / "wide.json").write_text(config, encoding="utf-16")
    report = shell_out(*jailed, "check", "-c", "wide.json", cwd=project.folder, env=project.env)
    assert report.startswith("é😀\n")


def test_packing_again_gives_the_same_bytes(packages, tmp_path):
    package(tmp_path)
    sums = [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}" for path in packages]
    assert (tmp_path / "SHA256SUMS").read_text().splitlines() == sums
