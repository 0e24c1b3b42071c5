"""The fixture server as a package, behind the real npx or uvx and a registry on loopback."""

import json
import os
import re
import runpy
import shutil

import pytest

from project import PYTHON, REPOSITORY
from surroundings import TOOL

registries = runpy.run_path(str(REPOSITORY / "tests/fixtures/registries.py"))
DUE = "--recheck", "1ms"
BROKEN = {"exit_at_start": 3}


class Launcher:
    """`with` serves the package "notes", at 1.0.0."""

    def __init__(self, project, registry):
        self.project, self.registry = project, registry
        self.store = project.home / ".cache/mcpvisor/releases"
        project.env.update(registry.variables)
        self.publish("1.0.0")

    def __enter__(self):
        self.registry.__enter__()
        return self

    def __exit__(self, *error):
        self.registry.__exit__(*error)

    def source(self, version, **habits):
        return self.project.source(prelude=TOOL, version=version, **habits)

    def run(self, *flags, spec="notes@latest", **options):
        return self.project.run("--name", "notes", *flags, command=self.command(spec), **options)

    def visit(self, *flags, **options):
        """Returns the version that answered, and keeps its `stderr`."""
        run = self.run(*flags, **options)
        run.tools()
        version = run.version()
        assert run.finish() == 0
        self.stderr = run.stderr
        return version

    def upgrade(self, **options):
        """Waits for the registry, however busy the machine is. Returns the running program."""
        run = self.run(**options)
        self.restart()
        return run

    def set_back(self, field):
        """Makes a time in the record long past."""
        (file,) = self.store.glob("*.json")
        file.write_text(re.sub(rf'"{field}":[1-9]\d*', f'"{field}":1', file.read_text()))

    def fetch_behind_a_session(self, **options):
        """The newest release is installed, and yet to be tried."""
        self.set_back("checkedMs")
        self.registry.silent = True
        run = self.run(**options)
        self.registry.silent = False
        run.expect_stderr("will try ")
        assert run.finish() == 0

    def run_when_due(self):
        self.fetch_behind_a_session()
        return self.run()

    def restart(self):
        done = self.project.cli("restart", "notes")
        assert done.returncode == 0, done.stderr

    def release(self):
        done = self.project.cli("status", "--json", "notes")
        return json.loads(done.stdout)["servers"][0]["release"]

    def is_resident(self):
        names = [
            process.command.split()[0].rpartition("/")[2]
            for process in self.project.processes()
            if process.command
        ]
        return bool({"npm", "uv", "uvx"} & set(names))


class Npx(Launcher):
    def __init__(self, project):
        if not shutil.which("npx", path=project.env["PATH"]):
            pytest.skip("npm is not installed")
        self.cache = project.home / ".npm"
        super().__init__(project, registries["NpmRegistry"]())

    def command(self, spec="notes@latest"):
        return ["npx", "-y", spec]

    def publish(self, version, name="notes", bin="server.py", **habits):
        self.registry.publish(name, version, {"server.py": self.source(version, **habits)}, bin=bin)

    def folders(self):
        return sorted(self.cache.glob("_npx/*"))

    def runs(self):
        """npm writes a log each time."""
        return set(self.cache.glob("_logs/*"))


class Uvx(Launcher):
    def __init__(self, project):
        if "MCPVISOR_TEST_UV" not in os.environ:
            pytest.skip("MCPVISOR_TEST_UV names no folder with uv")
        project.env["PATH"] = f"{os.environ['MCPVISOR_TEST_UV']}:{project.env['PATH']}"
        project.env.update(UV_PYTHON=PYTHON, UV_HTTP_RETRIES="0")
        self.cache = project.home / ".cache/uv"
        super().__init__(project, registries["PythonIndex"]())

    def command(self, spec="notes@latest"):
        return ["uvx", spec]

    def publish(self, version, requires=(), **habits):
        main = "import runpy\ndef main():\n    runpy.run_module('notes_app', run_name='__main__')\n"
        main = "".join(f"import {name}\n" for name in requires) + main
        files = {"notes.py": main, "notes_app.py": self.source(version, **habits)}
        self.registry.publish("notes", version, files, {"notes": "notes:main"}, requires)
