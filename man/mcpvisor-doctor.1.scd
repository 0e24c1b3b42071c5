mcpvisor-doctor(1)

# NAME

mcpvisor-doctor - find what is wrong with MCP servers, and say the mend

# SYNOPSIS

*mcpvisor doctor* [*-c* _FILE_]... [*--probe*] [*--fix*] [*--json*]

*mcpvisor doctor --self-test* [*--json*]

# DESCRIPTION

*doctor* examines config files, mcpvisor's supervisors and this user's
processes. Unless told to, it starts no server, and ends and removes nothing.

Without *-c* it reads the user's config and each client's file that it finds, in
the home folder and in the current one; *mcpvisor adopt* lists the same files.
Disabled and remote entries are passed over. One that its client launches on
another machine or system is examined only for a prefix.

```
$ mcpvisor doctor
examined /home/me/.cursor/mcp.json

problem: git in /home/me/.cursor/mcp.json: uvx: command not found in PATH=/bin
  mend: install it, give its full path, or add its folder to PATH

1 server in 1 file: 1 problem, 0 warnings
```

A _problem_ is known to be wrong. A _warning_ may do no harm, or rests on a
guess. Secrets are masked in both. If no server is lazy, a tip points to *adopt --lazy*.

# OPTIONS

*-c*, *--config* _FILE_
	Examine this file, laid over the user's config, and look for no others.
	A project's file, such as _shop/.mcp.json_, has its project's folder for a
	workspace, as it does for its client. Repeatable; each file's entries are
	examined, even where another has the same names.

*--probe*
	Also start each server, greet it, ask for its tools and stop it with its
	whole tree. See *PROBING*.

*--fix*
	End each _leftover_ and remove each _stale_file_. See *FIXING*.

*--self-test*
	Examine mcpvisor itself instead. See *SELF-TEST*.

*--json*
	Print one object. See *JSON*.

*-h*, *--help*
	Show a summary.

# FINDINGS

_config_
	A file or an entry can't be read, or has a doubtful key. A bad entry in a
	file that was only found is a warning, since its client may know what
	mcpvisor doesn't. So is an unset variable in a client's file, which skips the probe. Of
	_.claude.json_, only the user's and this project's entries count.

	In a client's file, found or named, an entry may need an input from its editor,
	have *sandboxEnabled*, or be *mcpvisor connect* _name_. Its probe is skipped. In
	mcpvisor's own config each of these is a problem.

_command_
	The program isn't executable, or something is missing: the program, its #!
	interpreter, its script, its folder, or the mcpvisor in front of it. The mend
	says where a version manager or installer has it: nvm, fnm, Volta, nodenv,
	mise, asdf, pyenv, rbenv, SDKMAN, conda, pnpm, Bun, Deno, Cargo, Go, .NET,
	Nix, Homebrew or _~/.local/bin_. It is a warning if only such a folder puts
	it on your *PATH*, which an editor started from the desktop may not have.

	The mcpvisor in front of an adopted entry is run with that entry's options and
	*--help*, once for each program and set of options. It is a problem if that can't be
	run, is too old for an option, or doesn't answer within 5 s. A program inside a
	project's folder is run only if you name the project's file with *-c*.

	A prefix is also named if its entry is launched elsewhere; see *OTHER MACHINES* in
	*mcpvisor-adopt*(1). That is a problem if the prefix has a path of this machine, and a
	warning if it has a plain name. In a file that VS Code syncs, a path is a warning.

_container_
	A problem if *docker*, *podman* or *nerdctl* lacks *-i* or is given *-t*. A warning if
	mcpvisor can't stop the container: with *exec* or *compose*, or behind *sudo* or
	*ssh*. A warning too for a name that the next start will find taken, and for a
	*maxMemory*, which doesn't see a container's memory.

_handshake_
	A probed server exits, stays silent, refuses the handshake in both eras, or
	fails _tools/list_; or its answers lack what a client needs. Its last lines are shown.

_stdout_
	A probed server prints something other than JSON-RPC on stdout.

_inotify_
	No watches or instances are left; a warning from nine tenths of either limit.
	The program that holds most is named.

_runtime_
	The runtime folder has the wrong owner or mode, can't be written, or has too
	long a path.

_outdated_
	The daemon is an older version or build than this binary, or its own binary
	has been replaced. A warning for a *run*, and if this binary is the older.

	Also a warning for a *run* or *connect* whose adopted entry has been edited since
	its client launched it. Only the client can launch the new one. An edit
	inside a variable such as _${NAME}_, or the removal of one from *env*, is not seen.

_unresponsive_
	A supervisor refuses to answer, or doesn't within 4 s.

_failing_
	A supervised server is in _backoff_ or _failed_.

_unshared_
	Sessions of one server have a process each, because their variables differ.
	A warning that names them, for *--drop-env*.

_leftover_
	Processes of a server whose supervisor and keeper were both killed.

_stale_file_
	A socket that nobody listens on, or the record of a tree that is gone. A
	warning.

_orphan_
	A server that mcpvisor didn't start has been adopted by another parent, or
	nothing can write to its stdin any more. A warning.

_duplicate_
	One such server runs more than once, with the same arguments in the same
	folder. A warning, with the memory of all copies but the largest. That is a
	sum of resident sizes, which counts shared pages more than once.

For the last two, a process counts as a server if it runs the command of an
examined entry, or a package, project or program with "mcp" as a word of its
name. One that reads from a terminal doesn't count.

# PROBING

A probe runs programs, so it takes only the user's own files and those named
with *-c*. Finding a project's file is no consent to run it.

A server gets the environment of a named server (see *mcpvisor*(5)), which may
be less than its client gives it. It has 30 s for each answer, unless its entry
changes *startTimeout*; a first *npx* download can take longer. No tool is
called, no *build* is run and no log is written. A lazy server is really started: its
profile is neither read nor written.

Servers are probed side by side, and one that several files define alike is run
once. One whose command has a problem is skipped, as is one with *share: single*
that is running.

# FIXING

*--fix* does what any starting mcpvisor does. It sends SIGKILL to a process only
if that, or an ancestor, carries the *MCPVISOR_TREE* marker of a record in this
runtime folder, and the supervisor named there is dead. It goes by pid and start
time, so a reused pid is safe. Spared programs stay.
A process that has cleared its environment and left its parent can't be found.

Orphans and duplicates are only listed, and no config is changed.

# SELF-TEST

*--self-test* puts this binary in front of a built-in server, in scratch folders under *$TMPDIR* or
_/tmp_, and tries promises 1 to 3 of *mcpvisor*(7). It takes a few seconds, touches nothing else, and
exits 1 if a check fails. The server has a helper that detaches itself and ignores SIGTERM. Both hold a
file lock, so it is the kernel that says whether either is left.

It ends with the limits that apply to this build, this machine and the current folder; see
*mcpvisor-platforms*(7). With *--json* it prints {*passed*, *checks*, *backEnd*, *limits*}, where a check
is {*promise*, *claim*, *failure*}, and *failure* is null if it held.

# JSON

*problems*, *warnings*
	How many there are, less those that were fixed.

*files*
	The config files that were examined.

*probes*
	With *--probe*, one object for each entry: *server*, *file*, *skipped* (why,
	or null) and *answerMs* (from its start to its handshake; null if it failed
	or was skipped).

*findings*
	Problems first. Each has all the fields below.

[[ *Field*
:[ *Meaning*
|  *kind*
:  a word from *FINDINGS*
|  *severity*
:  _problem_ or _warning_
|  *text*, *mend*
:  what is wrong and what to do, for a person
|  *server*, *file*
:  what it concerns, or null
|  *output*
:  lines that the server printed
|  *processes*
:  each with *pid*, *ageMs*, *memoryBytes* and *command*
|  *savingBytes*
:  the memory that the mend would free
|  *fixed*
:  whether *--fix* has mended it

For an _orphan_ or a _duplicate_, each of *processes* is the top of a tree, with
the memory of the whole.

# EXIT STATUS

0 if no problem is left, 1 if one is or a probe was interrupted, 2 for bad
usage.

# SEE ALSO

*mcpvisor*(1), *mcpvisor*(5)
