mcpvisor(5)

# NAME

mcpvisor - config files that name MCP servers

# SYNOPSIS

_~/.config/mcpvisor/servers.json_

# DESCRIPTION

A config file gives servers names, so that *serve* can run them all, and
commands such as *connect*, *start* and *call* can take a name instead of a
command. You don't need a config file for *run* or *adopt*.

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

To see what mcpvisor reads from your files, and what is wrong with them, run
*mcpvisor check* [*-c* _file_]...

# FILES

mcpvisor first reads the user's config, _~/.config/mcpvisor/servers.json_, which
need not exist. It then reads each file given with *-c*, in order. Those may be
any client's files; see *DIALECTS*. A later entry replaces the whole of an
earlier entry with the same name.

A project's file is read only if you name it, because cloning a repository is
not consent to run its servers. By naming a file, you also trust its later
edits.

The _workspace_ is the folder from which mcpvisor was called, wherever the file
is.

## Format

A file with _.toml_ in its name is TOML, of up to 1 MiB. Any other file is JSON,
of up to 32 MiB, and may have comments and trailing commas. YAML is not
supported.

A file may be in UTF-8, or in UTF-16 with a byte order mark, and may have any
line ending. It may hold 1000 servers and nest 64 levels deep.

Where text is expected, a number or a boolean counts as it is spelt, so _3.10_
stays _3.10_. If a JSON object has the same key twice, the last counts, with a
warning.

# ENTRIES

An entry says how to launch one server. Every dialect accepts all of these keys,
and those under *SETTINGS*.

*command*
	The program, or a list of the program and its arguments.

	If the entry has no arguments, and the first word is quoted or has no slash,
	*command* is taken as a whole command line, and is split at spaces outside
	quotes. No shell runs it, so a pipe, *&&* or a leading _NAME_=_VALUE_ is an
	error.

*args*
	A list of arguments.

*cwd*
	The folder in which the server runs. The default is the workspace, and a
	relative path starts there.

*env*, *environment*
	Environment variables. They override those from *envFile* and those that are
	inherited. A value of *null* removes a variable.

*envFile*
	A file of _NAME_=_VALUE_ lines, relative to the workspace. A line may start
	with *export*, and a quoted value may span lines. A *#* starts a comment at
	the beginning of a line or after a space. The values are not expanded.

*disabled*: true, *enabled*: false
	Switches the server off. An entry without a command switches off the entry
	of the same name in an earlier file, and with *enabled*: true it switches
	that entry on.

*watchPaths*, *dev.watch*
	What to watch if the entry has no *watch*, relative to the workspace. A
	*dev.watch* pattern that starts with *!* is added to *ignore*. Variables are
	not expanded in *watchPaths*.

*env_vars*
	Names to add to *passEnv*.

The keys that launch the server may also be nested in *transport*, or in a
*command* object whose *path* is the program.

Other keys are ignored, with a warning if a key looks like a typo. A client's
own timeouts and lists of tools are among the ignored keys, and the client goes
on applying them.

An entry is skipped if its *type* is remote (_http_, _sse_, _streamable-http_,
_ws_ or _remote_), if it has a *url*, *httpUrl* or *serverUrl* and no command,
or if a Zed extension provides it.

## Entries that run mcpvisor

An entry that runs *mcpvisor run* or *mcpvisor connect* with _options_ *--*
_command_ is read as that command, with the options as its settings. The server
then has only one supervisor. *mcpvisor-adopt*(1) writes such entries. Options
that *run* or *connect* would refuse are an error, as is any other entry that
would make mcpvisor launch itself.

The same applies if mcpvisor stands behind a launcher. A wrapper such as *env*
or *sh -c* stays in the command, and a launcher such as *npx* is dropped
together with mcpvisor. However, a *run* behind a launcher is left as written if
removing it could change the server. That is so in these cases:

- It has *--build* or *--drop-env*.
- It has *--watch*, *--also-watch* or *--ignore*, and comes after a change of
  folder.
- *npx* also supplies the server's program, or has a flag that mcpvisor doesn't
  know.
- Its options contain shell variables, or it is behind a program that mcpvisor
  doesn't know. In these two cases, its options aren't checked either.

# SETTINGS

Settings go in an entry, or in a top-level *defaults* object. An entry's value
overrides the defaults of its file, which override the defaults of the user's
config. Lists are replaced, not merged.

Each key has the meaning and the default of its option; see *SERVER OPTIONS* in
*mcpvisor*(1).

[[ *Key*
:[ *Option*
:[ *Value*
|  *watch*
:  *--watch*
:  list
|  *alsoWatch*
:  *--also-watch*
:  list
|  *ignore*
:  *--ignore*
:  list
|  *build*
:  *--build*
:  text
|  *dev*
:  *--dev*
:  switch
|  *debounce*
:  *--debounce*
:  time
|  *poll*
:  *--poll*
:  switch
|  *lazy*
:  *--lazy*
:  switch
|  *sleepAfter*
:  *--sleep-after*
:  time, or _off_
|  *recheck*
:  *--recheck*
:  time
|  *idleStop*
:  *--idle-stop*
:  time, or _off_
|  *share*
:  *--share*
:  _session_, _workspace_ or _single_
|  *dropEnv*
:  *--drop-env*
:  list
|  *passEnv*
:  *--pass-env*
:  list
|  *linger*
:  *--linger*
:  time
|  *startTimeout*
:  *--start-timeout*
:  time
|  *holdTimeout*
:  *--hold-timeout*
:  time
|  *backoff*
:  *--backoff*
:  time
|  *backoffMax*
:  *--backoff-max*
:  time
|  *maxFailures*
:  *--max-failures*
:  number
|  *keepLauncher*
:  *--keep-launcher*
:  switch
|  *drainTimeout*
:  *--drain-timeout*
:  time
|  *eofTimeout*
:  *--eof-timeout*
:  time
|  *stopTimeout*
:  *--stop-timeout*
:  time
|  *kill*
:  *--kill*
:  _tree_ or _group_
|  *spare*
:  *--spare*
:  list
|  *healthInterval*
:  *--health-interval*
:  time, or _off_
|  *hangTimeout*
:  *--hang-timeout*
:  time, or _off_
|  *callTimeout*
:  *--call-timeout*
:  time, or _off_
|  *maxMemory*
:  *--max-memory*
:  size, or _off_
|  *maxMessage*
:  *--max-message*
:  size
|  *sessionIdle*
:  *--session-idle*
:  time

A switch is _true_ or _false_. A time needs one of the units _ms_, _s_, _m_, _h_
and _d_. A size needs one of _B_, _KB_, _KiB_, _MB_, _MiB_, _GB_ and _GiB_. A
list with one item may be written as a string.

A few keys have rules of their own:

*watch*, *alsoWatch*
	Paths are relative to *cwd*. An empty *watch*, _[]_, watches nothing but the
	paths of *alsoWatch*.

*poll*
	_false_ relies on file events even on a file system that would be polled by
	default.

*dev*
	If the value is an object, it is VS Code's key of the same name, not this
	setting.

*lazy*
	*serve* starts a lazy server only if it has no profile.

*dropEnv*
	It overrides *passEnv*, *env* and *envFile*.

## Settings of the daemon

Three more keys are read at the top level of the user's config, and nowhere
else. The daemon reads them only when it starts.

*http*
	The [_host_:]_port_ on which *serve* serves HTTP, unless it is given
	*--http*. See *mcpvisor-http*(7).

*otlpFile*
	A file to which spans are appended, relative to the config's folder.

*otlpEndpoint*
	The _http://_ URL of a collector to which spans are posted. See
	*mcpvisor-telemetry*(7).

# DIALECTS

Each client has its own dialect of config file. mcpvisor recognises the dialect
by the end of the file's path, or else by its top-level key. An unknown file
with *mcpServers* is in mcpvisor's own dialect. Servers under another client's
key are read too, with a warning. A file without servers is not an error.

[[ *Client*
:< *Path*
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
:  .vscode/mcp.json, User/mcp.json, User/profiles/NAME/mcp.json
:  servers
|  Roo Code
:  .roo/mcp.json, mcp_settings.json
:  mcpServers
|  Cline
:  cline_mcp_settings.json, .cline/mcp.json
:  mcpServers
|  Devin
:  devin/mcp_config.json, devin/config.json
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
:  .kiro/settings/mcp.json, .kiro/agents/NAME.json
:  mcpServers
|  Amazon Q
:  any file in .amazonq or .aws/amazonq
:  mcpServers

## Claude Code

In _.claude.json_, the workspace's section of *projects* overrides the user's
servers, and its *disabledMcpServers* are switched off. For _.mcp.json_,
mcpvisor reads *disabledMcpjsonServers* from Claude Code's settings. It reads
those settings in this order:

. _settings.json_ in *$CLAUDE_CONFIG_DIR* or _~/.claude_
. _.claude/settings.json_ and _.claude/settings.local.json_ in the project
. the managed settings in _/etc/claude-code_

Variables are filled from the *env* of those settings first, and then from the
caller's environment. In a plugin, *CLAUDE_PLUGIN_ROOT*, *CLAUDE_PLUGIN_DATA*
and *CLAUDE_PROJECT_DIR* are filled too. A file belongs to a plugin if the
plugin is installed or has a _.claude-plugin_ folder.

In _.mcp.json_, and in Copilot CLI's files, the servers may stand at the top
level, without *mcpServers*. Claude Code accepts that only from a plugin, so
mcpvisor warns of it in any other _.mcp.json_.

## VS Code

A *PATH* in *env* is appended to the inherited *PATH*. An entry with
*sandboxEnabled* is an error, because mcpvisor would run it unconfined. The
servers may also be under *mcp.servers* in a settings file or a
_.code-workspace_ file.

## Gemini CLI

A server is switched off if *mcp.excluded* names it, if *mcp.allowed* names only
other servers, or if _~/.gemini/mcp-server-enablement.json_ says so.

A variable that the caller lacks is filled from the nearest _.gemini/.env_ or
_.env_. The search goes up from the workspace, and then tries the home folder,
or *$GEMINI_CLI_HOME* if that is set.

# VARIABLES

An entry may refer to variables in its command, arguments, *cwd*, *env*,
*envFile* and settings. They are filled once, from the caller's environment.
Each dialect has its client's syntax, and another client's syntax is left as
written, with a warning.

[[ *Dialect*
:[ *Syntax*
:[ *If unset*
|  mcpvisor
:  ${NAME}, ${env:NAME}, editor names
:  error
|  Claude Code
:  ${NAME}
:  left as written
|  Cursor
:  ${env:NAME}, editor names
:  error
|  VS Code
:  ${env:NAME}, editor names
:  empty
|  Roo Code
:  ${env:NAME}, ${workspaceFolder}
:  left as written
|  Cline, Amazon Q
:  ${env:NAME}
:  left as written
|  Devin, Windsurf
:  ${env:NAME}
:  error
|  Gemini CLI
:  $NAME, ${NAME}
:  left as written; empty in env
|  opencode
:  {env:NAME}, {file:PATH}
:  empty
|  Copilot CLI
:  $NAME, ${NAME}
:  left as written
|  Kiro
:  ${NAME}, ${env:NAME}
:  left as written
|  Claude Desktop, Zed, Codex
:  none
:  left as written

Where an unset variable is not an error, it gives a warning. In an entry that is
switched off, it always gives only a warning.

A dialect that has *${NAME}* also has *${NAME:-DEFAULT}*. Unlike in a shell, a
variable that is set but empty doesn't take the default. In mcpvisor's own
dialect, write *$${* for a literal *${*.

The editor names are these:

- *${workspaceFolder}*, *${workspaceRoot}* and *${cwd}*, for the workspace;
- *${workspaceFolderBasename}* and *${userHome}*;
- *${pathSeparator}* and *${/}*.

Only a running editor knows *${input:ID}*, *${command:ID}* and *${config:ID}*,
so these are errors. An extension can supply the inputs; see
*mcpvisor-control*(7).

*{file:PATH}* is the trimmed text of a file, relative to the config's folder. A
missing file is an error.

A leading *~/* means the home folder in *cwd*, *envFile* and settings that are
lists. In the dialects of mcpvisor and VS Code, it also means that in the
command and its arguments.

# ENVIRONMENT

Callers share a process only if they would give the server the same environment.
What a server inherits therefore depends on how it is started. It never gets a
variable that *dropEnv* lists.

## With run

The server inherits every variable.

## By name, from a config file

The server gets its *env* and *envFile*, the variables that *passEnv* lists, and
these variables from the caller:

```
HOME PATH TMPDIR USER LOGNAME SHELL LANG LANGUAGE LC_* TZ HTTP_PROXY
HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy
no_proxy SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS
REQUESTS_CA_BUNDLE DISPLAY WAYLAND_DISPLAY XAUTHORITY
XDG_RUNTIME_DIR
```

## With connect and a command

The server inherits everything except the variables below, which differ from one
window, or one session of an agent, to the next. To pass one of them anyway,
list it in *passEnv*. The server is then shared only between callers that have
the same value.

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

If some other variable keeps sessions from sharing, *mcpvisor doctor* names it,
and you can add it to *dropEnv*.

In both of the last two cases, mcpvisor removes from *PATH* the _codex-arg0_
folder that Codex makes for each session, unless *passEnv* lists *PATH*.

# DIAGNOSTICS

A message gives the file, line and key, then the cause and the fix:

```
.mcp.json:7: mcpServers.notes.linger: '5' is not a duration; give a
number with a unit, such as 500ms, 2s or 5m
```

A bad entry doesn't affect the other entries. A Windows path makes an entry bad
if it is the command or *cwd*, and gives a warning if it is an argument.

A whole file is broken if it is malformed or unreadable, if it was named but is
missing, or if it has a bad *defaults* or top-level key. An empty JSON file is
broken too, because an editor may leave a file empty for a moment while saving
it. A running daemon keeps the last good version of a broken file.

# SEE ALSO

*mcpvisor*(1), *mcpvisor-adopt*(1), *mcpvisor-control*(7)
