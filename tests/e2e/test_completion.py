"""Completion in real shells: Tab is pressed on a terminal, and the line that results is run."""

import fcntl
import json
import os
import re
import select
import signal
import termios

import pytest

from project import MCPVISOR, PYTHON, REPOSITORY
from waiting import until

SCRIPTS = REPOSITORY / "src/packaging"
AWKWARD = [
    "n1 with spaces",
    "n2$(touch ran)",
    "n3`touch ran`",
    "n4;touch ran",
    "n5'\"\\x",
    "n6:a=b@c",
    "n7*?[a]{b,c}~!#&",
    "n8(touch ran)é",
]


class Shell:
    def __init__(self, project, name):
        self.project = project
        self.record = project.root / "record"
        bin = project.root / "bin"
        program = (
            f"import json, sys; print(json.dumps(sys.argv[2:]), file=open('{self.record}', 'a'))"
        )
        project.write(bin / "record", f"#!{PYTHON}\n{program}\n", 0o755)
        (bin / "mcpvisor").symlink_to(MCPVISOR)
        self.terminal, far_end = os.openpty()
        self.screen = b""
        self.count = 0
        project.launch(
            *getattr(self, name)(project.home),
            env={"PATH": f"{bin}:{project.env['PATH']}", "TERM": "xterm", "LC_ALL": "C.UTF-8"},
            **dict.fromkeys(("stdin", "stdout", "stderr"), far_end),
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(far_end)
        until(lambda: b"ready>" in self.screen, "the prompt", self.read)

    def bash(self, home):
        self.project.write(home / "rc", f"PS1='ready>'; source '{SCRIPTS}/mcpvisor.bash'")
        return "bash", "--rcfile", home / "rc"

    def zsh(self, home):
        self.project.write(home / "functions/_mcpvisor", (SCRIPTS / "mcpvisor.zsh").read_text())
        setup = "fpath=(~/functions $fpath); autoload compinit; compinit -D -u; bindkey -e"
        self.project.write(home / ".zshrc", f"{setup}; PS1='ready>'")
        return "zsh", "--no-globalrcs"

    def fish(self, home):
        # Or it would start to read every manual page.
        for folder in (".local/share", ".cache"):
            (home / folder / "fish/generated_completions").mkdir(parents=True)
        setup = f"source '{SCRIPTS}/mcpvisor.fish'; function fish_prompt; echo 'ready>'; end"
        return "fish", "--private", "--init-command", setup

    def read(self, timeout):
        if select.select([self.terminal], [], [], timeout)[0]:
            self.screen += os.read(self.terminal, 1 << 16)

    def type(self, keys):
        """The words that mcpvisor would get if Enter were pressed after these keys."""
        os.write(self.terminal, f"mcpvisor {keys}\x01record \r".encode())
        self.count += 1

        def lines():
            return self.record.read_text().split("\n")[:-1] if self.record.exists() else []

        until(lambda: len(lines()) == self.count, f"{keys!r} to run", self.read)
        return json.loads(lines()[-1])


@pytest.fixture(params=["bash", "zsh", "fish"])
def shell(request, project):
    shell = Shell(project, request.param)
    yield shell
    print(shell.screen.decode(errors="replace"))
    os.close(shell.terminal)


def configure(project, path, *names):
    project.write(path, json.dumps({"mcpServers": {name: {"command": "true"} for name in names}}))


def offers(cli, line):
    done = cli("__complete", f"mcpvisor {line}")
    kind, *rows = done.stdout.splitlines()
    assert (done.returncode, kind) == (0, "words"), done.stderr
    return {row.partition("\t")[0] for row in rows}


def test_commands_flags_values_and_files(project, shell):
    project.write("some file.json", "{}")
    assert shell.type("resta\t") == ["restart"]
    assert shell.type("run --no-wat\t") == ["run", "--no-watch"]
    assert shell.type("run --kill g\t") == ["run", "--kill", "group"]
    assert shell.type("wait --state=st\t") == ["wait", "--state=stopped"]
    assert shell.type("check -c som\t") == ["check", "-c", "some file.json"]
    assert shell.type("check --config=som\t") == ["check", "--config=some file.json"]
    assert shell.type("run -- mcpvis\t") == ["run", "--", "mcpvisor"]
    assert shell.type("run -- node app.p\t") == ["run", "--", "node", "app.py"]
    assert shell.type("stop app.p\t") == ["stop", "app.p"]


def test_running_and_configured_servers(project, shell):
    project.run("--name", "running")
    configure(project, project.home / ".config/mcpvisor/servers.json", "users")
    configure(project, project.home / "my servers.json", "named")
    assert shell.type("logs -n 5 ru\t") == ["logs", "-n", "5", "running"]
    assert shell.type("connect us\t") == ["connect", "users"]
    assert shell.type("start -c ~/my\\ servers.json na\t")[-1] == "named"
    assert shell.type("start --config='../home/my servers.json' na\t")[-1] == "named"


def test_a_name_stays_text(project, shell):
    names = [*AWKWARD, "twin one", "twin;touch ran"]
    configure(project, project.home / ".config/mcpvisor/servers.json", *names)
    for name in AWKWARD:
        assert shell.type(f"stop {name[:2]}\t") == ["stop", name]
    assert shell.type("stop n1\\ w\t") == ["stop", "n1 with spaces"]
    assert shell.type("stop 'n1 w\t") == ["stop", "n1 with spaces"]
    assert shell.type("stop n6:\t") == ["stop", "n6:a=b@c"]
    assert shell.type("stop twin\\;\t") == ["stop", "twin;touch ran"]
    assert not (project / "ran").exists()


def test_every_command_and_flag_in_the_help_is_offered(cli):
    listing = cli("--help").stdout.split("\nCommands:\n")[1].split("\n\n")[0]
    commands = set(re.findall(r"^  (\S+)", listing, re.M))
    assert offers(cli, "") == offers(cli, "help ") == commands
    for command in commands:
        flags = set(re.findall(r"^  (?:-\w,|   ) (--\S+)", cli(command, "--help").stdout, re.M))
        assert offers(cli, f"{command} -") - {"--"} == flags


def test_names_that_a_line_cannot_hold_are_left_out(project, cli):
    configure(project, "c.json", "a\nb", "a\tb", "a\x1b[2J", "-dash", "plain")
    assert offers(cli, "start -cc.json ") == {"plain"}
    assert offers(cli, "start -c c.json -- ") == {"plain", "-dash"}
    assert offers(cli, "tools -c c.json -- -") == {"-dash"}


@pytest.mark.parametrize("line", ["tools", "call echo a=1", "prompts", "doctor --probe"])
def test_a_command_may_follow_and_an_era_be_chosen(cli, line):
    assert cli("__complete", f"mcpvisor {line} -- ").stdout == "programs\n"
    assert cli("__complete", f"mcpvisor {line} -- node -").stdout == "files\n"
    assert offers(cli, f"{line} --era ") == {"legacy", "modern"}


def test_adopt_is_offered_the_entries_of_its_file_alone(project, cli):
    configure(project, project.home / ".config/mcpvisor/servers.json", "users")
    elsewhere = {"/elsewhere": {"mcpServers": {"far": {"command": "true"}}}}
    project.write(".claude.json", json.dumps({"projects": elsewhere}))
    assert offers(cli, "adopt .claude.json --only ") == {"far"}
    assert offers(cli, "adopt .claude.json --share=") == {"--share=far"}
    assert offers(cli, "adopt missing.json --only ") == set()


def test_it_starts_nothing_and_survives_what_is_broken(project, cli):
    project.write("broken.json", "{")
    configure(project, "good.json", "good")
    assert offers(cli, "start -c broken.json -c missing.json -c good.json ") == {"good"}
    assert offers(cli, "nonsense '") == set()
    assert not list(project.runtime.iterdir()) and not project.processes()

    frozen = project.run("--name", "frozen")
    project.run("--name", "live")
    frozen.process.send(signal.SIGSTOP)
    assert offers(cli, "stop ") == {"live"}
