"""How each agent is configured and started, and what it does of its own accord."""

import json
from subprocess import DEVNULL

import apis
from project import PYTHON
from session import Session

SERVER = "demo"
KEY = "dummy-key"


class Agent:
    """One that is installed in a scratch project, with the fixture server in its config."""

    # What mcpvisor-clients(7) says of each, which the tests confirm.
    probes = False  # with server/discover, before initialize
    ends_with = "SIGTERM"  # the first signal that it sends a server
    sees_new_tools = True
    sees_new_arguments = True
    waits_for_servers = True  # before its first turn, however slow they are
    has_newest_handshake = True  # which mcpvisor assumes of one that left after its probe

    def __init__(self, project, model):
        self.project, self.model = project, model
        # Some strip the environment.
        env = {name: project.env[name] for name in ("MCPVISOR_RUNTIME_DIR", "E2E_ROOT")}
        self.config = self.configure({"command": PYTHON, "args": ["app.py"], "env": env})

    def write_json(self, path, value):
        return self.project.write(path, json.dumps(value, indent=2))

    def make_server_optional(self):
        """As it is in most users' configs."""

    def adopt(self, *flags):
        done = self.project.cli("adopt", "--yes", *flags, self.config)
        assert done.returncode == 0, done.stderr

    def start(self):
        """Returns a session whose model has just been prompted."""
        prompt, turns = self.model.new_conversation()
        words, env = self.command(prompt)
        program = self.project.launch(*words, env=env, stdin=DEVNULL, stdout=DEVNULL)
        return Session(self.model, turns, program, self.prefix)


class ClaudeCode(Agent):
    api = apis.Messages
    prefix = f"mcp__{SERVER}__"
    probes = True
    ends_with = "SIGINT"
    sees_new_arguments = False
    waits_for_servers = False

    def configure(self, entry):
        return self.write_json(".mcp.json", {"mcpServers": {SERVER: entry}})

    def command(self, prompt):
        env = {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "ENABLE_TOOL_SEARCH": "false",  # or the request doesn't list the server's tools
        }
        return ["claude", f"--allowedTools=mcp__{SERVER}", "-p", prompt], env


class Codex(Agent):
    api = apis.Responses
    prefix = f"mcp__{SERVER}."
    probes = True
    sees_new_tools = False
    sees_new_arguments = False
    waits_for_servers = False
    has_newest_handshake = False

    def configure(self, entry):
        env = ", ".join(f"{name} = {json.dumps(value)}" for name, value in entry["env"].items())
        text = f"""\
model = "stand-in"
model_provider = "stand-in"

[model_providers.stand-in]
name = "stand-in"
base_url = "{self.model.url}/v1"
env_key = "STAND_IN_KEY"
wire_api = "responses"

[mcp_servers.{SERVER}]
command = {json.dumps(entry["command"])}
args = {json.dumps(entry["args"])}
env = {{ {env} }}
required = true  # or the first turn doesn't wait for it
default_tools_approval_mode = "approve"
"""
        return self.project.write(self.project.home / ".codex/config.toml", text)

    def make_server_optional(self):
        self.config.write_text(self.config.read_text().replace("required = true", ""))

    def command(self, prompt):
        return ["codex", "exec", "--skip-git-repo-check", prompt], {"STAND_IN_KEY": KEY}


class GeminiCli(Agent):
    api = apis.GenerateContent
    prefix = f"mcp_{SERVER}_"

    def configure(self, entry):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "model": {"disableLoopDetection": True},  # the tests repeat a call
            "mcpServers": {SERVER: {**entry, "trust": True}},
        }
        return self.write_json(self.project.home / ".gemini/settings.json", settings)

    def command(self, prompt):
        env = {
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_API_KEY": KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        return ["gemini", "-m", "gemini-2.5-flash", "-p", prompt], env


class Opencode(Agent):
    api = apis.ChatCompletions
    prefix = f"{SERVER}_"

    def configure(self, entry):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": KEY},
            "models": {"model": {"tool_call": True}},
        }
        command = [entry["command"], *entry["args"]]
        config = {
            "model": "stand-in/model",
            "provider": {"stand-in": provider},
            "permission": {"doom_loop": "allow"},  # the tests repeat a call
            "mcp": {SERVER: {"type": "local", "command": command, "environment": entry["env"]}},
        }
        return self.write_json("opencode.json", config)

    def command(self, prompt):
        features = "AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"
        return ["opencode", "run", prompt], {f"OPENCODE_DISABLE_{name}": "1" for name in features}


AGENTS = {"claude": ClaudeCode, "codex": Codex, "gemini": GeminiCli, "opencode": Opencode}
