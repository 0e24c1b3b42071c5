"""`mcpvisor adopt`: the edit, the asking, the write, and the way back."""

import fcntl
import json
import os
import pty
import shutil
import stat
import subprocess
import uuid
from pathlib import Path

import pytest

from project import MCPVISOR, PYTHON

ORIGINAL = """// Ours.
{
  "mcpServers": {
    "forecast": {
      "command": "%s", // the system's
      "args": ["app.py"],
      "env": { "API_KEY": "hunter2hunter2" },
    },
    "bare": { "command": "./app.py" },
    "hosted": { "url": "https://a.invalid/mcp" },
  },
}
""" % (
    PYTHON,
)


@pytest.fixture
def on_path(project):
    project.env["PATH"] = f"{Path(MCPVISOR).parent}:{project.env['PATH']}"


@pytest.fixture
def config(project, on_path):
    return project.write(".cursor/mcp.json", ORIGINAL)


@pytest.fixture
def adopt(project):
    def run(file, *flags, **options):
        done = project.cli("adopt", "--yes", *flags, file, **options)
        assert done.returncode == 0, done.stderr
        return done

    return run


def backups(project):
    return sorted((project.home / ".local/state/mcpvisor/backups").rglob("*.bak"))


def install(project, folder):
    """Another mcpvisor, as an installer would leave it."""
    (project.root / folder).mkdir()
    return shutil.copy(MCPVISOR, project.root / folder / "mcpvisor")


def users_config(project, **servers):
    return project.write(project.home / ".cursor/mcp.json", json.dumps({"mcpServers": servers}))


def launch(project, file, name, **options):
    """Does what the file's client would."""
    entry = json.loads(file.read_text())["mcpServers"][name]
    client = project.launch(entry["command"], *entry["args"], **options)
    client.greet()
    return client


class Terminal:
    """An `adopt` that has asked, and waits."""

    def __init__(self, project, file):
        self.keyboard, line = pty.openpty()
        self.program = project.launch(MCPVISOR, "adopt", file, stdin=line)
        os.close(line)
        self.program.is_reading = False
        self.program.expect_stderr("[y/N]")

    def answer(self, keys):
        os.write(self.keyboard, keys)
        status = self.program.wait()
        os.close(self.keyboard)
        return status


def test_an_adopted_entry_answers_under_its_name_and_reloads(project, daemon, adopt):
    name = "example.invalid/my weather"
    file = users_config(project, **{name: {"command": PYTHON, "args": ["app.py"]}})
    assert "watching **/*.py" in adopt(file).stdout
    client = launch(project, file, name, env={"PATH": "/nowhere"})
    assert daemon.row(name)["pid"] == client.pid()
    project.server(version="new")
    assert client.version() == "new"


def test_only_a_shared_entry_has_one_process(project, daemon, adopt):
    file = users_config(project, a={"command": "./app.py"}, b={"command": "./app.py"})
    adopt(file, "--share", "a")
    assert launch(project, file, "a").pid() == launch(project, file, "a").pid()
    assert launch(project, file, "b").pid() != launch(project, file, "b").pid()


def test_a_moved_binary_is_followed_even_to_a_path_with_spaces(project, adopt):
    file = users_config(project, a={"command": "./app.py"})
    original = file.read_text()
    adopt(file)
    moved = install(project, "My Tools")
    adopt(file, executable=moved)
    assert json.loads(file.read_text())["mcpServers"]["a"]["command"] == str(moved)
    assert launch(project, file, "a").finish() == 0
    adopt(file, "--undo")
    assert file.read_text() == original


def test_a_link_on_path_is_preferred_to_its_target(project, adopt):
    link = project.root / "mcpvisor"
    link.symlink_to(MCPVISOR)
    file = users_config(project, a={"command": "x"})
    adopt(file, env={"PATH": project.root})
    assert json.loads(file.read_text())["mcpServers"]["a"]["command"] == str(link)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "mark, codec", [("", "utf-8"), *(("\ufeff", c) for c in ("utf-8", "utf-16-le", "utf-16-be"))]
)
def test_a_round_trip_however_the_file_was_saved(cli, config, adopt, newline, mark, codec):
    text = ORIGINAL.replace('{ "command": "./app.py" }', '{\n"command": "./🦉"\n}')
    original = (mark + text.replace("\n", newline)).encode(codec)
    config.write_bytes(original)
    servers = cli("check", "-c", config, "--json", "--reveal").stdout
    adopt(config)
    adopted = config.read_bytes()
    assert f'"mcpvisor",{newline}"args": ["run", "--name", "bare", "--", "./🦉"]' in adopted.decode(
        codec
    )
    assert cli("check", "-c", config, "--json", "--reveal").stdout == servers
    assert "Nothing to change" in adopt(config).stdout
    assert config.read_bytes() == adopted
    adopt(config, "--undo")
    assert config.read_bytes() == original


def test_an_undo_keeps_later_edits_and_needs_no_backup(project, config, adopt):
    adopt(config)
    config.write_text(config.read_text().replace("// Ours.", "// Edited."))
    shutil.rmtree(project.home / ".local")
    adopt(config, "--undo")
    assert config.read_text() == ORIGINAL.replace("// Ours.", "// Edited.")


def test_a_teammate_can_undo_a_prefix_that_came_with_the_file(project, adopt, on_path):
    entry = {"command": "mcpvisor", "args": ["run", "--name", "a", "--", "x"]}
    file = project.write(".mcp.json", json.dumps({"mcpServers": {"a": entry}}))
    assert "Nothing to change" in adopt(file).stdout
    adopt(file, "--undo")
    assert json.loads(file.read_text()) == {"mcpServers": {"a": {"command": "x"}}}


def test_an_undo_remembers_longer_than_backups_are_kept(project, adopt):
    file = users_config(project, **{f"s{n}": {"command": "node a.js"} for n in range(12)})
    original = file.read_text()
    for n in range(12):
        adopt(file, "--only", f"s{n}")
    adopt(file, "--undo")
    assert file.read_text() == original


@pytest.mark.parametrize("indent", [None, 2])
def test_a_file_full_of_ids_is_adopted(project, adopt, indent):
    ids = [str(uuid.uuid4()) for _ in range(20_000)]
    content = {"mcpServers": {"a": {"command": "x"}}, "seen": ids, "keys": ids[:10_000]}
    file = project.write(project.home / ".claude.json", json.dumps(content, indent=indent))
    shown = adopt(file).stdout
    assert '"--name"' in shown and ids[0] not in shown


def test_a_dry_run_shows_all_but_secrets_and_writes_nothing(project, cli, config):
    done = cli("adopt", "--dry-run", config)
    assert done.returncode == 0
    assert '+      "command": "mcpvisor", // the system\'s' in done.stdout
    assert '"API_KEY": "***"' in done.stdout and "hunter2" not in done.stdout + done.stderr
    assert "hosted    left alone: it is remote" in done.stdout
    assert config.read_text() == ORIGINAL and not list(project.home.iterdir())


def test_only_the_named_entries_change(config, adopt):
    adopt(config, "--only", "bare")
    assert config.read_text().count('"mcpvisor"') == 1
    adopt(config)
    adopt(config, "--undo", "--only", "bare")
    assert '"bare": { "command": "./app.py" }' in config.read_text()
    assert config.read_text().count('"mcpvisor"') == 1


@pytest.mark.parametrize(
    "words, status, clue",
    [
        ("FILE", 2, "give --yes"),
        ("FILE -y --only forcast", 4, "did you mean 'forecast'?"),
        ("FILE -y --share zebra", 4, "it has forecast, bare, hosted"),
        ("FILE -y --share hosted", 2, "it is remote"),
        ("FILE -y --share bare --unshare bare", 2, "both name bare"),
        ("FILE -y --undo --share bare", 2, "--undo goes with neither"),
        ("FILE --json", 2, "--yes or --dry-run"),
        ("--undo", 2, "--undo goes with a NAME, a FILE"),
        ("missing.json -y", 2, "does not exist"),
        ("app.py -y", 2, "app.py:1"),
        (".cursor -y", 2, "not a regular file"),
    ],
)
def test_a_refusal_changes_nothing(project, cli, config, words, status, clue):
    done = cli("adopt", *words.replace("FILE", str(config)).split())
    assert (done.returncode, clue in done.stderr) == (status, True), done.stderr
    assert config.read_text() == ORIGINAL and not backups(project)


@pytest.mark.parametrize("keys, status", [(b"y\n", 0), (b"n\n", 1), (b"\n", 1), (b"\x04", 1)])
def test_it_asks_on_a_terminal(project, config, keys, status):
    assert Terminal(project, config).answer(keys) == status
    assert (config.read_text() != ORIGINAL) == (status == 0)


@pytest.mark.parametrize("is_renamed", [False, True])
def test_a_file_that_changes_while_it_asks_is_left(project, config, is_renamed):
    terminal = Terminal(project, config)
    edited = ORIGINAL.replace("Ours", "Mine")
    project.write("draft" if is_renamed else config, edited).rename(config)
    assert terminal.answer(b"y\n") == 1
    assert "changed meanwhile" in terminal.program.stderr
    assert config.read_text() == edited and list(config.parent.iterdir()) == [config]


def test_a_link_the_mode_and_the_owner_survive(project, adopt, on_path):
    target = project.write("dotfiles/cursor.json", ORIGINAL, 0o640)
    if os.geteuid() == 0:
        os.chown(target, 1234, 4321)
    link = project / ".mcp.json"
    link.symlink_to("dotfiles/cursor.json")
    before = target.stat()
    adopt(link)
    after = target.stat()
    assert link.is_symlink() and '"mcpvisor"' in target.read_text()
    assert after.st_ino != before.st_ino, "it was written in place"
    for field in ("st_mode", "st_uid", "st_gid"):
        assert getattr(after, field) == getattr(before, field)


def test_extended_attributes_survive(config, adopt):
    try:
        os.setxattr(config, "user.origin", b"mine")
    except OSError:
        pytest.skip("this file system has none")
    adopt(config)
    assert os.getxattr(config, "user.origin") == b"mine"


@pytest.mark.parametrize("clue", ["read-only", "hard links", "backup"])
def test_a_file_that_cannot_be_replaced_safely_is_left(project, cli, config, clue):
    {
        "read-only": lambda: config.chmod(0o444),
        "hard links": lambda: os.link(config, project / "twin"),
        "backup": (project.home / ".local").touch,
    }[clue]()
    done = cli("adopt", "--yes", config)
    assert done.returncode == 1 and clue in done.stderr
    assert config.read_text() == ORIGINAL


def test_backups_are_private_and_few_and_the_first_stays(project, config, adopt):
    for turn in range(12):
        adopt(config, *["--undo"] * (turn % 2))
    folder = Path(f"{project.home}/.local/state/mcpvisor/backups{config}")
    assert {path.name for path in backups(project)} == {f"{n}.bak" for n in (1, *range(4, 13))}
    assert (folder / "1.bak").read_text() == ORIGINAL
    assert {stat.S_IMODE(path.stat().st_mode) for path in backups(project)} == {0o600}
    assert list(config.parent.iterdir()) == [config]


@pytest.mark.skipif(not shutil.which("git"), reason="it needs git")
def test_git_is_warned_of_and_gets_no_backup(project, config, adopt):
    def git(*words):
        return subprocess.check_output(["git", *words], cwd=project.root, env=project.env)

    git("init", "-q")
    assert "git tracks" not in adopt(config, "--only", "bare").stderr
    git("add", ".")
    assert "git tracks" in adopt(config).stderr
    assert backups(project) and b".bak" not in git("ls-files")


def test_a_bare_name_is_written_only_if_it_is_on_path(project, adopt):
    text = json.dumps({"mcpServers": {"a": {"command": "./app.py"}}})
    for path, program in ("/nowhere", MCPVISOR), (Path(MCPVISOR).parent, "mcpvisor"):
        file = project.write(".mcp.json", text)
        assert adopt(file, env={"PATH": path}).stderr == ""
        assert json.loads(file.read_text())["mcpServers"]["a"]["command"] == program


def test_without_a_file_it_lists_them(project, cli, config, adopt):
    adopt(config, "--only", "bare", "--share", "bare")
    broken = project.write(project.home / ".codex/config.toml", "[")
    codex, cursor = json.loads(cli("adopt", "--json").stdout)["configs"]
    assert (codex["client"], codex["scope"], codex["file"]) == ("Codex", "user", str(broken))
    assert "config.toml:1" in codex["problem"]
    assert (cursor["scope"], cursor["file"]) == ("project", str(config))
    states = {server["name"]: server["state"] for server in cursor["servers"]}
    assert states == {"forecast": "direct", "bare": "connect", "hosted": "left"}
    assert f"{config} (Cursor, project)\n  forecast  not supervised" in cli("adopt").stdout


def test_the_list_suggests_all_only_while_that_has_something_to_do(project, cli, config, adopt):
    for flags in ([], ["--lazy"]):
        assert "--all --lazy" in cli("adopt").stdout
        adopt(config, *flags)
    assert "--all --lazy" not in cli("adopt").stdout
    config.write_text(ORIGINAL)
    if shutil.which("git"):
        for words in (["init", "-q"], ["add", config]):
            subprocess.run(
                ["git", *words], cwd=project.folder, env=project.environment(), check=True
            )
        assert "--all --lazy" not in cli("adopt").stdout


def test_it_says_that_the_restart_is_the_clients(config, adopt):
    assert "their servers from within them" in adopt(config).stdout


def test_an_entry_whose_own_path_lacks_mcpvisor_still_launches(project, adopt):
    entry = {"command": PYTHON, "args": ["app.py"], "env": {"PATH": "/nowhere"}}
    text = json.dumps({"mcpServers": {"a": entry}})
    file = project.write(".mcp.json", text)
    adopt(file)
    assert os.path.samefile(json.loads(file.read_text())["mcpServers"]["a"]["command"], MCPVISOR)
    assert "Nothing to change" in adopt(file).stdout
    adopt(file, "--undo")
    assert file.read_text() == text


def test_a_tracked_file_in_an_unknown_place_is_a_projects(project, adopt):
    file = project.write("tools/mcp.json", ORIGINAL)
    for words in (["init", "--quiet"], ["add", "."]):
        subprocess.run(["git", *words], cwd=project.folder, env=project.environment(), check=True)
    (project.root / "git").symlink_to(shutil.which("git"))
    said = adopt(file, env={"PATH": project.root}).stderr
    assert "teammates" in said and "mcpvisor is not on PATH" in said
    assert '"command": "mcpvisor"' in file.read_text()


def test_a_git_that_hangs_is_given_up_on(project):
    file = project.write("tools/mcp.json", ORIGINAL)
    git = project.write("bin/git", "#!/bin/sh\nexec /bin/sleep 200\n", 0o755)
    done = project.cli("adopt", "--yes", file, env={"PATH": git.parent})
    assert done.returncode == 1 and "git didn't say" in done.stderr
    assert file.read_text() == ORIGINAL


def test_the_diff_hides_secrets_that_have_no_name(project, adopt):
    key = "51HqLyjWDarjtT1zdp7dc"
    entry = {
        "command": "npx",
        "args": [
            *(f"sk_live_{key}a", "-t", f"ghp_{key}b", f"https://a.invalid/s/{key}c/mcp"),
            *("-e", "HOOK=hidden-value", "Server=db;Pwd=hidden1", "postgresql://me:hid/den@db"),
        ],
        "env": {"DB_PW": "hidden2", "DB": f"/{key}d/x"},
    }
    text = json.dumps({"mcpServers": {"a": entry}}) + f" // was sk-{key}e"
    done = adopt(project.write(".cursor/mcp.json", text))
    assert "+++" in done.stdout and "postgresql://me:" in done.stdout
    assert key not in done.stdout + done.stderr and "hid" not in done.stdout + done.stderr


def test_what_a_prefix_changes_for_the_client_is_warned_of(project, adopt):
    servers = {
        "a": {"command": "node", "dev": {"debug": {"type": "node"}}},
        "b": {"command": "npx -y", "args": ["b"]},
    }
    file = project.write(".vscode/mcp.json", json.dumps({"servers": servers}))
    done = adopt(file)
    assert "could not debug it" in done.stdout and "list them apart" in done.stderr
    assert json.loads(file.read_text())["servers"]["a"] == servers["a"]
    assert "servers.a.dev.debug" in adopt(file, "--only", "a").stderr


@pytest.mark.parametrize("flags", [[], ["--undo"]])
def test_the_next_run_clears_up_after_a_killed_one(project, cli, config, adopt, flags):
    temporary = project.write(".cursor/.mcp.json.mcpvisor-tmp", ORIGINAL)
    unrelated = project.write(".cursor/.mcpvisor-mynote", "mine")
    ignore = project.write(project.home / ".local/state/mcpvisor/backups/.gitignore", "")
    cli("adopt", "--dry-run", config)
    assert temporary.exists()
    adopt(config, *flags)
    assert set(config.parent.iterdir()) == {config, unrelated}
    assert [file.read_text() for file in backups(project)] == ([] if flags else [ORIGINAL])
    assert ignore.read_text() == ("" if flags else "*\n")


def test_the_lock_that_every_release_takes_keeps_adopt_off_a_file_and_its_draft(project, config):
    draft = project.write(".cursor/.mcp.json.mcpvisor-tmp", ORIGINAL)
    with open(config) as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        done = project.cli("adopt", "--yes", config)
    assert done.returncode == 1 and "another program is changing" in done.stderr
    assert draft.exists() and config.read_text() == ORIGINAL


def test_adopts_of_different_files_may_run_at_once(project, on_path):
    for turn in range(8):
        env = project.environment() | {"XDG_STATE_HOME": str(project.root / f"state{turn}")}
        files = [project.write(f"{turn}-{n}.json", ORIGINAL) for n in range(6)]
        argv = [MCPVISOR, "adopt", "--yes"]
        runs = [subprocess.Popen([*argv, f], env=env, stdout=subprocess.DEVNULL) for f in files]
        assert [run.wait(30) for run in runs] == [0] * len(runs)


SLEEPY = {
    "a.json": '{"mcpServers": {"a": {"command": "node", "args": [\n  "a.js" // mine\n]}}}',
    "line.json": '{"mcpServers": {"a": {"command": "node a.js"}}}',
    "a.toml": '[mcp_servers.a]\ncommand = "node"\nargs = ["a.js"]\n',
    "by-hand.json": '{"mcpServers": {"a": {"command": "mcpvisor", "args": '
    '["run", "--idle-stop=1h", "-q", "--", "node", "a.js"]}}}',
}


@pytest.mark.parametrize("name", SLEEPY)
def test_options_of_sleep_come_and_go_and_undo_gives_the_original(project, name):
    file = project.write(name, SLEEPY[name])

    def after(*flags):
        done = project.cli("adopt", "-y", *flags, file)
        assert done.returncode == 0, done.stderr
        assert "loses" not in done.stderr
        return file.read_text()

    plain = after()
    lazy = after("--lazy")
    assert '"--lazy"' in lazy and after("--lazy") == after() == lazy
    assert after("--no-lazy") == plain
    assert after("--lazy", "--idle-stop", "5m").count("--idle-stop") == 1
    assert '"10m"' in after("--idle-stop", "10m") and "5m" not in file.read_text()
    assert "idle-stop" not in after("--idle-stop", "off")
    assert after("--undo") == SLEEPY[name]
    assert project.cli("adopt", "-y", "--idle-stop", "soon", file).returncode == 2


def test_all_adopts_every_config_but_what_git_tracks_and_goes_past_a_broken_one(project):
    text = '{"mcpServers": {"a": {"command": "node", "args": ["a.js"]}}}'
    tracked = project.write(".mcp.json", text)
    others = [
        project.write(".cursor/mcp.json", text),
        project.write(project.home / ".cursor/mcp.json", text),
    ]
    for words in ["init", "-q"], ["add", ".mcp.json"]:
        subprocess.run(["git", *words], cwd=project.folder, env=project.environment(), check=True)
    assert project.cli("adopt", "--all").returncode == 2  # nobody to ask
    assert "--lazy" in project.cli("adopt", "--all", "-n").stdout
    assert [file.read_text() for file in others] == [text, text]

    broken = project.write(".roo/mcp.json", "{")
    done = project.cli("adopt", "--all", "--lazy", "-y", env={"PATH": "/usr/bin:/bin"})
    assert done.returncode == 1 and str(broken) in done.stderr
    assert f"in {tracked}: git tracks" in done.stdout and "browser extension" in done.stdout
    for file in others:
        entry = json.loads(file.read_text())["mcpServers"]["a"]
        assert entry["command"] == MCPVISOR and "--lazy" in entry["args"]
    broken.unlink()
    assert project.cli("adopt", "--all", "--undo", "-y").returncode == 0
    assert [file.read_text() for file in [tracked, *others]] == [text] * 3
