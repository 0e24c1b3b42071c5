mcpvisor-adopt(1)

# NAME

mcpvisor-adopt - put mcpvisor in front of the servers in a client's config

# SYNOPSIS

*mcpvisor adopt* [*--json*]++
*mcpvisor adopt* [_options_] _file_|*--all* [*--* _server-option_...]++
*mcpvisor adopt* [_options_] _name_ [_file_] [*--* _server-option_...]++
*mcpvisor adopt* [_options_] *--hook claude-code* [_name_] [*--* _server-option_...]++
*mcpvisor uninstall* [*--yes*] [*--dry-run*]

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
restart the client.

Without a _name_, a _file_, *--all* or *--hook*, *adopt* changes nothing. It
lists the configs that it finds for this user and this folder, and names every
server that is not supervised, with the reason; see *SERVERS THAT ARE NOT
SUPERVISED*.

The client goes on reading its own file, filling in its own variables and asking
whether to trust the servers. The file may be in any dialect of *mcpvisor*(5),
and *-c* reads it the same way before and after. In _.claude.json_, the servers
of every project are adopted. Servers that are switched off are adopted too, and
stay off.

# OPTIONS

*--all*
	Change every config of this user and this folder, and every other that is
	adopted already, with one question for all. *adopt* first prints a summary:
	the files and servers that change, and the servers that stay unsupervised.
	To see the diff, answer *d*, or give *--dry-run*. A file that git tracks is
	skipped. If one file fails, the others are still changed. *--all* can't be
	combined with an option that names a server.

*--hook claude-code*
	Supervise every stdio server of Claude Code, wherever it is defined. See *THE
	HOOK FOR CLAUDE CODE*.

*--only* _name_
	Change only this server, and any server that another option names.
	Repeatable. A name selects every entry that has it.

*--lazy*, *--no-lazy*
	Add *--lazy* to each prefix, or remove it. A lazy server has no process
	while nobody uses it. See *SLEEP* in *mcpvisor*(7).

*--idle-stop* _time_|*off*
	Add *--idle-stop* to each prefix, or remove it. A later *adopt* leaves this
	and *--lazy* as they are.

*--unset* _option_
	Remove a server option, such as *call-timeout*, from each prefix.
	Repeatable.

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
	Remove the prefixes, or the hook. See *UNDOING*.

*-y*, *--yes*
	Don't ask. This is required if stdin is not a terminal.

*-n*, *--dry-run*
	Show the change, and write nothing.

*--json* [*--reveal*]
	Print JSON. See *JSON*.

*-h*, *--help*
	Show the options.

# SERVER OPTIONS

Any of the *SERVER OPTIONS* of *mcpvisor*(1) but *--name* may follow a "--",
spelt as for *run*. Its value replaces the one in the prefix. The value of a
repeatable option is added to those that are there. All but *--share* and
*--dev* may also stand before the "--".

The options go to the server _name_, or to those that *--only*, *--share* or
*--dev* names, or else to all. Without a _file_, _name_ means that server in
every file where it is adopted, in every file that *--all* would change, and in
the hook. A single word is taken for a _file_ if it has a slash, begins with a
dot, ends in _.json_, _.jsonc_ or _.toml_, or names a file. With server options,
a program of that name doesn't count.

*adopt* changes nothing if the server would not start with the options that
result. A value is written as you give it, so the client fills in any variable
in it.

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

Give one server a time limit for its calls, and take that away again:

```
mcpvisor adopt weather -- --call-timeout 2m
mcpvisor adopt weather --unset call-timeout
```

Put a file back as it was:

```
mcpvisor adopt --undo ~/.cursor/mcp.json
```

# SERVERS THAT ARE NOT SUPERVISED

*adopt* and *doctor* name each such server, say why, and give the command that
would supervise it, if there is one. They look in these places:

- the configs of this user and this folder, and every file that was adopted;
- the configs of each other project in which Claude Code has been used;
- the plugins of Claude Code and Codex, and the extensions of Gemini CLI and
  Claude Desktop, that are switched on;
- the extensions of VS Code and Cursor that say that they provide servers. Only
  the provider's name is known, and a disabled extension is named too.

An update replaces a plugin's files, so *adopt* never edits those. Nor does it
write an entry that overrides another by its name, because clients then ignore
the rejections and tool exclusions of the first. So only Claude Code's plugins
can be supervised, by the hook.

The layouts of Claude Desktop, VS Code and Cursor have not been tried with those
clients.

# THE HOOK FOR CLAUDE CODE

*adopt --hook claude-code* reaches the servers that a prefix can't: those of
plugins, those in files that git tracks, and those that you add later. It sets
*CLAUDE_CODE_SHELL_PREFIX* in _~/.claude/settings.json_ to a small script, and
changes no other file of Claude Code's. It is never turned on unasked.

Claude Code runs its servers, its hooks and its Bash calls through that script.
A command counts as a server only if Claude Code doesn't mark it as a child
session, it is one plain command, and the first thing on its stdin is a JSON-RPC
message. The script then puts *mcpvisor run* in front of it, unless it runs
mcpvisor already. All else is run by the shell that would have run it. Claude
Code still approves, denies and names each server by its own entry.

The server has the name of its entry, which mcpvisor finds by comparing the
command with Claude Code's files. If no entry fits, the name comes from the
server's package or project.

Server options apply to all servers or, with _name_, to one. *--undo* with a
_name_ has the hook leave that server alone, and the _name_ without *--undo*
takes it in again. An entry that has a prefix keeps its own options.

Claude Code runs only one shell prefix. So *adopt* refuses if another is set in
your environment, or in the settings for this folder. In another project whose
settings have a prefix of their own, the hook does nothing.

If the script were missing, every Bash call and server would fail, and blocking
hooks would block nothing. So the script needs no mcpvisor: if that is gone or
broken, it runs each command as it is. For the same reason, *--undo* and
*uninstall* keep the script, and say so, while Claude Code or a process that it
started is running. Run them again afterwards, or delete the script.

*doctor* reports a hook whose script or mcpvisor is missing. Each
*CLAUDE_CONFIG_DIR* has a hook of its own, and *--undo --all* takes them all out.

Two things differ with the hook: every command has *CLAUDE_CODE_SHELL_PREFIX*
among its variables, and the parent of a hook's shell is another shell. Once
mcpvisor is gone, servers are started through bash, which changes a few
variables such as *PS1*. Claude Code's sandbox has not been tested with the hook.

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

*--undo --all* also reaches every file that was ever adopted, wherever it is and
even if git tracks it, and the hook. It names each prefix that stays.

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
the form of each prefix, or in a file that is on record as adopted, by its
*--name*. A command line that *adopt* split into words stays split. An *args*
that was empty is left out, except for Zed, which requires it.

# UNINSTALLING

*mcpvisor uninstall* lists what it will do, and asks. It then takes these steps,
in an order in which every server can still start if it is killed. Run it again
to finish.

. It undoes every file that was adopted, any other that it finds to name the
  copy of the binary, and the hook.
. It stops the daemon.
. It removes the folders that mcpvisor caused in npm's cache, the profiles, logs,
  counts and failures, the token, and the copy of the binary.
. It removes the record of adopted files, and the backups.

It removes only what mcpvisor made. Your _servers.json_ stays, as do a prefix in
a file that was never adopted, and a file of yours beside the logs, the backups
or the copy. A folder such as _~/.local/state_ goes only if it is empty and was
made for mcpvisor. A folder in npm's cache stays if a server is running from it,
or keeps files there.

If a file can't be undone, *uninstall* keeps its backups, goes on with the rest,
and exits with status 1. The copy of the binary stays while any config names it.
A file that you have moved can't be found, so *uninstall* names the place where
it was before it asks. Answer no, and undo that file first.

The servers of a client that is still open go on running, and store nothing
more, unless they run under release 0.1.0. *uninstall* doesn't remove the
program that you installed, but ends by saying how to.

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
	The folders that *npx* adds to *PATH* don't count, here or below.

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
	whether it tracks a file, *adopt* fails and leaves that file as it is. The
	npm package's *mcpvisor* is a shell script that becomes the binary, so no
	Node process stays in front of the server.

## When it names a copy

An update is likely to move a binary that is beneath a folder named
_node_modules_, _extensions_ or _.cache_. A client in a Flatpak can't reach a
binary in _/usr_. In these cases, every file that git doesn't track names the
copy that *mcpvisor install* makes. The same happens if you run *adopt* from
that copy.

*adopt* makes the copy, and says so. Updates reach it in two ways. Any command of
a newer mcpvisor that you run replaces it, except for *run*, *connect*, *rpc*
and a dry run. And if it came from a global npm package, the first launch of a
server after an update of that package replaces it, and runs the new one. A
newer copy is never replaced by an older.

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

*adopt* refuses a file that is read-only, has other hard links, or is mounted by
itself, as in a container. It also refuses if it can't keep the file's owner or
make a backup. *--dry-run* still shows the edit, so that you can make it by hand.

# JSON

By itself, *--json* prints the list as {*configs*, *unsupervised*}. Each config has
*client*, *scope* (user or project), *file*, *servers* and, if it is broken,
*problem*. Each server has *name*, *state* (direct, run, connect, left or
faulty) and, where they apply, *project* and *reason*. Each server in
*unsupervised* has *name*, *client*, *file*, *plugin*, *reason* and *mend*, which
is a command. Those that don't apply are null.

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

_~/.local/state/mcpvisor/adopted/_
	One small file for each config that is adopted, which holds its real path and
	nothing else. A config that is missing here is known by its backups.

_~/.local/share/mcpvisor/bin/mcpvisor.origin_
	The size and times of the npm package's binary that the copy was made from
	and, on a second line, its path. You may delete it.

_~/.local/share/mcpvisor/hooks/claude-code_
	The hook's script. For another *CLAUDE_CONFIG_DIR*, its name ends in a digest.

_claude-code.json_, in the same folder
	The hook's record, as {*version*: 1, *settings*, *program*, *on*, *options*,
	*servers*, *made*}. *settings* is the file that names the script, and
	*program* is the mcpvisor that the script runs. *on* is false while the script
	is only kept. *options* is a list of words. *servers* has such a list for each
	server with options of its own, or null for one that is left alone. *made*
	lists what *adopt* had to create, and *--undo* removes if it is empty: the
	settings' _folder_, their _file_, its _object_, or the _env_ in that.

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

*Devin*
	_mcp_config.json_ and _config.json_ in _CONFIG/devin_ and in _.devin_; the
	same with _.local.json_ in _.devin_. Devin itself has not been run.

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
	broken or couldn't be changed. With *--hook*, another prefix is set.

*2*
	The usage is wrong, there is no terminal to ask on, the file is broken, or a
	server that you named can't be adopted. Also, an entry is faulty and no
	other entry could be adopted.

*4*
	No server has a name that you gave.

# SEE ALSO

*mcpvisor-guide*(7), *mcpvisor*(1), *mcpvisor*(5)
