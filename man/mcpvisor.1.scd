mcpvisor(1)

# NAME

mcpvisor - supervise MCP stdio servers

# SYNOPSIS

*mcpvisor run* [_options_] *--* _command_...++
*mcpvisor connect* [_options_] *--* _command_...++
*mcpvisor connect* _name_ [*-c* _file_]...++
*mcpvisor serve* [*-c* _file_]...++
*mcpvisor status* [_name_] [*--watch*]++
*mcpvisor start*|*stop*|*restart*|*wait*|*logs* _name_++
*mcpvisor tools* _name_ [_tool_]++
*mcpvisor call* _name_ _tool_ [_json_ | _key_=_value_...]++
*mcpvisor resources* _name_ [_uri_ [_key_=_value_...]]++
*mcpvisor prompts* _name_ [_prompt_ [_key_=_value_...]]++
*mcpvisor trace* [_name_]++
*mcpvisor events*|*reload*|*shutdown*|*metrics*|*check*|*install*++
*mcpvisor rpc* [*--all*]++
*mcpvisor adopt* [_file_ | *--all*]++
*mcpvisor doctor*

# DESCRIPTION

mcpvisor stands between an MCP client and a stdio server. It reloads the server
when its code changes, restarts it after a crash, keeps the client's session
through both, and leaves no process behind. With *--lazy* the server has no process
until it is called. It speaks both protocol eras: the *initialize* handshake, and the
stateless 2026-07-28.

Each command has *--help*. *mcpvisor --version* prints the version.

# COMMANDS

*run* [_options_] *--* _command_...
	Supervise one server for the client on stdio. It needs no daemon and no
	config. Stdin may be a pipe, a socket or a file. When stdin and stdout are a
	terminal it is a console instead; see *TRYING A SERVER*. With *--http* it serves
	HTTP instead; see *mcpvisor-http*(7).

*connect* [_options_] *--* _command_...++
*connect* _name_ [*-c* _file_]...
	The same for the client, but the server lives in the daemon and is shared.
	The daemon starts on demand. The client's session outlives a daemon that is
	killed or replaced. If no daemon can be had, *connect* warns and behaves as
	*run*. A _name_ comes from a config file; without *-c*, it may also come
	from a file that the daemon already has.

*serve* [*-c* _file_]...
	Run the daemon in the foreground, and start every enabled server. It takes
	over from a daemon that was started on demand. Beside another *serve* it
	exits 1 and names its pid. SIGHUP reads the config again. SIGTERM lets calls
	in flight finish, and their answers be read; SIGINT or a second signal doesn't. With *--http* it also
	serves them over HTTP; see *mcpvisor-http*(7).

*rpc* [*--all*]
	Speak *mcpvisor-control*(7) on stdio, with the daemon, which starts on
	demand; with *--all*, with every *run* too. What it registered is released when it ends.

*status* [_name_] [*--watch*]
	Show each process: its state, pid, uptime, restarts, sessions, the PSS of its
	whole tree with a total, why it last stopped, when it next tries, and what keeps
	it from being shared or from sleeping. The state may also show as *asleep*,
	*unresponsive*, or *building* while its *--build* runs. With a _name_, also what
	it watches and who uses it. It names a supervisor whose binary has since been
	replaced. *status --json* exits 0 even when nothing runs; in a sandbox that
	denies the sockets, it exits 5.

	*--watch* keeps one screen of every server's state, memory, clients, calls in
	flight and last call. It redraws at each event, and each second. *q* or Ctrl-C
	ends it; Ctrl-Z does nothing. A narrow terminal loses columns from the right.

*start* _name_ [*-c* _file_]...
	Start a server now, even one that is asleep, and wait until it has answered. One
	that no supervisor has is started in the daemon, and stays until it is stopped.

*stop* _name_
	Stop it, and wait until its whole tree is gone. Its clients stay connected,
	and they and new ones get errors until a *start* or *restart*. A daemon
	forgets that when it ends.

*restart* _name_
	Replace its process under its clients. A build that has failed, or is still
	running, runs again.

*wait* _name_ [*--state* *ready*|*stopped*]
	Wait until it is ready with its latest files, or has stopped. One that is asleep
	is both.

*logs* _name_ [*-f*|*--follow*] [*-n*|*--lines* _count_]
	Show the last lines (100) of what it printed and what happened to it, even
	after its supervisor has gone.

*events* [_name_]
	Follow every supervisor's events, including supervisors that start later.

*tools* _name_ [_tool_] [*-c* _file_]...
	List a server's tools, to the last page, or describe one.

*call* _name_ _tool_ [_json_ | _key_=_value_...] [*-c* _file_]...
	Call a tool, and print its result; progress goes to stderr, as do log
	messages in the legacy era, with the server's secrets masked. It exits
	1 if the result has *isError*, or is a JSON-RPC error. *--json* prints the
	result as the server wrote it, or {"error": ...}. See *TRYING A SERVER*.

*resources* _name_ [_uri_ [_key_=_value_...]] [*--complete*] [*-c* _file_]...
	List a server's resources and templates, or read one. A template's _{variables}_
	are filled from the values. With *--complete*, list the server's own suggestions for
	the last value instead.

*prompts* _name_ [_prompt_ [_key_=_value_...]] [*--complete*] [*-c* _file_]...
	The same for its prompts.

*trace* [_name_] [*--payloads*]
	Follow the messages between clients and servers, a line each: time, server,
	session, direction (-> is to the server), method, tool, request id and size,
	and for an answer its latency and outcome. Ids are the client's own; what
	mcpvisor says to greet or probe a server is not shown. *--payloads* adds up to 256 KiB
	of each message, with the server's own secrets masked, but not others that a
	message may hold. A slow reader loses lines, and is told
	how many on stderr. *mcpvisor-control*(7) has the fields of *--json*.

*metrics*
	Print every supervisor's metrics; see *mcpvisor-telemetry*(7).

*reload*
	Have the daemon read its config files again. It exits 2 if one is broken or
	an entry is bad. Edits apply without it.

*shutdown*
	Stop the daemon and its servers. Each *connect* comes back on its client's
	next request.

*check* [*-c* _file_]... [*--reveal*]
	Validate config files and show their servers, with secrets masked unless
	*--reveal* is given. It judges the files, not whether the programs exist.

*adopt* [_file_ | *--all*]
	Put mcpvisor in front of a client's servers, or take it out again; see
	*mcpvisor-adopt*(1).

*install*
	Copy this binary to _~/.local/share/mcpvisor/bin/mcpvisor_, unless a newer version is
	there, and print that path. Run it after updating a package that *adopt* was run from.
	If the copy can't run there, as in a home folder that is mounted noexec, the command fails
	and changes nothing; *XDG_DATA_HOME* names another place.

*doctor*
	Find what is wrong, and say the mend; see *mcpvisor-doctor*(1).

The control commands reach the daemon and every *run* of this user. A _name_
means all the processes of that name in the nearest workspace around the current
folder, or else in the only workspace that has it. An id from *status* means one
process.

*--json*
	Print JSON; for *logs*, *events* and *trace*, one object a line.

*--no-wait*
	Give the command, and don't wait for its outcome.

*--timeout* _time_
	How long to wait for the outcome (150s; for a guest such as *call*, no limit). A
	command that a later, opposite one overtakes exits 1.

*-c*, *--config* _file_
	Any client's config file, laid over the user's own; see *mcpvisor*(5).

# SERVER OPTIONS

These are for *run* and *connect --*. Each has a key in *mcpvisor*(5). Times and
sizes carry a unit: 50ms, 2s, 5m, 1h; 512KiB, 64MiB.

*--name* _name_
	What to call it. The default comes from its package or project.

*-w*, *--watch* _path_
	A file, folder or glob whose changes restart it. Repeatable. See *WATCHING*.

*--no-watch*
	Watch nothing.

*--ignore* _glob_
	Paths not to watch, beside version control, dependency and cache folders,
	logs, databases and editors' temporary files. Repeatable. Without a slash it
	matches a name at any depth.

*--poll*
	Scan for changes instead of waiting for events. See *WATCHING*.

*--build* _command_
	A shell command to run after a change, before the restart. It needs
	*--watch*.

*--dev*
	For a server that an agent is writing. See *WRITING A SERVER*.

*--debounce* _time_
	The quiet that ends a burst of changes (50ms).

*--backoff* _time_, *--backoff-max* _time_
	The first and the longest delay between tries (1s, 30s).

*--max-failures* _count_
	Failures in a row before it counts as *failed* (10).

*--start-timeout* _time_
	From the first message sent to its answer (120s; a cold *npx* can take most
	of that).

*--hold-timeout* _time_
	How long a request other than *initialize* waits for a start (50s; clients
	give up at 60s).

*--drain-timeout* _time_
	How long calls in flight may take before a stop (10s).

*--eof-timeout* _time_, *--stop-timeout* _time_
	From closing its stdin to SIGTERM, and from there to SIGKILL (2s, 3s).

*--kill* *tree*|*group*
	*group* leaves alone whatever has left the server's process group.

*--spare* _program_
	A program that is left alone, with all beneath it, once it has left the
	server's process group. Repeatable. See *WHAT IS SPARED*.

*--share* *session*|*workspace*|*single*
	See *SHARING*.

*--drop-env* _name_, *--pass-env* _name_
	A variable that the server doesn't get, so that it keeps no sessions apart; or
	one that a shared server gets though it differs from window to window.
	Repeatable, and _PREFIX_\* names many.

*--linger* _time_
	How long a server started on demand outlives its last session (30s).

*--lazy*
	Answer the handshake and the lists from a stored profile, and start the server
	at its first call. See *SLEEP*.

*--idle-stop* _time_
	Stop a server that has been quiet for this long. Its sessions stay, and the next
	call wakes it. What it kept in memory is lost, and the model is told so. Off by
	default. See *SLEEP*.

*--keep-launcher*
	Let *npx* or *npm* stay beside the server. See *LAUNCHERS*.

*--health-interval* _time_
	Probe a server after its handshake, and then while it is idle; three misses in
	a row restart it. One that answers requests but has answered no probe gets a
	warning instead, and no more probes. Off by default.

*--hang-timeout* _time_
	Replace a server that sends nothing for this long after a request, though
	it is probed. Off by default. See *HEALTH*.

*--call-timeout* _time_
	Cancel a call that has had no answer or progress for this long. The call fails, and
	the server stays. Off by default. See *HEALTH*.

*--max-memory* _size_
	Replace a server, between calls, when its tree's PSS is above this. Off by default.

*--session-idle* _time_
	When an idle HTTP session expires (30m).

*--max-message* _size_
	The longest message (64MiB). Past it, or past 10,000 levels of nesting, its
	request gets an error.

*--otlp-file* _path_, *--otlp-endpoint* _url_
	Export spans; see *mcpvisor-telemetry*(7). For *run* and *serve*.

*-q*, *--quiet*; *-v*, *--verbose*
	Report only trouble, or every change of state. The server's own stderr is
	copied to ours either way. Also for *serve*.

# TRYING A SERVER

The console greets the server, lists its tools and gives a prompt. After a reload
it shows which tools were added, changed or removed. Logs print above the prompt.

_tool_ [_json_ | _key_=_value_...]
	Call it. Quotes and backslashes are as in a shell, and JSON needs none and may
	go on over lines. Tab completes tools, arguments and their choices. Ctrl-C cancels the call.

*:again* or *!!*, *:tools* [_tool_], *:restart*, *:help*, *:quit*
	The colon may be left out unless a tool has that name. Ctrl-D leaves too, as
	does Ctrl-C twice on an empty line.

*:resources* [_uri_ [_key_=_value_...]], *:prompts* [_prompt_ [_key_=_value_...]]
	As the commands. Tab completes names, and asks the server for values.

*:subscribe* _uri_, *:unsubscribe* _uri_, *:level* _level_, *:roots* [_folder_]...
	Follow a resource; set the log level; show or set the roots, which start as the
	current folder.

*:send* _method_ [_json_ | _key_=_value_...]
	Make any request, and show the raw answer.

*:save* _file_
	Write the last result's images, sounds and blobs. After the first they get -2, -3 and
	so on, and only _file_ itself is overwritten.

When the server asks, the console is the user and the model: a form is filled in field by
field, a URL is shown to open, and a sampling request is answered with a line. A question
that comes between calls waits for Enter. A tool that runs only as a task is called as one.
A result's *structuredContent* is shown unless its text says the same, and annotations
follow it.

Keys are those of *editline*(7), and _~/.editrc_ is read. The last 1,000 lines
are kept beside the server's log, but for those that seem to hold a secret.
Ctrl-Z suspends the console. After *bg* it goes on supervising, and *fg* brings the
prompt back. Ctrl-S does nothing, since held output would stall supervision.

In the console and for *call*, a value gets the type that the tool's schema has
for it, so *zip=01234* stays a string. With no schema it is JSON if it can be.
_key_*:=*_json_ is taken as it is, *a.b=1* reaches into an object, and a repeated
key fills a list. A value of the wrong type or a misspelt key is refused, with
status 2; a JSON object is sent unchecked.

*tools*, *call*, *resources* and *prompts* use any process of that name, a ready one first.
If there is none, the daemon starts one from the user's config or the *-c* files. They wait
for the latest build, or get its failure. All but *tools* take these:

*--answer* _text_
	For the server's next question: the model's reply to sampling; or for an elicitation
	_accept_, _decline_, _cancel_, or the form's values as JSON or as _key_=_value_ words in
	one argument. Repeatable, in order.

*--root* _folder_
	A root to give it. Repeatable. In the legacy era, a client's roots come first.

*--save* _file_
	As *:save*.

They are guests: the process keeps its clients' handshake and era, and a client
that was alone is treated as if it still were. They declare capabilities only for
*--answer* and *--root*, and a legacy server learns of those only if that guest is the first
to greet it. Without them a guest's question is refused. If a client has a call in flight
too, it gets the question. A guest that comes before any client has spoken greets the
process itself. The client's first request then has it replaced, and a guest that is still
there is told to try again.

Text from a server is shown with its control characters escaped. Only *--json*,
when it doesn't go to a terminal, gives the very bytes.

# WRITING A SERVER

Some agents never list tools again, or keep a tool's first schema, and all drop a server
that is broken at launch. With *--dev*:

- Two more tools are listed. *mcpvisor_tools* gives the current tools with their schemas.
  *mcpvisor_call* {name, arguments} calls any of them, with *structuredContent* turned into
  text. That gets round a client's permissions for single tools. A server's own tool of
  either name wins, with a warning.
- A tool whose MCP Apps *visibility* lacks _model_ is not shown by *mcpvisor_tools*, named in
  the note, or called by *mcpvisor_call*. The client's own list and its direct calls of that
  tool pass unchanged. As only a list says whom a tool is for, *mcpvisor_call* fails while the
  server's _tools/list_ does.
- The first result after the tools have changed ends with a text that names what was added,
  changed or removed. It waits for a result without *structuredContent*, beside which Claude
  Code drops text. A call waits up to 3 s for the new list.
- If the server can't start, or fails its handshake or its list, mcpvisor refuses *server/discover* and accepts *initialize*
  itself, with tools, resources and prompts. Calls get the error without waiting for a retry,
  and the mend is announced. A server that has only the modern era can't follow that
  handshake, and needs a reconnect.

# DEBUGGING

A server is under a debugger if a process of its tree is traced, or has Node's _--inspect_
(also in *NODE_OPTIONS*), debugpy or Java's JDWP agent. *status* says so. The start, hang
and health timeouts, *--idle-stop*, *--max-memory* and a reload's drain then don't end it.
A call that waits behind it gets that reason after the hold timeout. *stop*, *restart* and
the client's leaving end it as usual, as does an edit while no call is in flight. An
inspector that is opened later, as by SIGUSR1, is not seen.

```
mcpvisor run -- node --inspect dist/index.js
mcpvisor run -- python3 -m debugpy --listen 127.0.0.1:5678 server.py
```

Both have been run, with breakpoints. VS Code attaches with these entries of _launch.json_,
which follow its documentation and have not been run. The first attaches again after each
reload.

```
{"name": "Node", "type": "node", "request": "attach", "port": 9229, "restart": true}
{"name": "Python", "type": "debugpy", "request": "attach",
 "connect": {"host": "127.0.0.1", "port": 5678}}
```

# STOPPING AND CRASHES

A stop lets calls in flight finish, closes the server's stdin, sends SIGTERM and
SIGCONT, then SIGKILL, each only while something is still alive. The next process
starts only once the whole tree is dead. A tree that outlives SIGKILL shows as
*failed* until it is gone.

Each server runs under a keeper, a small process that adopts whatever the server
starts, however that detaches itself. If mcpvisor is killed, the keeper ends the
tree within a second, but for *WHAT IS SPARED*. If the keeper is killed, mcpvisor does. If both are killed
at once, the next mcpvisor to start finds the tree by its *MCPVISOR_TREE*
variable; it misses a process that has cleared its environment and lost its
parent.

*run* and *connect* end when stdin ends, when stdout is closed, on SIGTERM,
SIGINT or SIGHUP, and when their parent process dies. After a bare end of input,
the requests already read are still answered, within the drain timeout.

The server of a *run* gets the signal that its client sent, once, and its stdin stays
open for half a second more, so that it cleans up as it would without mcpvisor. A
client that signals the keeper is taken to be signalling the whole tree, which gets
no further SIGTERM for 2 s. If the server exits in that time, its restart waits as
after a second failure, since the client is about to leave; a child that a launcher
left to serve restarts at once. A server in the daemon gets the usual stop.

A server has ended when it exits or closes its stdout. A launcher may exit 0
before the first answer and leave its child to serve. A server that had been
ready restarts at once; further failures wait 1, 2, 4 ... 30 s, and a minute of
uptime forgives them. A change, *start* or *restart* tries at once. When it has
*failed*, a request tries at most once per longest delay. A server that exits 0
while idle is started again by the next request. No time passes for any timeout
while the machine sleeps.

A server that is lazy, or has slept, waits for a request in place of each delayed try,
since every start may open a login page. Until then it shows as *failed*. A *connect* that
has lost its daemon does try again by itself, and if the server has no profile, each of
those tries starts it.

# WHAT IS SPARED

Some of what a server starts is not its own, and doesn't end with it.

*The user's browser*
	A server that shows a login page may be what starts the browser, which then holds the
	user's other tabs. It is left alone, with all beneath it, unless it has a flag of
	automation or of a profile of its own, such as _--headless_, _--remote-debugging-port_,
	_--marionette_ or _--user-data-dir_. So Playwright's browser still ends. A flag on a launcher
	script counts for its browser, and the other way round, and Firefox's *MOZ_HEADLESS* and
	*MOZ_MARIONETTE* count as flags. A browser is known by its name: Chrome, Chromium, Edge,
	Brave, Firefox and their common relatives, in any edition, and also in a Flatpak. For
	another, use *--spare*.

*A helper that others are using*
	One window's server may detach a daemon that other windows' servers then talk to. When
	the first server sleeps, or its client leaves in any way, such a helper stays as long as a
	process outside the tree is connected to it. Its keeper stays with it, looks once a second,
	and ends it 2 s after the last such connection has closed. Only TCP and Unix
	connections to a socket that the helper listens on count, and none from another spared
	helper. A reload, a crash, *restart* and *stop* end the server's helpers whoever uses them.
	On Linux, what a spared helper writes to the server's stdout or stderr is discarded, at up to
	64 KiB a second.

*Programs that serve others*
	These are tmux, screen, ssh-agent, gpg-agent, mcpvisor's daemon and each program in
	*--spare*, once they have left the server's process group, and a container engine's own
	processes; see *CONTAINERS*.

The browser was tried with the real xdg-open and Chromium, beside Playwright's server. Other
browsers were tried only as stand-ins of the same name, and a Flatpak only as its command line.

# SLEEP

Clients start every server at launch, only to list it. A server's _profile_ is its answer
to the handshake and every page of its lists of tools, prompts, resources and templates,
as a fresh process gave them before its first call. With *--lazy* and a profile,
mcpvisor gives those answers itself, and answers *ping*, *logging/setLevel* and a listen
for list changes. Any other request starts the process, as do *start*, *tools*, *call* and
an edit of its files. Its lists are then compared with the profile, and what differs is
announced and stored.

With no profile the server starts at once, and leaves one. *status* and the log say why
there was none, down to the variable that differed; *--drop-env* mends that.
*mcpvisor*(7) says what a profile is good for, and where it is kept.

A list that failed is never stored, and is asked for again; that the server has no such
method (-32601) is stored. A server whose list of tools fails or is empty has no profile,
and *--idle-stop* doesn't stop it until it has been called, since nothing might wake it.

*--lazy* doesn't suit a server that must be up before any call, as for a browser
extension that dials in, or whose list of resources is live data. It is ignored, with
a warning, for one that declares *claude/channel*.

After *--idle-stop*, with or without *--lazy*, lists and pings don't wake a server.
Without *--lazy*, a *resources/list* that wasn't empty does.

An idle stop waits for work that outlasts its call:

- A task counts until it ends or its _ttl_ has passed. One with no _ttl_, or one of more
  than a week, counts until it has not been heard of for an hour.
- Processes that have appeared since the server's first call count while they use 2% of
  a core between them. They are watched for the idle time at a stretch, but for at least
  3 s and at most a minute, so they delay the stop by that much even when they are idle.

# LAUNCHERS

An idle *npm* is about half of an npx server's memory. So *npx*, *npm exec*, *npm start*
and *npm run* resolve and install as always, and then go: npm's *script-shell* setting
points at mcpvisor, which takes over the last command. The server gets the arguments,
variables, folder and limits that npm would have given it, and a parent that doesn't change.
Install scripts and the server see the user's own *script-shell*.

With *--keep-launcher*, and wherever there is doubt, the command runs as it was written and
npm stays. These are the doubts:

- The program, or the _node_ that runs it, is not the real one but a shim, as those of asdf,
  mise and Volta are. A shim may confine what it starts.
- npm is older than 9.1, or stands behind a wrapper such as *op run*.
- It has a flag that mcpvisor doesn't know, or _--call_, _--workspace_ or _--prefix_.
- The script has a _post_ script, or an _.npmrc_ leaves the user's shell unclear.
- npm calls its shell in a form that mcpvisor doesn't know, or with another user, sandbox,
  umask or priority than it was started with.

*pnpm*, *yarn* and *uvx* always stay. Every major version of npm from 6 to 12 has been run, as
have 8.13, 8.15, 8.19 and 9.0. The shims that were run are scripts of the tests' own.

# CONTAINERS

A *docker run*, *podman run* or *nerdctl run* that is given the server's stdin is the server,
also behind *env*, *sh -c* or a script. Whatever ends the tree has the engine stop that
container, through the same program, options and variables, and with the container's own stop
timeout: 10 s, unless *docker run* is given a _--stop-timeout_. With _--rm_ mcpvisor waits until
the container is removed, so that its name is free for the next. Without, the container is
only stopped, as it may hold data. A container that a tool starts for the user is not stopped,
and podman's own processes, such as conmon and its pause process, are never killed.

A restart and *stop* wait for the container. When the client has left or the server has gone
to sleep, *run* waits for a second, and the keeper stays to see the rest. A new launch of the
same command waits for that container if it has a name, a published port or a volume.

A command that is itself *docker run* is given a label that is unique to the tree:
_mcpvisor.tree=RANDOM_. Behind a wrapper nothing is added. While the server starts, the keeper
finds the *run -i* process that holds its stdin or stdout, and learns the container's id from
that process: for podman from the conmon that it is attached to, and for docker from the path
of its open request to the daemon, which the keeper reads in that process's memory. Where the
system forbids that, as macOS does, the engine is asked for the container with that _--name_,
or else for the only one of that image. If there are several, none is stopped, and a warning
says so.

An engine that doesn't answer within 10 s, or is 20 s late with a stop, keeps its container,
and a restart or *stop* then gives a warning. Where nothing waits for the container, the only
warning comes after 3 s without an answer, while the keeper is still trying.

This was run with podman 4.3.1, as root and rootless, and with Docker 20.10.24 in an emulated
machine, all from Debian 12. The docker client 28.2 was run against a stand-in for the engine,
as was the asking by name or image. nerdctl, Docker Desktop, podman's remote client and pasta
have not been run.

# HEALTH

After a cancellation, or 30 s of silence with a request in flight, the server is probed
once. If it is silent for 5 s more it is *unresponsive*, until it next speaks. That
restarts nothing.

With *--hang-timeout* the probe comes after half that time at most, and a server that
stays silent is replaced, even if the client has given up by then; calls still in flight
fail with that reason. A slow call is no hang while the
server answers probes. One that blocks while it works can't be told from one that hangs,
so give it more time than its slowest call takes. A server that answers requests but
not the probe that follows its handshake gets a warning, and is never restarted for
silence.

With *--call-timeout*, a call with no answer or progress for that long is cancelled at the
server, and fails with that reason. The server stays, and its late answer is dropped. A
call is a request for the server's work, such as a tool, a resource or a prompt; the
handshake, lists, listens and requests about a task have no limit. A server can report
progress only if the client asked for it. A call's time begins when a ready server is sent
it. It begins anew after the server has waited for that client to answer a question, after
mcpvisor has stopped reading for a slow client, and under a debugger.

With *--max-memory* the tree is weighed a second after it has worked, and otherwise every
10 s. A server above the limit is replaced as soon as it has no call or task in flight. New
calls wait up to the drain timeout for such a gap, and none is cut short. A process that a
call started is waited for as at an idle stop, unless the tree's size doubles meanwhile.

A server that passes the limit in its first 3 s, before any call, gives a warning, and is
replaced at twice that size. If two processes in a row pass it later with no call, the next
is started only for a request.

# WATCHING

With no *--watch*, mcpvisor watches the local script or binary that the command
runs in the end, that language's code files beneath its folder, and the packages of
the same workspace that it depends on. It always prints what it watches. It never
picks data files, an interpreter, an installed package, another checkout inside the
folder, or all of the home folder.

It reads, and never runs, what stands in front of the server:

- shell lines and wrapper scripts, which are watched too, with their *cd* and their
  variables;
- the scripts and tasks of npm, pnpm, yarn, bun, deno, composer, pdm, hatch, pixi,
  pipenv, mise, make and just, and their like;
- *npx*, *uv run*, *python -m*, *tsx*, *go run*, *cargo run* and their like;
- managers of versions, environments and secrets, such as *conda run*, *mise exec*,
  *direnv exec*, *dotenv* and *op run*. Behind a program that it doesn't know, it
  looks for an interpreter or a *--*.

Where that finds nothing, name the files with *--watch*. Even with *--quiet*, it warns
of these, with the mend, as *doctor* and *adopt* do:

- an entry script that is older than its TypeScript sources, by _tsconfig.json_;
- a watcher inside the command, such as *tsx watch* or *nodemon*, which hides crashes
  and skips the handshake;
- a launcher that runs a cached copy of the project, as *uvx --from .* does;
- *conda run* without _--no-capture-output_, which gives the server no stdin.

Only a change of content restarts the server. A request that arrives after a
write has finished is served by a process started after that write, or is told
why not:

- While the program or its entry script is missing or open for writing, a build
  is under way and the old process goes on serving. After 10 s, calls get an
  error that names the file.
- While *--build* fails, calls get its output. Saving a file tries again.
- A list within 1 s of our own announcement goes to the old process, so that the
  announcement can't drive a loop.

With no request waiting, a reload lets calls in flight finish, however long they
take. Reloads within a minute of each other wait 1, 2, 4 ... 30 s, but a request
skips the wait. A file that changes during a call or just after a start, before
five reloads in a row, is named in a warning, since the server may be writing it.

*--build* also runs before the first start, unless the entry script is newer than all
else that is watched, and the last build succeeded. A file edited while it runs causes another build, and ends this
one once it has taken 3 s and twice as long as the last. *restart* and *stop* end it too,
as do 10 minutes, or the start timeout if that is longer. inotify doesn't say who wrote a file, so a
watched file counts as the build's own output only if it sits with the entry
script, away from the sources, or once three builds in a row have written it.
Until then it costs an extra build, but no extra restart. So a source that is saved
during each of three builds in a row (ten, if it set them off) needs saving once
more. Where three builds in a row make files of new names, those that come or go there
during a build count as output too, with a warning.

A folder is polled, each second and before each request, if its file system may be
written from elsewhere (9p and WSL's _/mnt/c_, FUSE, NFS, SMB), if it can't be read just
now, or when inotify watches run out. *--poll* does so everywhere. Only that sees a write
through a hard link in a folder that isn't watched.

# RESTARTS AS THE CLIENT SEES THEM

A new process is given the client's handshake, log level, subscriptions and
listens. Lists that have changed are announced; for a watched or lazy server,
*listChanged* is advertised and *ttlMs* is 0, or clients wouldn't look. A
capability that the server gains reaches a client only when it reconnects. If the old
process asked for the client's roots, calls wait up to 1 s for the new one to ask, and
then up to 2 s for the answer.

A call that the server has answered with *input_required* and a *requestState* is in
flight until its client comes back, or for 5 minutes.

A server needn't answer *server/discover*. If it is silent for 3 s after that has left
its stdin, a modern client is served regardless, and one that probes over HTTP is told to
use *initialize*. On stdio, a probing client judges the silence for itself.
Notifications wait behind the answer to a client's handshake.

A request waits while the server starts, or for a try that is due within 10 s.
If that start fails, or the request is lost in a crash, it gets the exit status
and the last lines of stderr: as an *isError* result for a tool call, so that a
model reads it, and otherwise as error -32603. A list or read is tried once more.
A tool call never runs twice. What a process kept in memory is lost with it.

When a process is lost between calls, the model would go on as if nothing had happened.
So each session that had called it gets one more text item, after the server's own, in
its next tool result. It says that the server was restarted, why, and that what it had
in memory is gone. That follows a crash, the server's own exit, an idle stop, a limit, a
restart for other roots, and a daemon that was killed or replaced under *connect*. There
is no note:

- after an edit, *restart*, *stop* or *shutdown*;
- for a session whose own call failed with that process, or for *call* and the console;
- if the process held nothing: it had no task, no subscription and no process that a call
  started, and each tool that was called is listed with *readOnlyHint* and without
  *openWorldHint: false*.

Request ids and progress tokens are rewritten, and batches are split; all other
bytes pass unchanged. Lines on stdout that aren't JSON-RPC go to the log, as does an
answer whose id no request has. An answer that lacks *jsonrpc*, or follows stray text on
its line, still reaches its call. So does an error with a null id, if only one request
is open, no proper answer follows within 3 s, and the server isn't known to answer
notifications.

An unfinished line on stderr, such as a login prompt, is shown after 300 ms, and again if
it grows. When our stderr isn't read, lines are dropped and counted.

Secrets are masked in logs, status and errors, even when the server prints them:
the values of *env*, variables and arguments named like a key, token, secret or
password, and credentials in URLs, such as *code=* and *access_token=*, but not a login
link's *client_id*. Short or plainly harmless values may stay. To
*run*, a client's *env* is inherited like any variable, so it is masked only if it
is named so, or shaped like a key.

# SHARING

*session*
	Each session has a process of its own, which goes with it.

*workspace*
	The default. Sessions share a process if they would have got the same
	server: the same definition, environment, folder and era, and with a
	handshake the same protocol version and capabilities. _/_ and the home
	folder are no workspace for a client that declares *roots*.

*single*
	One process for all, for a server that owns a port or a lock. Later clients
	get the stored handshake. One of the other era gets an error that lets it
	fall back. One whose *env*, *passEnv* or inherited secrets differ is refused.
	So are the calls of one whose roots differ from those that the process was
	given, for as long as a client with those roots is connected.

A server gets exactly the environment that it is shared by, taken from the caller;
*mcpvisor*(5) lists it. A *server/discover* probe claims no process, and replaces none
that has had a client. Once a server has refused one, mcpvisor refuses the next
itself, as it does while a *single* process is in the legacy era. A process that nobody
uses and that doesn't suit a new client is replaced; if it was kept running, it comes back once that client's has
gone. One server has at most 64 processes, and at most 8 processes
are in their first 2 s at a time.

A server may keep the roots that it is given. So once a process has asked for them, it
serves only sessions that have the same roots, in the same order. mcpvisor asks any other
session for its roots before that session's next request, and again after it says that
they have changed. If they differ, or it doesn't answer in 2 s, the session moves to a
process with its own roots. That costs it what a restart does. If the server asks while
sessions with different roots have calls in flight, the answer waits up to 2 s for the
others' calls to end, and is otherwise an error. A server that never asks is shared
whatever the roots.

When a server's folder or workspace has been deleted or renamed, or its *cwd* is a link
that now leads elsewhere, a new session gets a process in the folder that has that path
now. Sessions that are connected keep their process until it next restarts, which is
always at the path. A *single* process is restarted under them.

Any other request of the server's, such as sampling, goes to its only session, or to the
only one with a request in flight. Otherwise it is refused. It is also refused while
another session has a cancelled call that may still be running: until the server answers
that call, or has sent no progress for it for a minute. Log messages of the legacy era go
to every session that has the process's roots. Use *session* for a server that needs more.

A server's only client slows it down by not reading. A shared server never waits
for one client: a session is closed when more than the longest message, or 16 MiB
if that is more, is queued for it.

A daemon started on demand exits when it has had nothing to do for 5 s.

# ENVIRONMENT

*MCPVISOR_RUNTIME_DIR*
	The folder for sockets and locks, which must be the user's own with mode
	0700. The default is _/run/user/UID/mcpvisor_ where its parent exists, or
	else _/tmp/mcpvisor-UID_. It never depends on *XDG_RUNTIME_DIR* or *TMPDIR*,
	which MCP clients strip.

*XDG_STATE_HOME*, *XDG_CONFIG_HOME*, *XDG_CACHE_HOME*, *XDG_DATA_HOME*
	See *FILES*.

*NO_COLOR*
	Turns off colour on a terminal.

# FILES

_~/.config/mcpvisor/servers.json_
	The user's config; see *mcpvisor*(5).

_~/.local/state/mcpvisor/logs/_
	A log for each server and workspace, with mode 0600. It is rotated once at
	2 MiB, and removed after 30 days without a line. Lines are cut at 16 KiB.

_~/.local/share/mcpvisor/bin/mcpvisor_
	The copy that *install* makes.

_~/.cache/mcpvisor/profiles/_
	The profiles of *--lazy*. They may be deleted at any time.

# EXIT STATUS

*0* done; *1* failed; *2* bad usage or config; *4* no such server; *5* no
supervisor; *6* timed out. *126* and *127* are as in a shell, when the command
can't be run and no path given to *--watch* or *--build* could mend that. With *--dev*, a
program that is named by its path is waited for.

# LIMITS

*mcpvisor-platforms*(7) says where it runs. What a server asks another daemon to start is outside the
tree, as is a container that *docker compose* or *sudo docker* starts. A container's memory is
not in its tree's PSS.

# SEE ALSO

*mcpvisor-adopt*(1), *mcpvisor-doctor*(1), *mcpvisor*(5), *mcpvisor*(7),
*mcpvisor-clients*(7), *mcpvisor-control*(7), *mcpvisor-http*(7),
*mcpvisor-service*(7), *mcpvisor-telemetry*(7)
