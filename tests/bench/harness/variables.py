"""The variables that a login, a terminal and an agent set, with new values each time.

Their paths are in the lab's home, where nothing listens.
"""

import random
import secrets
import uuid


def _pid():
    return str(random.randrange(1_000, 4_000_000))


def login(home):
    """To GNOME on Wayland, with a new ssh-agent."""
    return {
        "USER": "ann",
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "XAUTHORITY": f"{home}/run/.mutter-Xwaylandauth.{secrets.token_hex(3)}",
        "SESSION_MANAGER": f"local/desk:{home}/.ICE-unix/{_pid()}",
        "SYSTEMD_EXEC_PID": _pid(),
        "SSH_AUTH_SOCK": f"{home}/ssh-{secrets.token_hex(6)}/agent.{_pid()}",
        "SSH_AGENT_PID": _pid(),
    }


def _shell(home, folder):
    terminal = {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
    return terminal | {"PWD": str(folder), "OLDPWD": str(home), "SHLVL": "1"}


def gnome_terminal(home, folder):
    return _shell(home, folder) | {
        "VTE_VERSION": "7600",
        "GNOME_TERMINAL_SERVICE": f":1.{random.randrange(50, 500)}",
        "GNOME_TERMINAL_SCREEN": f"/org/gnome/Terminal/screen/{uuid.uuid4()}".replace("-", "_"),
    }


def vscode_terminal(home, folder):
    git = f"{home}/code/resources/app/extensions/git/dist"
    return _shell(home, folder) | {
        "TERM_PROGRAM": "vscode",
        "TERM_PROGRAM_VERSION": "1.114.0",
        "CHROME_DESKTOP": "code.desktop",
        "GIT_ASKPASS": f"{git}/askpass.sh",
        "VSCODE_GIT_ASKPASS_MAIN": f"{git}/askpass-main.js",
        "VSCODE_GIT_ASKPASS_NODE": f"{home}/code/code",
        "VSCODE_GIT_ASKPASS_EXTRA_ARGS": "",
        "VSCODE_GIT_IPC_HANDLE": f"{home}/run/vscode-git-{secrets.token_hex(5)}.sock",
    }


TERMINALS = [gnome_terminal, vscode_terminal]


def claude_code(home, folder, version):
    """What the release in tests/agents adds for a server, to all of its own."""
    session = str(uuid.uuid4())
    notes = f"{home}/claude-1000/{str(folder).replace('/', '-')}/{session}/started"
    return {
        "AI_AGENT": f"claude-code_{version.replace('.', '-')}_harness",
        "CLAUDECODE": "1",
        "CLAUDE_CODE_CHILD_NOTES_DIR": notes,
        "CLAUDE_CODE_ENTRYPOINT": "sdk-cli",
        "CLAUDE_CODE_LAUNCHED_BY_SESSION_IDS": session,
        "CLAUDE_CODE_MESSAGING_SOCKET": f"{home}/run/cc-socks/{_pid()}.sock",
        "CLAUDE_CODE_MESSAGING_TOKEN": secrets.token_hex(16),
        "CLAUDE_CODE_PERSONS_COREDUMP_FILTER": "0x33",
        "CLAUDE_CODE_SESSION_ID": session,
        "CLAUDE_PROJECT_DIR": str(folder),
        "COREPACK_ENABLE_AUTO_PIN": "0",
        "NoDefaultCurrentDirectoryInExePath": "1",
    }
