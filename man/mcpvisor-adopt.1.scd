mcpvisor-adopt(1)

# NAME

mcpvisor-adopt - put mcpvisor in front of the servers in a client's config

# SYNOPSIS

*mcpvisor adopt* [*--json*]

*mcpvisor adopt* [_options_] _file_|*--all*

*mcpvisor adopt --undo* [_options_] _file_|*--all*

# DESCRIPTION

With no _file_, lists the configs that clients keep for this user and this
folder, and how each of their servers is launched.

With a _file_, puts a prefix before the command of each stdio server in it:

```
-"command": "node",
-"args": ["dist/index.js"]
+"command": "mcpvisor",
+"args": ["run", "--name", "notes", "--", "node", "dist/index.js"]
```

The client goes on reading its own file, filling its own variables and asking
whether to trust them. *adopt* shows the diff and what each server would have
watched, then asks. Doing it twice is the same as once. Afterwards, options of
*mcpvisor run*, such as *--watch*, may be added before the *--*.

The file may be in any dialect of *mcpvisor*(5), and *-c* reads it the same before
and after. In _.claude.json_ the servers of every project are adopted. Servers that
are switched off are adopted too, and stay off.

# OPTIONS

*--all*
	Takes every config in that list, with one question for all. A file that git tracks
	is skipped, and named. One that fails doesn't hold up the others. It goes with no
	server's name.

*--lazy*, *--no-lazy*
	Adds *--lazy* to each prefix, or takes it out. A lazy server has no process until it
	is called, from its second launch on. That doesn't suit one that must be up before
	any call, as for a browser extension that dials in: follow with *--no-lazy --only*
	_name_. See *SLEEP* in *mcpvisor*(1).

*--idle-stop* _time_|*off*
	Likewise for *--idle-stop*. A later *adopt* leaves both as they are.

*--only* _name_
	Changes this server and no other, but for those that another option
	names. Repeatable. A name means every entry that has it.

*--share* _name_
	Uses *connect* instead of *run* for this server, so that clients share its
	process. Repeatable. A later *adopt* leaves it shared.

*--unshare* _name_
	Goes back to *run* for this server. Repeatable. Without *--share*, no server
	changes but those that are named.

*--dev* _name_, *--no-dev* _name_
	Adds *--dev* to this server's prefix, or takes it out. Repeatable. It is suggested for each
	server whose code is watched. It lets the model past the client's permissions for single
	tools; see *WRITING A SERVER* in *mcpvisor*(1).

*--undo*
	Removes the prefix. See *UNDOING*.

*-y*, *--yes*
	Doesn't ask. It is needed when stdin is not a terminal.

*-n*, *--dry-run*
	Shows the change, and writes nothing.

*--json*
	Prints the list as _{"configs": [...]}_. Each config has *client*, *scope*
	(user or project), *file*, *servers*, and *problem* if it is broken. Each server
	has *name* and *state* (direct, run, connect, left or faulty), and where they
	apply *project* and *reason*.

*--json* [*--reveal*] _file_
	With *--yes* or *--dry-run*, prints {*file*, *changed*, *servers*, *diff*, *warnings*}. The
	diff is a list of lines, with secrets masked. *--reveal* adds *text*, the whole new file.

*-h*, *--help*
	Shows the options.

# THE PREFIX

The prefix is _program_ *run*|*connect* *--name* _name_ [*--lazy*] [*--dev*] [*--idle-stop* _time_] *--*,
and is all that marks an entry as adopted. In the name, *$*, *{* and control characters become *\_*, so that
no client expands it. One that starts with *-* or *~* is given as *--name=*_name_. A
whole command line in *command* is split into its words. There is a warning if
*--name* is not the entry's name, as after a rename.

In a project's file, _program_ is plain *mcpvisor* if that is on the entry's *PATH*. A file
that git tracks gets that name even if it is not on your *PATH*, with a warning; there is also a
warning that teammates would need mcpvisor too. A file in no known place counts as a project's
if git tracks it. An entry that sets a *PATH* without mcpvisor gets the absolute path, as it
couldn't start otherwise; if it gets such a *PATH* later, run *adopt* again.

In any other file it is an absolute path, because an editor started from a
desktop has a bare *PATH*. A link on *PATH* is preferred to the binary that it leads
to. After mcpvisor has moved, run *adopt* again to mend the path.

A binary beneath a folder named _node_modules_, _extensions_ or _.cache_ is taken to be one that
an update will move, and one in _/usr_ is out of reach for a client in a Flatpak. *adopt* then
names the copy that *mcpvisor install* makes, in every file that git doesn't track. It makes that
copy, or replaces an older one, and says so. A newer copy stays. When you run the copy, it
names itself in the same files.

No copy can run if the home folder is mounted noexec. *adopt* then names the binary of a global npm
package, or else a lasting mcpvisor on *PATH*, with a warning. If there is neither, it changes
nothing: set *XDG_DATA_HOME* to a folder in which programs may run.

These entries are left alone, and named with the reason:

- remote servers, and those of an editor's extension;
- those that are launched on another machine or system (see *OTHER MACHINES*);
- those with *sandboxEnabled*;
- those that run mcpvisor in another way, as *mcpvisor connect* _name_ does;
- those that only switch a server of another file on or off;
- those whose command is in *deniedMcpServers*, from which a prefix would hide it;
- those whose command can't be made out, or is a Windows path.

These are left alone too, unless you name them, as with *--only*. They are then adopted with a
warning:

- those in a file that VS Code syncs (see *OTHER MACHINES*);
- those with VS Code's *dev.debug*, which works only without a prefix;
- those that an allowlist of commands would no longer match, so that the client would not
  launch them.

The allowlists that *adopt* reads are a *serverCommand* in *allowedMcpServers*, in Claude Code's
settings or _/etc/github-copilot/managed-settings.json_, and an *identity* in
_/etc/codex/requirements.toml_. One that a client gets over the network can't be seen.

What is shown as watched assumes that a server without *cwd* runs in its project's
folder or, for a user's file, in the current one. The client decides that, and
it still acts on its own *dev.watch* or *watchPaths*.

The diff is for reading, not for *patch*(1). Very long lines are cut, and secrets
are masked, in a shell's script too:

- unless short or plainly harmless, the values of *env*, of headers, of variables
  that a command sets (*env* _A_=_b_, *-e* _A_=_b_), and under a key such as *auth*;
- credentials in URLs, in Go's DSNs or after *-u*;
- any word that is named or shaped like a key, token or password;
- whatever a comment quotes, and the value of a JSON key that a later one
  overrides.

# THE PROGRAM IS TRIED FIRST

Before *adopt* writes a prefix, it runs that program with the prefix's options and *--help*, which
starts no server. This finds a program that can't be run, that doesn't answer within 5 s, or that is
too old to know an option.

If the program fails, the prefix gets the path of the mcpvisor that you ran, and a warning says why.
That is not done in a file that git tracks, nor for a program that you wrote as a relative path or
with a variable. The file then stays as it is, and the error names the cause and the fix.

A program inside a project's own folder is run only if you have named the project's file and agreed
to the change. Neither *--dry-run* nor *--all* runs it.

# OTHER MACHINES

A prefix names a program on this machine, so *adopt* leaves alone an entry that its client launches
anywhere else:

- Zed's entries with *"remote": true*;
- Codex's entries whose *environment_id* or *experimental_environment* is not _local_;
- every entry of a Windows client, as WSL sees its file: one in _AppData_ or _ProgramData_, or under
  a name that starts with a dot in a Windows user's folder, also when a link leads there;
- an entry whose command is a Windows program: *wsl*, *cmd*, *powershell*, or an _.exe_, _.cmd_ or
  _.bat_ file.

An entry such as *ssh host server* or *docker exec* runs its command here, and is adopted. So is a
project's file on a Windows drive, with a warning that only clients in WSL can then start its servers.

VS Code's Settings Sync copies a user's _mcp.json_ to their other machines. While it is on, the
entries of that file are left alone. If all of those machines have mcpvisor, name each server with
*--only*. Its prefix then has plain *mcpvisor*, if that is on *PATH*. Other ways of copying a file
between machines, and a sync that is turned on later, are not seen by *adopt*.

If such an entry has a prefix already, *mcpvisor doctor* names it, and *--undo* takes it out.

These rules follow the source code of Zed, Codex and VS Code. They were tested on files laid out as
those clients and WSL lay them out, and not with the clients themselves.

# WRITING

Only the bytes of the command and its arguments change. Comments, order, layout,
line ends and encoding stay, as do the file's mode, owner, extended attributes
and symbolic links. Of two equal JSON keys the last, which is the one that
counts, is edited. The result is read back before it is written.

The new file is written beside the old and renamed over it. Just before that,
the old is compared with what was shown, and is left if it has changed. Clients
take no lock, so one that holds its config in memory can still write the old
entries back later: close it first.

If *adopt* is killed, the file is whole, and so is each backup. Its next run on that
file removes the temporary one, _.NAME.mcpvisor-tmp_, and moves a
_.mcpvisor-XXXXXX_ that an earlier release left to the backups' folder.

A file is refused if it is read-only, if it has other hard links, or if its owner
can't be kept or its backup made. *--dry-run* still shows the edit to make by hand.

# UNDOING

*--undo* removes each prefix that *adopt* put there, and keeps all other edits. If
there were none, the file is byte for byte what it was. Options that have been
added to such a prefix go with it, and a warning lists them.

A prefix that is exactly in the form of *THE PREFIX*, with the entry's own name and
no other option, counts as put there by *adopt*, wherever it came from. The one
exception is a prefix that was already there before an *adopt* that is now being
undone. That stays, and a further *--undo*, with nothing else to take back, removes
it.

Any other prefix stays, unless *--only* names its server: one that was there before
*adopt*, one that has been added since, and one that has lost its *--name*. If *adopt*
changed the program or the verb of a prefix that stays, that is changed back.

It needs no backup. Without one, as in a teammate's clone, it goes by the form
alone. A command line that was split then stays split, and an *args* that was empty
is left out, except for Zed, which requires it.

# FILES

_~/.local/state/mcpvisor/backups/PATH/N.bak_
	A plain copy of the file as it was before each change, with mode 0600. _PATH_
	is the file's absolute path with links resolved, and _N_ counts up from 1. The
	first copy and the latest nine are kept. They are under *$XDG_STATE_HOME* if
	that is set, and a _.gitignore_ keeps them out of git. They hold the file's
	secrets, and may be deleted at any time.

_left_ and _unadopted_, in the same folder
	The file as *adopt* last left it, and the same without any edit that *adopt* has
	made. *--undo* goes by these two.

The list looks for these. _CONFIG_ is *$XDG_CONFIG_HOME*, else _~/.config_. _USER_ is the
folder _User_ of each VS Code: in _CONFIG/Code_ and those of Insiders, OSS and VSCodium;
in the same as a Flatpak; in _~/.vscode-server/data_ and its like; in code-server's
data folder; and under *$VSCODE_PORTABLE*. _STORE_ is _globalStorage_ in each of them,
and in those of Cursor, Windsurf and Kiro. For these and Claude Desktop, macOS's
_~/Library/Application Support_ counts as _CONFIG_ too.

*Claude Desktop*
	_CONFIG/Claude/claude_desktop_config.json_

*Claude Code*
	_.claude.json_ in *$CLAUDE_CONFIG_DIR* or the home folder; _.mcp.json_

*Cursor*
	_~/.cursor/mcp.json_; _.cursor/mcp.json_

*VS Code*
	_mcp.json_ in _USER_ and in each of _USER/profiles_; _.vscode/mcp.json_

*Roo Code*
	_STORE/rooveterinaryinc.roo-cline/settings/mcp_settings.json_; _.roo/mcp.json_

*Cline*
	*$CLINE_MCP_SETTINGS_PATH*, else _settings/cline_mcp_settings.json_ in
	*$CLINE_DATA_DIR* or _CLINE/data_; the same in _STORE/saoudrizwan.claude-dev_;
	_CLINE/mcp.json_; _.cline/mcp.json_. _CLINE_ is *$CLINE_DIR*, else _~/.cline_.

*Windsurf*
	_~/.codeium/windsurf/mcp_config.json_

*Gemini CLI*
	_.gemini/settings.json_ in *$GEMINI_CLI_HOME* or the home folder, and in this one

*Zed*
	_CONFIG/zed/settings.json_, and its Flatpak's; _.zed/settings.json_

*opencode*
	_opencode.json_ or _opencode.jsonc_ in _CONFIG/opencode_, _~/.opencode_ and
	*$OPENCODE_CONFIG_DIR*; _CONFIG/opencode/config.json_; *$OPENCODE_CONFIG*; the first
	two in this folder or its _.opencode_, and likewise above it in a git repository

*Codex*
	_config.toml_ in *$CODEX_HOME*, else in _~/.codex_; _.codex/config.toml_

*Copilot CLI*
	_mcp-config.json_ in *$COPILOT_HOME*, else in _~/.copilot_; _.github/mcp.json_

*Kiro*
	_settings/mcp.json_ and the files of _agents_, in _~/.kiro_, *$KIRO_HOME* and _.kiro_

*Amazon Q*
	_mcp.json_, _default.json_ and the files of _agents_ and _cli-agents_, in
	_~/.aws/amazonq_ and _.amazonq_

# EXIT STATUS

*0*
	The file was changed, or there was nothing to change.

*1*
	The answer was no, the program for a prefix doesn't work, or the file could not be
	replaced. It is as it was. With *--all*, one of the files was broken or could not be
	changed.

*2*
	Bad usage, no terminal to ask on, a broken file, a named server that can't be
	adopted, or a faulty entry where no other could be adopted.

*4*
	The file has no server of a name that was given.

# SEE ALSO

*mcpvisor*(1), *mcpvisor*(5)
