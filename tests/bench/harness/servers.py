"""The desk's eight real servers: how each one's README launches it, and what to ask of it."""

from pathlib import Path
from typing import NamedTuple

PINNED = Path(__file__).resolve().parents[1] / "desk"
MODULES = PINNED / "node_modules"


class Server(NamedTuple):
    spec: str
    program: str  # in node_modules/.bin
    tool: str
    input: dict = {}
    arguments: tuple = ()
    refuses: bool = False  # every tool needs a network or a browser, so its answer is an error


def _reference(name, tool, **rest):
    return Server(f"@modelcontextprotocol/server-{name}", f"mcp-server-{name}", tool, **rest)


THOUGHT = {"thought": "Begin.", "thoughtNumber": 1, "totalThoughts": 1, "nextThoughtNeeded": False}
SERVERS = {
    "filesystem": _reference("filesystem", "list_directory", input={"path": "."}, arguments=(".",)),
    "memory": _reference("memory", "read_graph"),
    "everything": _reference("everything", "echo", input={"message": "Hello"}),
    "thinking": _reference("sequential-thinking", "sequentialthinking", input=THOUGHT),
    "github": _reference("github", "get_issue", refuses=True),
    "playwright": Server("@playwright/mcp@latest", "playwright-mcp", "browser_close", refuses=True),
    "devtools": Server("chrome-devtools-mcp@latest", "chrome-devtools-mcp", "click", refuses=True),
    "context7": Server("@upstash/context7-mcp", "context7-mcp", "query-docs", refuses=True),
}
# Playwright's server opens a browser for any call, if the machine has one.
VARIABLES = {"PLAYWRIGHT_MCP_EXECUTABLE_PATH": "/nonexistent"}
