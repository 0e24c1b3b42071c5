"""Somebody's home folder, with several clients' configs, and what they do at a prompt."""

import json
import os
import shutil
import stat
import subprocess
import tomllib

from installed import shell_out
from project import PYTHON
from waiting import PATIENCE

CURSOR = """{"mcpServers": {
\t"memory": {"command": $python, "args": [$server], "env": {"API_TOKEN": "s3cret-of-the-user"}},
\t"remote": {"url": "https://mcp.invalid/"}
}}"""
VS_CODE = """// Servers of mine.\r
{\r
  "servers": {\r
    /* the first */ "search": {\r
      "type": "stdio",\r
      "command": $python, // not the one on PATH\r
      "args": [$server,],\r
    },\r
  },\r
}\r
"""
CODEX = """model = "any"  # for now

[mcp_servers.docs]
command = $python
args = [
    $server,  # the only one
]
"""
PROJECT = """{"mcpServers": {"$name": {"command": $python, "args": [$server]}}}\n"""


def snapshot(folder):
    """The kind, mode and content of a folder and of everything beneath it."""
    found = {}
    for path in [folder, *folder.rglob("*")]:
        mode = path.lstat().st_mode
        content = os.readlink(path) if stat.S_ISLNK(mode) else None
        content = path.read_bytes() if stat.S_ISREG(mode) else content
        found[str(path.relative_to(folder))] = (stat.filemode(mode), content)
    return found


class User:
    def __init__(self, project):
        self.project = project
        self.home = project.home
        self.copy = self.home / ".local/share/mcpvisor/bin/mcpvisor"
        # These three are outside the home folder, as they aren't mcpvisor's to clear.
        self.prefix = project.root / "npm prefix"
        self.npm_cache = project.root / "npm-cache"
        self.elsewhere = project.folder
        folders = [
            f for f in project.env["PATH"].split(":") if not shutil.which("mcpvisor", path=f)
        ]
        project.env.update(
            PATH=":".join([str(self.prefix / "bin"), *folders]),
            npm_config_cache=str(self.npm_cache),
            npm_config_prefix=str(self.prefix),
            npm_config_offline="true",
            npm_config_update_notifier="false",
        )
        (self.prefix / "lib").mkdir(parents=True)

        self.own = {
            "memory": self.write(".cursor/mcp.json", CURSOR, 0o600),
            "search": self.write(".config/Code/User/mcp.json", VS_CODE),
            "docs": self.write("dotfiles/codex.toml", CODEX, 0o640),
        }
        (self.home / ".codex").mkdir()
        (self.home / ".codex/config.toml").symlink_to("../dotfiles/codex.toml")
        self.notes = self.write("code/my notes/.mcp.json", PROJECT.replace("$name", "notes"))
        self.tracked = self.write("code/team/.mcp.json", PROJECT.replace("$name", "team"), 0o664)
        self.run("git", "init", "--quiet", "--template=", cwd=self.tracked.parent)
        self.run("git", "add", ".mcp.json", cwd=self.tracked.parent)
        self.files = {**self.own, "notes": self.notes, "team": self.tracked}

    def write(self, name, text, mode=0o644):
        text = text.replace("$python", json.dumps(PYTHON))
        text = text.replace("$server", json.dumps(str(self.project / "app.py")))
        return self.project.write(self.home / name, text, mode)

    def attempt(self, *argv, cwd=None):
        return subprocess.run(
            list(map(str, argv)),
            cwd=cwd or self.elsewhere,
            env=self.project.environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=PATIENCE,
            start_new_session=True,
        )

    def run(self, *argv, cwd=None):
        """Returns all that a command printed, which pytest also shows after a failure."""
        done = self.attempt(*argv, cwd=cwd)
        print("$", *argv, f"\n{done.stdout}")
        assert done.returncode == 0, done.stdout
        return done.stdout

    def install(self, tarballs):
        self.run("npm", "install", "--global", "--offline", "--prefix", self.prefix, *tarballs)

    def entry(self, name):
        """The command line that a client would launch."""
        text = self.files[name].read_text()
        if self.files[name].suffix == ".toml":
            entry = tomllib.loads(text)["mcp_servers"][name]
        else:
            # JSON with comments is JavaScript.
            script = f"console.log(JSON.stringify(\n{text}\n))"
            [servers] = json.loads(self.attempt("node", "--eval", script).stdout).values()
            entry = servers[name]
        return [entry["command"], *entry["args"]]

    def open(self, name):
        """A client's session, which has listed the tools."""
        cwd = self.home if name in self.own else self.files[name].parent
        client = self.project.launch(*self.entry(name), cwd=cwd)
        client.greet()
        assert "whoami" in client.tools()
        return client

    def use(self, *names):
        """A whole session with each of these servers, or with all."""
        for name in names or self.files:
            client = self.open(name)
            assert client.version() == "1"
            assert client.finish() == 0

    def supervisors(self):
        """The kind and version of each, by the installed command."""
        status = json.loads(shell_out("mcpvisor", "status", "--json", env=self.project.env))
        return {(one["kind"], one["version"]) for one in status["supervisors"]}

    def expect_home(self, before):
        """Once no process is left that could still write there."""
        self.project.expect_nothing_left()
        after = snapshot(self.home)
        assert not (odd := sorted(after.keys() ^ before.keys())), f"new or gone: {odd}"
        assert after == before
