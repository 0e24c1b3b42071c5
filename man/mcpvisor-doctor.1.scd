mcpvisor-doctor(1)

# NAME

mcpvisor-doctor - find what is wrong with MCP servers, and say how to fix it

# SYNOPSIS

*mcpvisor doctor* [*-c* _file_]... [*--probe*] [*--fix*] [*--json*]++
*mcpvisor doctor --probe* [*--json*] *--* _command_...++
*mcpvisor doctor --self-test* [*--json*]

# DESCRIPTION

Run *doctor* when a server doesn't work. It examines config files, mcpvisor's
supervisors and your processes, and gives a fix for each thing that it finds.
Unless you ask it to, it starts no server, and ends and removes nothing.

```
$ mcpvisor doctor
examined /home/me/.cursor/mcp.json

problem: git in /home/me/.cursor/mcp.json: uvx: command not ...
  fix: install it, give its full path, or add its folder to PATH
...
1 server in 1 file: 1 problem, 0 warnings
```

A _problem_ is certainly wrong. A _warning_ may be harmless, or rests on a
guess. Secrets are masked in both. If no server is lazy, a tip suggests
*adopt --lazy*.

Without *-c*, *doctor* reads the user's config and every client's file that it
finds in the home folder and the current folder. *mcpvisor adopt* lists the same
files. Disabled and remote entries are skipped. If a client launches an entry on
another machine or system, *doctor* checks only whether the entry has a
_prefix_, which is the mcpvisor command that *adopt* puts in front of a server.

# OPTIONS

*-c*, *--config* _file_
	Examine this file, on top of the user's config, and look for no other files.
	Repeatable. Every file's entries are examined, even if another file has the
	same names. The workspace of a project's file, such as _shop/.mcp.json_, is
	that project's folder, as it is for the client.

*--probe*
	Also start each server, make the handshake, ask for its tools, and stop its
	whole tree. See *PROBING*.

	With *--* and a server's command, probe that server and examine nothing
	else. This takes *--start-timeout*, *--eof-timeout* and *--max-message*; see
	*ONE-LINE USE* in *mcpvisor*(1).

*--era* *legacy*|*modern*
	Probe only in this era of the protocol. Without this option, the modern era
	is tried only if the server refuses the legacy one.

*--fix*
	End each _leftover_ and remove each _stale_file_. See *FIXING*.

*--self-test*
	Test mcpvisor itself instead. See *SELF-TEST*.

*--json*
	Print one JSON object. See *JSON*.

*-h*, *--help*
	Show the options.

# EXAMPLES

Start each server of a project, to see whether it answers:

```
mcpvisor doctor --probe -c .mcp.json
```

Fail a CI job if clients would refuse the server or one of its tools:

```
mcpvisor doctor --probe -- node dist/index.js
```

Clean up after mcpvisor and its keepers were killed:

```
mcpvisor doctor --fix
```

# FINDINGS

## In config files

_config_
	A file or an entry can't be read, or has a doubtful key. In _.claude.json_,
	only the user's entries and this project's entries are examined.

	A bad entry is only a warning in a file that *doctor* found by itself,
	because the client may know something that mcpvisor doesn't. An unset
	variable in a client's file is a warning too, and that entry isn't probed.

	In any client's file, an entry may need an input from its editor, have
	*sandboxEnabled*, or run *mcpvisor connect* _name_. Such an entry isn't
	probed. In mcpvisor's own config, each of these is a problem.

	It is a warning if servers stand in a file from which their client reads
	none, unless the client has servers of those names from another file.
	*doctor* looks for these in the home folder and the current folder, or among
	the files that you name:

	- Claude Code: _settings.json_, _settings.local.json_, _mcp.json_,
	  _.mcp.json_, _mcp\_servers.json_ and _claude\_desktop\_config.json_ in
	  _.claude_.
	- Gemini CLI: _mcp.json_ and _.mcp.json_ in _.gemini_.
	- Codex: _mcp.json_ and _config.json_ in _.codex_.
	- Cursor: _.mcp.json_ and _settings.json_ in _.cursor_.
	- Copilot CLI: _~/.copilot/mcp.json_.

_command_
	The program isn't executable, or one of these is missing: the program,
	its #! interpreter, its script, its folder, or the mcpvisor in front of it.

	The fix says where the program is, if one of these has installed it: nvm,
	fnm, Volta, nodenv, mise, asdf, pyenv, rbenv, SDKMAN, conda, pnpm, Bun,
	Deno, Cargo, Go, .NET, Nix or Homebrew. *doctor* also looks in
	_~/.local/bin_. If the program is on your *PATH* only through such a folder,
	that is a warning, because an editor that is started from the desktop may
	not have the folder on its *PATH*. For a server that mcpvisor launches, it is
	enough that the login shell finds the program, and *doctor* asks that shell
	too.

	*doctor* tries the mcpvisor in each prefix as *adopt* does, once for each
	program and set of options; see *THE PREFIX* in *mcpvisor-adopt*(1). A
	failure is a problem. A program inside a project's folder is run only if you
	name the project's file with *-c*.

	*doctor* also reports a prefix on an entry that is launched elsewhere; see
	*OTHER MACHINES* in *mcpvisor-adopt*(1). That is a problem if the prefix has
	a path of this machine, and a warning if it has a plain name. In a file that
	VS Code syncs, a path is only a warning.

	It is also a warning if an entry has two supervisors, because the command
	behind its prefix runs mcpvisor again. *mcpvisor adopt --undo* removes the
	outer prefix.

_container_
	It is a problem if *docker*, *podman* or *nerdctl* lacks *-i* or is given
	*-t*. Each of these is a warning:

	- mcpvisor can't stop the container, because the command uses *exec* or
	  *compose*, or is behind *sudo* or *ssh*.
	- The container's name will still be taken at the next start.
	- The container has a fixed *--name* or a fixed port on the host, so a
	  second window can't start it. That is fine behind *connect --share
	  single*.
	- The entry has *maxMemory*, which doesn't see a container's memory.

## In probed servers

_handshake_
	The server exits, stays silent, refuses the handshake in both eras or fails
	*tools/list*, or its answers lack something that a client needs. Its last
	lines of output are shown. If they point to a half-installed folder in npm's
	_\_npx_, the fix names it.

	It is also a problem if the TypeScript SDK would refuse the answer to the
	handshake or to *tools/list*: a field has the wrong type, as a null
	*nextCursor* or *instructions* has; the *protocolVersion* is unknown; or the
	message has a member besides *jsonrpc*, *id* and *result*, even a null *error*.

	A breach of JSON-RPC is reported too, such as an answer without *jsonrpc*, to
	a notification, twice in a row, or after other text on the same line. That is
	only a warning if mcpvisor launches the entry.

_tool_
	MCP rules out something in a tool, or a widely used client refuses it. Each
	rule makes one finding, which describes the first tool that breaks it and
	names others. These are problems:

	- The name is empty, is longer than 128 characters, or has a character other
	  than ASCII letters, digits, underscores, hyphens and dots.
	- Two tools have the same name.
	- A field has the wrong type, as a null *description* has, or the type of
	  *inputSchema* isn't _object_. In the legacy era, that also goes for
	  *outputSchema*, and a top-level property's schema may not be a boolean. The
	  TypeScript SDK refuses the whole list for any of these.
	- A schema is not valid JSON Schema: it has an unknown *type*, a common keyword
	  with the wrong kind of value, or a local *$ref* that leads nowhere. This is
	  not a full validation.
	- *outputSchema* has a *$ref* to another document, or a *pattern* with a group
	  or an escape that JavaScript lacks, such as _(?P<name>...)_. The TypeScript
	  SDK refuses the whole list for these too.
	- An array in *inputSchema* has no *items*, as is usual for a Python tuple. VS
	  Code refuses such a tool.
	- *inputSchema* has *oneOf*, *anyOf* or *allOf* at its top level. Claude's API
	  refuses that.
	- An argument's name is longer than 64 characters, or has a character that a
	  tool's name may not have. Claude's API refuses that too.

	It is a warning if a tool's name has a dot or more than 64 characters. MCP
	allows both, but OpenAI's API and some clients don't.

_stdout_
	The server prints something other than JSON-RPC on stdout. This is a
	warning.

_stdin_
	The server is still running 2 s, or its *eofTimeout*, after the end of its
	input. Without mcpvisor, it would outlive a client that crashes. This is a
	warning.

## In supervisors

_failing_
	A supervised server is in the state _backoff_ or _failed_. It is a warning
	if one failed at launch in the last day and hasn't started well since; see
	*CRASHES* in *mcpvisor*(7). That warning is left out if the server answers a
	probe, or has a problem of the kind _command_ or _handshake_. With *-c*, it is
	given only for the servers that are examined.

_unshared_
	Sessions of one server have separate processes because their variables
	differ. This warning names the variables, and the *adopt* command that gives
	them to *--drop-env*.

_outdated_
	The daemon is an older version or build than this binary, or the daemon's
	binary has been replaced. This is only a warning for a *run*, or if this
	binary is the older of the two.

	It is also a warning if the adopted entry of a *run* or *connect* has been
	edited since the client launched it. Only the client can launch the new
	entry. *doctor* doesn't see a change inside a variable such as _${NAME}_, or
	the removal of a variable from *env*.

_unresponsive_
	A supervisor refuses to answer, or doesn't answer within 4 s.

## On the machine

_inotify_
	No inotify watches or instances are left. From nine tenths of either limit,
	this is a warning. The finding names the program that holds the most.

_runtime_
	The runtime folder has the wrong owner or mode, can't be written, or has too
	long a path.

_leftover_
	A server's processes are still running, and its supervisor and keeper were
	both killed.

_stale_file_
	Nobody listens on a socket, or the record of a tree has outlived the tree.
	This is a warning.

_orphan_
	A server that mcpvisor didn't start has been adopted by another parent, or
	nothing can write to its stdin any more. This is a warning.

_duplicate_
	A server that mcpvisor didn't start is running more than once, with the same
	arguments and in the same folder. This warning gives the memory of all
	copies but the largest. The figure is a sum of resident sizes, so it counts
	shared pages more than once.

For _orphan_ and _duplicate_, a process counts as a server if it runs the
command of an examined entry, or a package, project or program that has "mcp" as
a word in its name. A process that reads from a terminal doesn't count.

# PROBING

A probe runs programs, so it covers only the user's own files and those named
with *-c*. That *doctor* finds a project's file is not consent to run it.

A probed server gets the environment of a server that is started by name, which
may be less than its client gives it; see *ENVIRONMENT* in *mcpvisor*(5). A
command after *--* gets your whole environment.

A server has 30 s for the handshake, and as long again for all pages of its
tools, unless it is given a *startTimeout*. A first *npx* download can take
longer than that.

No tool is called, no *build* is run and no log is written. A lazy server is
really started, and its profile is neither read nor written.

Servers are probed in parallel. A server that several files define in the same
way is run once. A server is skipped if its command has a problem, or if it has
*share: single* and is already running.

# FIXING

*--fix* does the clean-up that every supervisor does when it starts; see
*STOPPING* in *mcpvisor*(7). It sends SIGKILL to a process only if both of these
are true:

- The process, or one of its ancestors, has an *MCPVISOR_TREE* variable that
  matches a record in this runtime folder.
- The supervisor that the record names is dead.

Processes are identified by pid and start time, so a reused pid is safe. Spared
programs stay. Orphans and duplicates are only listed, and no config is changed.

# SELF-TEST

*--self-test* runs this binary in front of a built-in server, and checks
promises 1 to 3 of *mcpvisor*(7). It takes a few seconds, touches nothing but
its scratch folders under *$TMPDIR* or _/tmp_, and exits with status 1 if a
check fails. Its output ends with the limits that apply to this build, this
machine and the current folder; see *mcpvisor-platforms*(7).

With *--json*, it prints {*passed*, *checks*, *backEnd*, *limits*}. Each check
is {*promise*, *claim*, *failure*}, where *failure* is null if the check passed.

# JSON

*problems*, *warnings*
	How many there are, not counting those that were fixed.

*files*
	The config files that were examined.

*unsupervised*
	The servers that mcpvisor doesn't supervise, each with the reason, as in
	*mcpvisor-adopt*(1). The text names them too. They are neither problems nor
	warnings.

*probes*
	With *--probe*, one object for each entry. It has *server*, *file*,
	*skipped* (the reason, or null) and *answerMs*. That is the time from the
	server's start to its handshake, or null if the probe failed or was skipped.
	For a command after *--*, *file* is null.

*findings*
	One object for each finding, with problems first. Each has all of these
	fields:

[[ *Field*
:< *Meaning*
|  *kind*
:  a word from *FINDINGS*
|  *severity*
:  _problem_ or _warning_
|  *text*
:  what is wrong, for a person to read
|  *mend*
:  the fix, for a person to read
|  *server*, *file*
:  what the finding concerns, or null
|  *output*
:  lines that the server printed
|  *processes*
:  each with *pid*, *ageMs*, *memoryBytes* and *command*
|  *savingBytes*
:  the memory that the fix would free
|  *fixed*
:  whether *--fix* has fixed it

For an _orphan_ or a _duplicate_, each of the *processes* is the top of a tree,
and has the memory of that whole tree.

# EXIT STATUS

*0*
	No problem is left.

*1*
	A problem is left. A command that can't be run is one.

*2*
	The usage is wrong.

After SIGINT, SIGTERM or SIGHUP, a probe stops its servers, and *doctor* ends by
the same signal with no report.

# SEE ALSO

*mcpvisor-guide*(7), *mcpvisor*(1), *mcpvisor*(5)
