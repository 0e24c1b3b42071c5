"""The desk's servers as users have them: in ~/.npm/_npx, from a registry."""

import atexit
import functools
import json
import re
import shutil
import tarfile
import tempfile
from pathlib import Path

from fixtures.registries import NpmRegistry
from harness.servers import PINNED, SERVERS, VARIABLES

PORT = 4873  # npx installs again if a tarball's address has changed


def install(lab):
    """Gives the lab's home the servers, and returns the registry that they came from."""
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    assert not routes, "these servers must run offline; use ./dev bench"
    registry = lab.enter_context(NpmRegistry(port=PORT))
    for tarball in _tarballs():
        registry.publish_tarball(tarball)
    lab.env |= registry.variables | VARIABLES

    cache, kept = lab.home / ".npm", _shelf() / "npm"
    if kept.exists():
        kept.rename(cache)
    else:
        commands = [["npx", "-y", "--package", each.spec, "true"] for each in SERVERS.values()]
        for process in [lab.start(command) for command in commands]:
            assert process.wait(300) == 0, f"{process.args} has failed"
    lab.callback(cache.rename, kept)
    return registry


def own_commands(lab):
    """Node on each server's program, where npx has put it."""
    folder = lab.home / ".npm/_npx"
    return [
        ["node", min(folder.glob(f"*/node_modules/.bin/{each.program}")), *each.arguments]
        for each in SERVERS.values()
    ]


@functools.cache
def _shelf():
    """For what lasts from one lab to the next. It is beside them, so a move is a rename."""
    folder = tempfile.mkdtemp(prefix="mv-", dir="/tmp")
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


@functools.cache
def _tarballs():
    """Every release in the lockfile, with a package's newest last."""
    entries = json.loads((PINNED / "package-lock.json").read_text())["packages"]
    folders = {
        (path.rpartition("node_modules/")[2], entry["version"]): PINNED / path
        for path, entry in entries.items()
        if path
    }
    releases = sorted(folders, key=lambda release: list(map(int, re.findall(r"\d+", release[1]))))
    return [_pack(folders[each], _shelf() / f"{index}.tgz") for index, each in enumerate(releases)]


def _pack(folder, tarball):
    with tarfile.open(tarball, "w:gz", compresslevel=1) as archive:
        # The manifest goes first, where the registry finds it at once.
        for path in sorted(folder.iterdir(), key=lambda path: path.name != "package.json"):
            if path.name != "node_modules":
                archive.add(path, f"package/{path.name}")
    return tarball
