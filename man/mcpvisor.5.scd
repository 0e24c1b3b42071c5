mcpvisor(5)

# NAME

mcpvisor - config files that name MCP servers

# SYNOPSIS

_~/.config/mcpvisor/servers.json_

```
{
  "defaults": { "linger": "5m" },
  "mcpServers": {
    "notes": {
      "command": "node",
      "args": ["dist/main.js"],
      "cwd": "~/src/notes",
      "env": { "NOTES_TOKEN": "${NOTES_TOKEN}" },
      "watch": ["src"],
      "build": "npm run build",
    },
  },
}
```

*mcpvisor check* [*-c* _FILE_]... shows what was read and what is wrong.

# FILES

The user's config is _mcpvisor/servers.json_ under *$XDG_CONFIG_HOME*, else
under _~/.config_. It need not exist. Each *-c* _FILE_ is laid over it in order,
and may be any client's file (see *DIALECTS*). A later entry replaces the whole
of an earlier one with the same name.

A project's file is read only when it is named: cloning a repository is not
consent to run its servers. Naming a file trusts its later edits too.

The _workspace_ is the folder that mcpvisor was called from, wherever the file
lies.

A file with _.toml_ in its name is TOML, of up to 1 MiB. Any other is JSON, of
up to 32 MiB, and may have comments and trailing commas. Both may be UTF-8, or
UTF-16 with a byte-order mark, with any line ending. A file may hold 1000 servers
and nest 64 deep. A number or switch where text is wanted counts as it is spelt,
so _3.10_ stays _3.10_. Of two equal JSON keys the last counts, with a warning.
YAML is not supported.

# ENTRIES

Every shape here is accepted in every dialect. Other keys are ignored, with a
warning if one looks like a typo for a known key. That includes the clients'
timeouts and tool lists, which the client goes on applying.

*command*
	The program. It may be a list, with the arguments after the program.

	If there are no arguments and the first word is quoted or has no slash,
	it is a whole command line, and is split at spaces outside quotes. No
	shell runs it, so a pipe, *&&* or leading _NAME_=_VALUE_ is an error.

*args*
	A list of arguments.

*cwd*
	Where it runs. The default, and the start of a relative path, is the
	workspace.

*env*, *environment*
	Variables, laid over those of *envFile* and the inherited ones. *null*
	removes one.

*envFile*
	A file of _NAME_=_VALUE_ lines, from the workspace. It may have *export*,
	quoted values that span lines, and comments from a *#* that starts a line
	or follows a space. Its values are not expanded.

*disabled*: true, *enabled*: false
	Switches the server off. In an entry without a command, it does so for the
	entry of that name in an earlier file, and *enabled*: true alone switches that
	one on.

*watchPaths*, *dev.watch*
	What to watch if the entry has no *watch*, from the workspace. A
	*dev.watch* pattern that starts with *!* is added to *ignore*. Variables
	are not expanded in *watchPaths*.

*env_vars*
	Adds to *passEnv*.

The launch keys may be nested in *transport*, or in a *command* object whose
*path* is the program.

An entry is _skipped_ if its *type* is a remote one (_http_, _sse_,
_streamable-http_, _ws_, _remote_), if it has a *url*, *httpUrl* or *serverUrl*
and no command, or if a Zed extension provides it.

An entry that runs *mcpvisor run* or *mcpvisor connect* with _OPTIONS_ *--*
_COMMAND_ is read as _COMMAND_, with the options as its settings. Any other
entry that would launch mcpvisor on itself is an error. *mcpvisor-adopt*(1) writes
such entries.

# SETTINGS

These go in an entry, or in a top-level *defaults* object. An entry's value
beats its file's defaults, which beat those of the user's config; a list
replaces the list beneath it. A list of one may be written as a string.

A _TIME_ has a unit: _ms_, _s_, _m_, _h_ or _d_. So has a _SIZE_: _B_, _KB_,
_KiB_, _MB_, _MiB_, _GB_ or _GiB_.

*watch* (list; default: inferred from the command)
	Files, folders or globs, from *cwd*, whose changes restart the server.
	_[]_ watches nothing.

*ignore* (list)
	Globs not to watch, beside version-control, dependency and cache folders,
	logs, databases and editors' temporary files.

*poll* (_true_ or _false_; default: by the file system)
	_true_ scans for changes instead of waiting for events, as is done anyway
	where others' writes send none (9p, drvfs, FUSE, NFS). _false_ relies on
	events there too.

*build* (default: none)
	A shell command run before each start that a change causes. It needs
	*watch*.

*debounce* (_TIME_; default: 50ms)
	The quiet that ends a burst of changes.

*backoff*, *backoffMax* (_TIME_; default: 1s, 30s)
	The first and the longest delay after a failure.

*maxFailures* (default: 10)
	Failures in a row before the server counts as failed.

*startTimeout* (_TIME_; default: 120s)
	The wait for the server's first answer.

*holdTimeout* (_TIME_; default: 50s)
	How long a request other than _initialize_ waits for a start.

*drainTimeout* (_TIME_; default: 10s)
	The wait for calls in flight before a stop.

*eofTimeout*, *stopTimeout* (_TIME_; default: 2s, 3s)
	From closing stdin to SIGTERM, and from SIGTERM to SIGKILL.

*kill* (_tree_ or _group_; default: tree)
	_group_ leaves alone what has left the server's process group.

*spare* (list)
	Programs that may outlive the server, beside tmux, screen, ssh-agent and
	gpg-agent.

*share* (_session_, _workspace_ or _single_; default: workspace)
	Which sessions get the same process: none, those that would have got the
	same server anyway, or all.

*passEnv* (list)
	Variables to inherit from the caller. _AWS\_\*_ matches a prefix. See
	*ENVIRONMENT*.

*dropEnv* (list)
	Variables, or prefixes likewise, that the server and its build don't get,
	so that they keep no sessions apart. It beats *passEnv*, *env* and *envFile*.

*linger* (_TIME_; default: 30s)
	How long a server started on demand outlives its last session.

*dev* (_true_ or _false_; default: false)
	Shows new tools and errors to an agent that is writing the server. An object here is
	VS Code's.

*lazy* (_true_ or _false_; default: false)
	Lists it from a stored profile, and starts it at its first call. *serve* then
	starts it only if it has no profile.

*idleStop* (_TIME_ or _off_; default: off)
	Stops a server that has been quiet this long. The next call wakes it. It waits for a
	task, and for a process that a call started while that uses CPU. A server that lists
	no tools stays up until it is called.

*keepLauncher* (_true_ or _false_; default: false)
	Lets *npx* or *npm* stay beside it.

*healthInterval* (_TIME_ or _off_; default: off)
	Probes an idle server. Three misses in a row restart it.

*hangTimeout* (_TIME_ or _off_; default: off)
	Replaces a server that is silent this long after a request, though probed. It makes
	no difference if the client gives that request up.

*callTimeout* (_TIME_ or _off_; default: off)
	Cancels a call that has had no answer or progress for this long. The call fails, and
	the server stays.

*maxMemory* (_SIZE_ or _off_; default: off)
	Replaces a server, between calls, whose tree's PSS is above this. One that is above it
	as it starts is replaced at twice that size.

*sessionIdle* (_TIME_; default: 30m)
	How long an idle HTTP session is kept.

*maxMessage* (_SIZE_; default: 64MiB)
	The longest message.

Three more keys are read at the top of the user's config, and nowhere else:

*http* ([_HOST_:]_PORT_)
	Where *mcpvisor serve* serves HTTP, unless it is given *--http*. It is read only
	as that starts. See *mcpvisor-http*(7).

*otlpFile*
	A file to append spans to, from the config's folder.

*otlpEndpoint*
	The _http://_ URL of a collector to post spans to.

# DIALECTS

A file's dialect is known by how its path ends, else by its top key. An unknown
file with *mcpServers* is in mcpvisor's own. A file without servers is no error.
Servers under another client's key are read, with a warning.

[[ *Client*
:[ *Path*
:[ *Key*
|  Claude Desktop
:  claude_desktop_config.json
:  mcpServers
|  Claude Code
:  .mcp.json, .claude.json, .claude-plugin/plugin.json
:  mcpServers
|  Cursor
:  .cursor/mcp.json
:  mcpServers
|  VS Code
:  .vscode/mcp.json, User/mcp.json, a profile's
:  servers
|  Roo Code
:  .roo/mcp.json, mcp_settings.json
:  mcpServers
|  Cline
:  cline_mcp_settings.json, .cline/mcp.json
:  mcpServers
|  Windsurf
:  mcp_config.json
:  mcpServers
|  Gemini CLI
:  .gemini/settings.json
:  mcpServers
|  Zed
:  .zed/settings.json, zed/settings.json
:  context_servers
|  Codex
:  .codex/config.toml
:  mcp_servers
|  opencode
:  opencode.json, opencode.jsonc
:  mcp
|  Copilot CLI
:  .copilot/mcp-config.json, .github/mcp.json
:  mcpServers
|  Kiro
:  .kiro/settings/mcp.json, an agent's
:  mcpServers
|  Amazon Q
:  any in .amazonq or .aws/amazonq
:  mcpServers

*Claude Code*
	In _.claude.json_, the workspace's section of *projects* is laid over the
	user's servers, and its *disabledMcpServers* are off. For _.mcp.json_,
	*disabledMcpjsonServers* is read from its settings.

	Its settings are _settings.json_ in *$CLAUDE_CONFIG_DIR* or _~/.claude_, then
	_.claude/settings.json_ and _.claude/settings.local.json_ in the project, then
	the managed ones in _/etc/claude-code_. Their *env* fills variables, ahead of the
	caller's environment. A plugin, which has a _.claude-plugin_ folder or is
	installed, also has *CLAUDE_PLUGIN_ROOT*, *CLAUDE_PLUGIN_DATA* and
	*CLAUDE_PROJECT_DIR* filled.

	In _.mcp.json_ and Copilot CLI's files the servers may stand at the top,
	without *mcpServers*. Claude Code takes that only from a plugin, so there is a
	warning otherwise.

*VS Code*
	*PATH* in *env* is appended to the inherited one. An entry with
	*sandboxEnabled* is an error, since mcpvisor would run it unconfined. The
	servers may also be under *mcp.servers* in a settings or
	_.code-workspace_ file.

*Gemini CLI*
	A server is off if *mcp.excluded* names it, if *mcp.allowed* names only
	others, or if _~/.gemini/mcp-server-enablement.json_ says so. A variable that
	the caller lacks is filled from the nearest _.gemini/.env_ or _.env_, from the
	workspace up and then in the home folder, which *$GEMINI_CLI_HOME* moves.

# VARIABLES

Variables are filled from the caller's environment, once, in the command,
arguments, *cwd*, *env*, *envFile* and settings. Each dialect has its client's
forms. Another client's form is left as written, with a warning.

[[ *Dialect*
:[ *Forms*
:[ *If unset*
|  mcpvisor
:  ${NAME}, ${env:NAME}, editor names
:  error
|  Claude Code
:  ${NAME}
:  stays
|  Cursor
:  ${env:NAME}, editor names
:  error
|  VS Code
:  ${env:NAME}, editor names
:  empty
|  Roo Code
:  ${env:NAME}, ${workspaceFolder}
:  stays
|  Cline, Amazon Q
:  ${env:NAME}
:  stays
|  Windsurf
:  ${env:NAME}
:  error
|  Gemini CLI
:  $NAME, ${NAME}
:  stays; empty in env
|  opencode
:  {env:NAME}, {file:PATH}
:  empty
|  Copilot CLI
:  $NAME, ${NAME}
:  stays
|  Kiro
:  ${NAME}, ${env:NAME}
:  stays
|  Claude Desktop, Zed, Codex
:  none
:  stays

An unset variable that is no error is a warning, as it is in any entry that is
switched off.

Wherever *${NAME}* is a form, so is *${NAME:-DEFAULT}*. Unlike in a shell, a
variable that is set but empty does not take the default. In mcpvisor's own
dialect, *$${* is a plain *${*.

The editor names are *${workspaceFolder}*, *${workspaceRoot}* and *${cwd}* for
the workspace, *${workspaceFolderBasename}*, *${userHome}*, and
*${pathSeparator}* or *${/}*. Only a running editor knows *${input:ID}*,
*${command:ID}* and *${config:ID}*, so they are errors, unless an extension gives the
inputs (see *mcpvisor-control*(7)).

*{file:PATH}* is the trimmed text of a file, from the config's folder. A missing
file is an error.

A leading *~/* is the home folder in *cwd*, *envFile* and list settings. In the
dialects of mcpvisor and VS Code it is so in the command and arguments too.

# ENVIRONMENT

Only callers who would give a server the same environment share its process, so
a named server inherits little. It gets *env*, *envFile*, *passEnv*, and these
from the caller:

```
HOME PATH TMPDIR USER LOGNAME SHELL LANG LANGUAGE LC_* TZ HTTP_PROXY
HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy
no_proxy SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS
REQUESTS_CA_BUNDLE DISPLAY WAYLAND_DISPLAY XAUTHORITY
XDG_RUNTIME_DIR
```

The server of *mcpvisor connect --* _COMMAND_ inherits everything but these,
which differ from one window, or one session of an agent, to the next. It gets
those that *passEnv* lists, and is then shared only where they agree.

```
_ SHLVL PWD OLDPWD COLUMNS LINES GPG_TTY STARSHIP_SESSION_KEY
ATUIN_SESSION ATUIN_HISTORY_ID WINDOWID TERM_SESSION_ID
ITERM_SESSION_ID WT_SESSION SHELL_SESSION_ID GNOME_TERMINAL_*
KONSOLE_DBUS_* KITTY_PID KITTY_WINDOW_ID KITTY_LISTEN_ON
KITTY_PUBLIC_KEY WEZTERM_PANE ALACRITTY_WINDOW_ID ALACRITTY_SOCKET
ALACRITTY_LOG TILIX_ID TERMINATOR_UUID TMUX TMUX_PANE STY WINDOW
ZELLIJ_PANE_ID ZELLIJ_SESSION_NAME SSH_CLIENT SSH_CONNECTION SSH_TTY
XDG_SESSION_ID XDG_ACTIVATION_TOKEN DESKTOP_STARTUP_ID INVOCATION_ID
JOURNAL_STREAM SYSTEMD_EXEC_PID GIO_LAUNCHED_DESKTOP_FILE_PID
VSCODE_PID VSCODE_CWD VSCODE_IPC_HOOK* VSCODE_GIT_IPC_HANDLE
CURSOR_TRACE_ID NVIM CLAUDE_CODE_SSE_PORT CLAUDE_CODE_SESSION_ID
CLAUDE_CODE_MESSAGING_* CLAUDE_CODE_CHILD_NOTES_DIR
CLAUDE_CODE_LAUNCHED_BY_SESSION_IDS CODEX_THREAD_ID OPENCODE_PID
FNM_MULTISHELL_PATH __MISE_SESSION DIRENV_WATCHES
npm_config_user_agent COPILOT_AGENT_SESSION_ID MCPVISOR_TREE
```

For both, *PATH* loses the _codex-arg0_ folder that Codex makes for each session,
unless *passEnv* lists *PATH*. If some other variable keeps sessions apart,
*mcpvisor doctor* names it, for *dropEnv*. The server of *mcpvisor run* inherits
all that *dropEnv* doesn't list.

If the daemon is too old to know a setting that a server has, *mcpvisor connect* says
so and runs that server itself, unshared. It does the same when such a daemon takes the
place of another in the middle of a session.

# DIAGNOSTICS

A message gives the file, line and key, then the cause and the mend:

```
.mcp.json:7: mcpServers.notes.linger: '5' is not a duration; give a
number with a unit, such as 500ms, 2s or 5m
```

A bad entry fails alone. A Windows path as its command or *cwd* makes it bad;
among its arguments, that is a warning. Whether the program exists is not judged.

A file is broken as a whole if it is malformed, unreadable, named but missing,
or has a bad *defaults* or top-level key. So is an empty JSON file, because an
editor may leave one for a moment as it saves. A running daemon then keeps the
last good config.

# SEE ALSO

*mcpvisor*(1), *mcpvisor-adopt*(1), *mcpvisor-control*(7)
