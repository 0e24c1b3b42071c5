mcpvisor-adopt(1)

# NAME

mcpvisor-adopt - put mcpvisor in front of the servers in a client's config

# SYNOPSIS

*mcpvisor adopt* [*--json*]++
*mcpvisor adopt* [_options_] _file_|*--all*++
*mcpvisor adopt --undo* [_options_] _file_|*--all*

# DESCRIPTION

*adopt* edits a client's config so that the client launches its servers through
mcpvisor. It puts a _prefix_ before the command of each stdio server:

```
-"command": "node",
-"args": ["dist/index.js"]
+"command": "mcpvisor",
+"args": ["run", "--name", "notes", "--", "node", "dist/index.js"]
```

*adopt* shows the diff and what would be watched for each server, and asks
before it writes. Running it twice is the same as running it once. Afterwards,
restart the client. You may add any of the *SERVER OPTIONS* of *mcpvisor*(1) to
a prefix by hand, before the "--".

Without a _file_ or *--all*, *adopt* only lists the configs that it finds for
this user and this folder, and how each of their servers is launched.

The client goes on reading its own file, filling in its own variables and asking
whether to trust the servers. The file may be in any dialect of *mcpvisor*(5),
and *-c* reads it the same way before and after. In _.claude.json_, the servers
of every project are adopted. Servers that are switched off are adopted too, and
stay off.

# OPTIONS

*--all*
	Change every config that *adopt* finds, with one question for all. A file
	that git tracks is skipped and named. If one file fails, the others are
	still changed. *--all* can't be combined with an option that names a server.

*--only* _name_
	Change only this server, and any server that another option names.
	Repeatable. A name selects every entry that has it.

*--lazy*, *--no-lazy*
	Add *--lazy* to each prefix, or remove it. A lazy server has no process
	while nobody uses it. See *SLEEP* in *mcpvisor*(7).

*--idle-stop* _time_|*off*
	Add *--idle-stop* to each prefix, or remove it. A later *adopt* leaves this
	and *--lazy* as they are.

*--share* _name_
	Use *connect* instead of *run* for this server, so that clients share its
	process. Repeatable. A later *adopt* leaves the server shared.

*--unshare* _name_
	Go back to *run* for this server. Repeatable. Unless *--share* is also
	given, only the servers that are named change.

*--dev* _name_, *--no-dev* _name_
	Add *--dev* to this server's prefix, or remove it. Repeatable. *adopt*
	suggests *--dev* for each server whose code is watched. It lets the model
	bypass the client's permissions for single tools; see *DEV MODE* in
	*mcpvisor*(7).

*--undo*
	Remove the prefixes. See *UNDOING*.

*-y*, *--yes*
	Don't ask. This is required if stdin is not a terminal.

*-n*, *--dry-run*
	Show the change, and write nothing.

*--json* [*--reveal*]
	Print JSON. See *JSON*.

*-h*, *--help*
	Show the options.

# EXAMPLES

Preview the change to all your configs, and then make it:

```
mcpvisor adopt --all --lazy --dry-run
mcpvisor adopt --all --lazy
```

Supervise only one server of a project:

```
mcpvisor adopt --only weather .mcp.json
```

Supervise all servers of one client, and share one of them between windows:

```
mcpvisor adopt --share weather ~/.cursor/mcp.json
```

Put a file back as it was:

```
mcpvisor adopt --undo ~/.cursor/mcp.json
```

# ENTRIES THAT ARE LEFT ALONE

*adopt* names each entry that it leaves alone, with the reason. It never changes
an entry that:

- is a remote server, or belongs to an editor's extension;
- is launched on another machine or system (see *OTHER MACHINES*);
- has *sandboxEnabled*;
- already runs mcpvisor in another way, such as *mcpvisor connect* _name_, or
  behind *npx*, *env*, *sh -c* or another launcher;
- only switches a server of another file on or off;
- has a command that is in *deniedMcpServers*, because a prefix would hide it
  from that list;
- has a command that can't be understood, or that is a Windows path.

It changes the following entries only if you name them, as with *--only*, and
then it prints a warning:

- an entry in a file that VS Code syncs (see *OTHER MACHINES*);
- an entry with VS Code's *dev.debug*, which works only without a prefix;
- an entry that would no longer match an allowlist of commands, so that the
  client would refuse to launch it.

*adopt* reads two kinds of allowlist. One is a *serverCommand* in
*allowedMcpServers*, in Claude Code's settings or in
_/etc/github-copilot/managed-settings.json_. The other is an *identity* in
_/etc/codex/requirements.toml_. It can't see an allowlist that a client gets
over the network.

# UNDOING

*--undo* removes each prefix that *adopt* added, and keeps all other edits. If
there were no other edits, the file is byte for byte what it was. Options that
you have added to such a prefix are removed with it, and a warning lists them.

A prefix also counts as added by *adopt*, wherever it came from, if it has
exactly the form given under *THE PREFIX*, with the entry's own name and no
other option. There is one exception. If such a prefix was already there before
the *adopt* that you are undoing, the first *--undo* keeps it. A further
*--undo*, with nothing else to take back, removes it.

Any other prefix stays unless you name its server with *--only*. That applies to
a prefix that was there before *adopt*, that was added by hand since, or that
has lost its *--name*. If *adopt* changed the program of such a prefix, or
switched it between *run* and *connect*, that change is taken back.

*--undo* works without a backup, as in a teammate's clone. It then goes only by
the form of each prefix. A command line that *adopt* split into words stays
split. An *args* that was empty is left out, except for Zed, which requires it.

# THE PREFIX

The prefix is the only thing that marks an entry as adopted. It has this form:

```
PROGRAM run|connect --name NAME [--lazy] [--dev]
        [--idle-stop TIME] --
```

In the name, *$*, *{* and control characters become *\_*, so that no client
expands it. A name that starts with *-* or *~* is written as *--name=*_name_.
*adopt* warns if *--name* differs from the entry's name, as after a rename, or
if the command behind the prefix runs mcpvisor again. If the entry's *command*
is a whole command line, it is split into words.

## Which program it names

*In a user's file*
	The program is an absolute path, because an editor that is started from the
	desktop has a minimal *PATH*. A link on *PATH* is preferred to the binary
	that it leads to. If mcpvisor moves, run *adopt* again to correct the path.

*In a project's file*
	The program is plain *mcpvisor* if that is on the entry's *PATH*, and
	otherwise the absolute path. If you later give an entry a *PATH* without
	mcpvisor, run *adopt* again.

*In a file that git tracks*
	Such a file counts as a project's file even if it is in no known place. The
	program is plain *mcpvisor* even if that isn't on your *PATH*, with a
	warning. Another warning says that your teammates will need mcpvisor too. An
	entry that sets its own *PATH* without mcpvisor still gets the absolute
	path, because it couldn't start otherwise. If git doesn't say within 10 s
	whether it tracks a file, *adopt* fails and leaves that file as it is.

## When it names a copy

An update is likely to move a binary that is beneath a folder named
_node_modules_, _extensions_ or _.cache_. A client in a Flatpak can't reach a
binary in _/usr_. In these cases, every file that git doesn't track names the
copy that *mcpvisor install* makes. The same happens if you run *adopt* from
that copy.

*adopt* makes the copy, or replaces an older copy, and says so. It keeps a newer
copy.

No copy can run if the home folder is mounted noexec. *adopt* then names the
binary of a global npm package, or else an mcpvisor on *PATH* that an update
won't move, and prints a warning. If there is neither, it changes nothing. Set
*XDG_DATA_HOME* to a folder in which programs may run, and try again.

## The program is tried first

Before *adopt* writes a prefix, it runs the program with the prefix's options
and *--help*, which starts no server. This finds a program that can't be run,
doesn't answer within 5 s, or is too old to know an option.

If the program fails, the prefix names the mcpvisor that you ran instead, and a
warning says why. *adopt* doesn't do that in a file that git tracks, or if you
wrote the program as a relative path or with a variable. It then leaves the file
as it is, and its error gives the cause and the fix.

A program inside a project's folder is run only if you have named the project's
file and agreed to the change. Neither *--dry-run* nor *--all* runs it.

# OTHER MACHINES

A prefix names a program on this machine, so *adopt* leaves an entry alone if
its client launches it anywhere else. These are such entries:

- Zed's entries with *"remote": true*.
- Codex's entries whose *environment_id* or *experimental_environment* is not
  _local_.
- Every entry in a Windows client's file, as seen from WSL. That is a file in
  _AppData_ or _ProgramData_, or under a name that starts with a dot in a
  Windows user's folder, even if it is reached through a link.
- An entry whose command is a Windows program: *wsl*, *cmd*, *powershell*, or an
  _.exe_, _.cmd_ or _.bat_ file.

An entry such as *ssh host server* or *docker exec* runs its command here, so it
is adopted. A project's file on a Windows drive is adopted too, with a warning
that only clients in WSL can then start its servers.

VS Code's Settings Sync copies a user's _mcp.json_ to their other machines.
While the sync is on, *adopt* leaves that file's entries alone. If all of those
machines have mcpvisor, name each server with *--only*. Its prefix then has
plain *mcpvisor*, if that is on *PATH*. *adopt* can't see other ways of copying
a file between machines, or a sync that is turned on later.

If one of these entries already has a prefix, *mcpvisor doctor* names it, and
*--undo* removes the prefix.

These rules follow the source code of Zed, Codex and VS Code. They were tested
on files that are laid out as those clients and WSL lay them out, and not with
the clients themselves.

# THE PREVIEW

To show what would be watched, *adopt* assumes that a server without *cwd* runs
in its project's folder or, for a user's file, in the current folder. In fact
the client chooses the folder. The client also goes on acting on its own
*dev.watch* or *watchPaths*.

The diff is for reading, not for *patch*(1). Very long lines are cut, and the
following are masked, even inside a shell's script:

- the values of *env*, of headers, of variables that a command sets (*env*
  _A_=_b_, *-e* _A_=_b_) and of keys such as *auth*, unless they are short or
  plainly harmless;
- credentials in URLs, in Go's DSNs or after *-u*;
- any word that is named or shaped like a key, token or password;
- anything in quotes in a comment;
- the value of a JSON key that a later key overrides.

# HOW THE FILE IS WRITTEN

Only the bytes of the command and its arguments change. Comments, order, layout,
line endings and encoding stay as they are, as do the file's mode, owner,
extended attributes and symbolic links. If a JSON key appears twice, *adopt*
edits the last, which is the one that counts. It parses the result again before
writing it.

The new file is written beside the old file and renamed over it. If the old file
has changed since the diff was shown, it is left alone. Close the client first:
clients take no lock, and a client that holds its config in memory can write the
old entries back later.

If *adopt* is killed, the file and its backups are still whole. The next *adopt*
of that file removes the temporary file, _.NAME.mcpvisor-tmp_.

*adopt* refuses a file that is read-only or has other hard links. It also
refuses if it can't keep the file's owner or make a backup. *--dry-run* still
shows the edit, so that you can make it by hand.

# JSON

Without a _file_, *--json* prints the list as {*configs*}. Each config has
*client*, *scope* (user or project), *file*, *servers* and, if it is broken,
*problem*. Each server has *name*, *state* (direct, run, connect, left or
faulty) and, where they apply, *project* and *reason*.

With a _file_, *--json* needs *--yes* or *--dry-run*, and prints {*file*,
*changed*, *servers*, *diff*, *warnings*}. The diff is a list of lines, with
secrets masked. *--reveal* adds *text*, which is the whole new file.

# FILES

_~/.local/state/mcpvisor/backups/PATH/N.bak_
	A plain copy of the file as it was before each change, with mode 0600.
	_PATH_ is the file's absolute path with links resolved, and _N_ counts up
	from 1. The first copy and the latest nine are kept, and a _.gitignore_
	keeps them out of git. The copies hold the file's secrets. You may delete
	them at any time.

_left_ and _unadopted_, in the same folder
	The file as *adopt* last left it, and the same file without any of the edits
	that *adopt* has made. *--undo* compares these two.

## Where adopt looks for configs

A relative path is in the current folder. The list uses these abbreviations:

_CONFIG_
	*$XDG_CONFIG_HOME*, or else _~/.config_. For VS Code, Cursor, Windsurf, Kiro
	and Claude Desktop, also macOS's _~/Library/Application Support_.

_USER_
	The folder _User_ of each VS Code. It is in _CONFIG/Code_, in the
	corresponding folders of Insiders, OSS and VSCodium and of their Flatpaks,
	in _~/.vscode-server/data_ and similar folders, in code-server's data
	folder, and under *$VSCODE_PORTABLE*.

_STORE_
	The folder _globalStorage_ in each _USER_, and in the _User_ folders of
	Cursor, Windsurf and Kiro.

These are the files of each client:

*Claude Desktop*
	_CONFIG/Claude/claude_desktop_config.json_

*Claude Code*
	_.claude.json_ in *$CLAUDE_CONFIG_DIR* or the home folder; _.mcp.json_

*Cursor*
	_~/.cursor/mcp.json_; _.cursor/mcp.json_

*VS Code*
	_mcp.json_ in _USER_ and in each of _USER/profiles_; _.vscode/mcp.json_

*Roo Code*
	_STORE/rooveterinaryinc.roo-cline/settings/mcp_settings.json_;
	_.roo/mcp.json_

*Cline*
	*$CLINE_MCP_SETTINGS_PATH*, else _settings/cline_mcp_settings.json_ in
	*$CLINE_DATA_DIR* or _CLINE/data_; the same in
	_STORE/saoudrizwan.claude-dev_; _CLINE/mcp.json_; _.cline/mcp.json_. _CLINE_
	is *$CLINE_DIR*, else _~/.cline_.

*Windsurf*
	_~/.codeium/windsurf/mcp_config.json_

*Gemini CLI*
	_.gemini/settings.json_ in *$GEMINI_CLI_HOME* or the home folder, and in the
	current folder

*Zed*
	_CONFIG/zed/settings.json_, and its Flatpak's; _.zed/settings.json_

*opencode*
	_opencode.json_ or _opencode.jsonc_ in _CONFIG/opencode_, _~/.opencode_ and
	*$OPENCODE_CONFIG_DIR*; _CONFIG/opencode/config.json_; *$OPENCODE_CONFIG*;
	_opencode.json_ or _opencode.jsonc_ in the current folder or its
	_.opencode_, and likewise in the folders above it within a git repository

*Codex*
	_config.toml_ in *$CODEX_HOME*, else in _~/.codex_; _.codex/config.toml_

*Copilot CLI*
	_mcp-config.json_ in *$COPILOT_HOME*, else in _~/.copilot_;
	_.github/mcp.json_

*Kiro*
	_settings/mcp.json_ and the files of _agents_, in _~/.kiro_, *$KIRO_HOME*
	and _.kiro_

*Amazon Q*
	_mcp.json_, _default.json_ and the files of _agents_ and _cli-agents_, in
	_~/.aws/amazonq_ and _.amazonq_

# EXIT STATUS

*0*
	The file was changed, or there was nothing to change.

*1*
	You answered no, the program for a prefix doesn't work, or the file couldn't
	be replaced. The file is unchanged. With *--all*, one of the files was
	broken or couldn't be changed.

*2*
	The usage is wrong, there is no terminal to ask on, the file is broken, or a
	server that you named can't be adopted. Also, an entry is faulty and no
	other entry could be adopted.

*4*
	The file has no server with a name that you gave.

# SEE ALSO

*mcpvisor-guide*(7), *mcpvisor*(1), *mcpvisor*(5)
