mcpvisor-clients(7)

# NAME

mcpvisor-clients - which MCP clients have been run with mcpvisor, and how they behave

# CODING AGENTS

These four agents have been run with mcpvisor by *./dev agents*, on Linux and
with no network but loopback. The agent and mcpvisor were real. The model was a
stand-in that scripts the tool calls, and the server was a test server.

[[ *Agent*
:[ *Version*
:[ *Opens with*
:[ *Ends a server with*
|  Claude Code
:  2.1.358
:  a probe
:  SIGINT, then SIGTERM
|  Codex
:  0.177.3
:  a probe
:  SIGTERM
|  Gemini CLI
:  0.72.0
:  *initialize*
:  end of input, then SIGTERM
|  opencode
:  1.19.5
:  *initialize*
:  end of input, then SIGTERM

A probe is *server/discover*, followed by *initialize* if the server refuses it.
The two agents that probe were run against servers of both eras.

## What works with each agent

- *adopt* edits the agent's own config.
- The call after an edit runs the new code.
- The model reads the error of a broken build, and the last output of a crash.
  The session goes on after both.
- After *adopt --share*, two sessions use one process, which is started once.
- After *adopt --lazy*, a second session starts nothing until it calls a tool.
  That holds even if the first ended before the server had answered.
- A session in a new worktree with new variables is answered from the store.
- After *adopt --dev*, a session can start with a broken server and read its
  error. Once the server is fixed, the same session can call a new tool, and a
  tool whose arguments have changed.
- When the agent exits, the server gets the same first signal as without
  mcpvisor, once, and its clean-up runs.
- Nothing is left after *kill -9* of the agent.

The same suite tries the hook of *mcpvisor-adopt*(1) with Claude Code. The
servers of a plugin, of a file that git tracks and of a later *claude mcp add*
sleep and wake. Bash calls, hooks, approvals and denials are the same as without
the hook, also once mcpvisor has been deleted. Plugins that Claude Code, Codex
and Gemini CLI install themselves are named by *adopt* and *doctor*.

## Known problems of the agents

*Changed tools*
	mcpvisor announces changes to all four agents, but only Gemini CLI and
	opencode see both a new tool and changed arguments. Claude Code sees a new
	tool, but keeps each tool's first schema. Codex never lists the tools again.
	Use *--dev* to work around this.

*A server that is broken at launch*
	Each agent drops a server for the whole session if its handshake fails.
	*--dev* works around this too.

*Variables for each session*
	Claude Code, Codex and opencode give servers some variables that differ in
	each session. A shared server doesn't get those variables; see *ENVIRONMENT*
	in *mcpvisor*(5). If a newer agent adds such a variable, *doctor* names it,
	and you can give it to *--drop-env*.

*Short sessions*
	*claude -p* launches three servers at a time, and *codex exec* all at once,
	but neither waits more than about 2 s for them. A lazy server that was
	launched is listed all the same, and one that wasn't is listed by a later
	session. Codex needs one more such session, as it speaks an older protocol
	version and names it only once the server is up.

*Codex's sandbox*
	The sandbox denies Unix sockets to shell commands, so *mcpvisor status*
	exits with status 5 there. This was tested with a similar filter of system
	calls, not with Codex itself.

# OTHER CLIENTS

The clients of the official TypeScript SDK, 1.x and 2.x, are run by *./dev
test*.

VS Code 1.114, as code-server, is run with the extension by *./dev editor*. A
tool call after a rebuild runs the new code. Nothing is left after the window is
reloaded or closed, or after *kill -9* of the extension host. For a shared
server, VS Code's own Restart Server only reconnects to the same process.

The other clients that *mcpvisor-adopt*(1) lists have not been run. mcpvisor
reads their files as their documentation or source describes.

# SEE ALSO

*mcpvisor*(1), *mcpvisor-adopt*(1), *mcpvisor-doctor*(1)
