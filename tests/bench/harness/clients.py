"""How clients greet a server, and what they ask it for."""

from typing import NamedTuple


class Client(NamedTuple):
    hello: dict  # the parameters of `initialize`
    lists: tuple = ("tools",)  # each if the server offers it
    probes: bool = False  # with server/discover, and stays in that era if the server has it


EDITOR = Client(
    {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "editor", "version": "1"},
    }
)
EDITOR_WITH_ROOTS = Client(EDITOR.hello | {"capabilities": {"roots": {"listChanged": True}}})


def claude_code(version):
    """As the release in tests/agents does it."""
    hello = {
        "protocolVersion": "2025-11-25",
        "capabilities": {"roots": {"listChanged": True}, "elicitation": {"form": {}, "url": {}}},
        "clientInfo": {
            "name": "claude-code",
            "title": "Claude Code",
            "version": version,
            "description": "Anthropic's agentic coding tool",
            "websiteUrl": "https://claude.com/claude-code",
        },
    }
    return Client(hello, ("tools", "prompts", "resources"), probes=True)
