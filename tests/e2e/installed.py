"""What every way of installing mcpvisor must give."""

import json
import subprocess

from project import REPOSITORY, SERVER

DATA = ("bash-completion/completions/mcpvisor", "fish/vendor_completions.d/mcpvisor.fish")


def shell_out(*argv, **options):
    done = subprocess.run(list(map(str, argv)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def meson_install(build, destination):
    """Returns the prefix."""
    shell_out("meson", "install", "-C", build, "--no-rebuild", "--destdir", destination)
    [binary] = destination.glob("**/bin/mcpvisor")
    return binary.parents[1]


def expect_files(prefix):
    """Returns the program that the systemd unit starts."""
    share = prefix / "share"
    pages = {page.name.removesuffix(".gz") for page in share.glob("man/man?/*")}
    assert pages == {source.stem for source in (REPOSITORY / "man").glob("*.scd")}
    assert all((share / name).is_file() for name in DATA) and list(share.glob("zsh/*/_mcpvisor"))
    assert json.loads((share / "mcpvisor/servers.schema.json").read_text())["properties"]
    [unit] = prefix.glob("*/systemd/user/mcpvisor.service")
    keys = dict(line.split("=", 1) for line in unit.read_text().splitlines() if "=" in line)
    assert (keys["Type"], keys["KillMode"]) == ("notify", "mixed")
    assert keys["ExecStart"].endswith(" serve")
    return keys["ExecStart"].removesuffix(" serve").strip('"')


def expect_main_job(project, *mcpvisor, server=SERVER, children=({"session": True},)):
    """Alone and through the daemon: a call, an edit, a reload, and nothing left."""
    for verb in ("run", "connect"):
        project.server(version="before", children=children)
        client = project.launch(*mcpvisor, verb, "--watch", "app.py", "--", *server)
        client.greet()
        assert client.version() == "before"
        project.server(version="after")
        assert client.version() == "after"
        assert client.finish() == 0
        assert "warning" not in client.stderr
    assert project.launch(*mcpvisor, "shutdown").wait() == 0
    project.expect_nothing_left()


def is_static(binary):
    return "INTERP" not in shell_out("readelf", "--program-headers", binary)
