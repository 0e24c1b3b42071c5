"""The tarballs and wheels that the projects install, in place of a registry."""

import io
import json
import subprocess
import tarfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
MODULES = HERE / "node_modules"
TOOLS = HERE.parents[1] / "build/projects/tools"
# The build back ends with what they need, and fastmcp for its script.
REPACKED = "setuptools hatchling editables packaging pathspec pluggy tomlkit trove_classifiers"
REPACKED += " fastmcp"


def pack_dep(shelf, version):
    mark = f'"installed-{version}"'
    release = {"name": "dep", "version": f"{version}.0.0"}
    with tarfile.open(shelf / f"dep-{version}.0.0.tgz", "w:gz") as tarball:
        for name, text in {
            "package.json": json.dumps(release | {"type": "module", "main": "index.js"}),
            "index.js": f"export const dependency = {mark};\n",
        }.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(text)
            tarball.addfile(member, io.BytesIO(text.encode()))
    info = f"dep-{version}.0.0.dist-info"
    files = {
        "dep/__init__.py": f"DEPENDENCY = {mark}\n",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: dep\nVersion: {version}.0.0\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    write_wheel(shelf, info, files)


def write_wheel(shelf, info, files):
    name = info.removesuffix(".dist-info") + "-py3-none-any.whl"
    record = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    with zipfile.ZipFile(shelf / name, "w") as wheel:
        for path, content in (files | {f"{info}/RECORD": record}).items():
            wheel.writestr(path, content)


def repack_wheel(shelf, name):
    """From the copy that conda-forge installed."""
    site = next(TOOLS.glob("lib/python3.??/site-packages"))
    (info,) = site.glob(f"{name}-*-info")
    paths = [*(site / name).rglob("*"), *(site / f"_{name}").rglob("*")]
    if name == "setuptools":
        paths += [*site.glob("_distutils_hack/*"), site / "distutils-precedence.pth"]
    files = {
        str(path.relative_to(site)): path.read_bytes()
        for path in paths
        if path.is_file() and path.suffix != ".pyc"
    }
    folder = "-".join(info.stem.split("-")[:2]) + ".dist-info"
    files[f"{folder}/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    for source, kept in ("PKG-INFO", "METADATA"), ("METADATA",) * 2, ("entry_points.txt",) * 2:
        if (info / source).exists():
            files[f"{folder}/{kept}"] = (info / source).read_bytes()
    write_wheel(shelf, folder, files)


def repack_tsx(shelf):
    """So that it lies in the project's own node_modules, with what it needs."""
    (shelf / "tsx").mkdir()
    for folder in MODULES / "tsx", MODULES / "esbuild", *MODULES.glob("@esbuild/*"):
        command = ["tar", "--create", "--use-compress-program=gzip -1", "--directory", folder]
        renaming = "--transform=s,^\\.,package,"
        archive = shelf / f"tsx/{folder.name}.tgz"
        subprocess.run([*command, renaming, "--file", archive, "."], check=True)


def stock(shelf):
    for version in 1, 2:
        pack_dep(shelf, version)
    for name in REPACKED.split():
        repack_wheel(shelf, name)
    repack_tsx(shelf)
