mcpvisor(1)

# NAME

mcpvisor - supervise MCP stdio servers

# SYNOPSIS

*mcpvisor run* [_options_] *--* _command_...++
*mcpvisor connect* [_options_] *--* _command_...++
*mcpvisor connect* _name_ [*-c* _file_]...++
*mcpvisor serve* [*-c* _file_]...

*mcpvisor status* [_name_] [*--watch*]++
*mcpvisor start*|*stop*|*sleep*|*restart*|*wait*|*logs* _name_++
*mcpvisor events*|*trace* [_name_]++
*mcpvisor reload*|*shutdown*|*metrics*++
*mcpvisor usage* [*--json*]++
*mcpvisor rpc* [*--all*]

*mcpvisor tools* _name_ [_tool_]++
*mcpvisor call* _name_ _tool_ [_json_ | _key_=_value_...]++
*mcpvisor resources* _name_ [_uri_ [_key_=_value_...]]++
*mcpvisor prompts* _name_ [_prompt_ [_key_=_value_...]]++
*mcpvisor tools*|*call*|*resources*|*prompts* ... *--* _command_...

*mcpvisor adopt* [_file_ | *--all*]++
*mcpvisor doctor*|*check*|*install*|*uninstall*

# DESCRIPTION

mcpvisor runs an MCP stdio server on behalf of a client, such as an editor or a
coding agent. It reloads the server when its code changes, restarts it after a
crash, keeps the client connected through both, and leaves no process behind.
With *--lazy*, the server has no process while nobody uses it.

To use it, put *mcpvisor run --* in front of the server's command in the
client's config, or let *mcpvisor adopt* do that for you:

```
mcpvisor run -- node dist/index.js
```

If you are new to mcpvisor, start with *mcpvisor-guide*(7). This page is the
reference for commands and options. *mcpvisor*(7) has the detailed rules, and a
*GLOSSARY* of terms such as session, tree and era.

Every command takes *--help*, and *mcpvisor --version* prints the version.

# COMMANDS

## Running servers

*run* [_options_] *--* _command_...
	Supervise one server for the client on stdin and stdout. This needs no
	daemon and no config file. Stdin may be a pipe, a socket or a file.

	If stdin and stdout are a terminal, *run* opens *THE CONSOLE* instead. With
	*--http*, it serves HTTP instead; see *mcpvisor-http*(7).

*connect* [_options_] *--* _command_...++
*connect* _name_ [*-c* _file_]...
	Like *run*, but the server runs in the daemon, where clients can share it.
	The daemon is started if necessary. If no daemon can be used, *connect*
	prints a warning and behaves like *run*. See *SHARING* in *mcpvisor*(7).

	The second form takes the server from a config file. Without *-c*, it also
	looks in the files that the daemon has already read.

*serve* [*-c* _file_]...
	Run the daemon in the foreground, and start every enabled server. With
	*--http*, also serve them over HTTP.

	*serve* takes over from a daemon that was started on demand. If another
	*serve* is running, it prints that one's pid and exits with status 1.
	*mcpvisor-service*(7) describes its signals, and how to run it as a service.

## Seeing and controlling servers

These commands reach the daemon and every *run* of this user. A _name_ selects
all processes of that name in the nearest workspace that contains the current
folder, or else in the only workspace that has the name. An id from *status*
selects one process.

*status* [_name_] [*--watch*]
	Show each server process with its state, pid, uptime, restarts, sessions,
	memory (the PSS of its whole tree), client and folder, followed by the total
	memory. A client is shown by the name that it gives itself. Notes say why
	the server last stopped, when the next try is, why it stays with an old
	release, and why it isn't shared or asleep. With a _name_, also show the
	version of its package and when that was last checked, what the server
	watches, and who uses it. A last line names any supervisor whose binary has
	since been replaced.

	Beneath that come the servers that failed at launch in the last day, with
	their client, folder, cause and most telling lines of output; see *CRASHES*
	in *mcpvisor*(7). A server that failed in the same way in several folders is
	shown once. If a _name_ has such a failure and no row, the failure is shown,
	and the exit status is still 4 or 5. With *--json*, _servers_ is then empty,
	and _failures_ has an item for each folder. The exit status is then 4, or 0
	if no supervisor is running.

	The state is _starting_, _ready_, _stopping_, _stopped_, _asleep_,
	_building_ (while *--build* runs), _unresponsive_, _backoff_ (waiting for
	the next try) or _failed_.

	*--watch* shows a live table of every server's state, memory, sessions,
	calls in flight, last call and client, with a row for each failure at
	launch. It is redrawn at each event and once a second, and loses columns
	from the right in a narrow terminal. Press q or Ctrl-C to leave; Ctrl-Z does
	nothing.

	*status --json* exits with status 0 even if nothing is running. In a sandbox
	that denies access to the sockets, it exits with status 5.

*start* _name_ [*-c* _file_]...
	Start a server now, even if it is asleep, and wait until it has answered. If
	no supervisor has the server, the daemon starts it from the config files and
	keeps it running until it is stopped.

*stop* _name_
	Stop a server, and wait until its whole tree is gone. Its clients stay
	connected. They and any new clients get errors until the next *start* or
	*restart*.

*sleep* _name_
	Stop a server until its next call, and wait until its whole tree is gone. The
	server need not be lazy. What it kept in memory is lost, and the model is
	told so. For a stopped server, this lets the next call start it.

*restart* _name_
	Replace a server's process while its clients stay connected. A build that
	has failed, or is still running, is run again.

*wait* _name_ [*--state* *ready*|*stopped*]
	Wait until a server is ready with its latest files, or until it has stopped.
	A sleeping server counts as both.

*logs* _name_ [*-f*|*--follow*] [*-n*|*--lines* _count_]
	Show the last _count_ lines (default 100) of what a server printed and what
	happened to it. This works even after its supervisor has exited. With *-f*,
	keep printing new lines.

*events* [_name_]
	Follow the events of every supervisor, including those that start later.

*trace* [_name_] [*--payloads*]
	Follow the messages between clients and servers. Each line has the time,
	server, session, direction (-> is to the server), method, tool, request id
	and size. An answer also has its latency and outcome. *mcpvisor-control*(7)
	lists the fields that *--json* prints.

	*--payloads* adds up to 256 KiB of each message. The server's own secrets
	are masked, but any other secret in a message is shown.

	Request ids are those that the client chose. The handshakes and probes that
	mcpvisor sends by itself are not shown. If the output is read too slowly,
	lines are dropped and counted on stderr.

*metrics*
	Print the metrics of every supervisor; see *mcpvisor-telemetry*(7).

*usage*
	Show which servers were called in the last 30 days, what their lists of tools
	cost, how many starts were saved by sleep, and which servers were never
	called. It reads stored counts, and so needs no running supervisor. See
	*USAGE COUNTS*.

*reload*
	Make the daemon read its config files again, and exit with status 2 if a
	file or an entry is bad. The daemon also applies edits without this command.

*shutdown*
	Stop the daemon and its servers. Each *connect* starts or finds a new daemon
	at its client's next request.

*rpc* [*--all*]
	Speak the control protocol on stdin and stdout, with the daemon or, given
	*--all*, with every *run* as well. See *mcpvisor-control*(7).

## Calling servers

These commands use any process of the named server, and prefer one that is
ready. If there is none, the daemon starts the server from the user's config or
the *-c* files. They wait for the latest build, or report its failure. They
don't disturb the server's other clients; see *GUESTS* in *mcpvisor*(7).

Each also takes *--* and a server's command in place of the _name_; see
*ONE-LINE USE*.

If one of them fails or times out, it ends by showing on stderr the last
output of the server since the command began: up to 30 lines, with secrets
masked. What came before a successful handshake is left out, and what the server
prints as it stops is added only while there is room. *--verbose* shows it all.
On a server that others are using, some of those lines may be about their calls.

*tools* _name_ [_tool_] [*-c* _file_]...
	List all of a server's tools, or describe one tool.

*call* _name_ _tool_ [_json_ | _key_=_value_...] [*-c* _file_]...
	Call a tool, and print its result; see *TOOL ARGUMENTS*. The exit status is
	1 if the result has *isError* set or is a JSON-RPC error. *--json* prints
	the server's own JSON for the result, or {"error": ...}.

	Progress goes to stderr, as do the log messages of a server of the legacy
	era. The server's secrets are masked there.

*resources* _name_ [_uri_ [_key_=_value_...]] [*--complete*] [*-c* _file_]...
	List a server's resources and templates, or read one resource. The values
	fill a template's _{variables}_. With *--complete*, list the server's
	suggestions for the last value instead.

*prompts* _name_ [_prompt_ [_key_=_value_...]] [*--complete*] [*-c* _file_]...
	List a server's prompts, or get one prompt with the given arguments.
	*--complete* works as for *resources*.

## Setting up and checking

*adopt* [_file_ | *--all*]
	Put mcpvisor in front of the servers in a client's config, or take it out
	again. See *mcpvisor-adopt*(1).

*doctor*
	Find what is wrong with your servers, and say how to fix it. See
	*mcpvisor-doctor*(1).

*check* [*-c* _file_]... [*--reveal*]
	Validate config files, and show the servers that they define. Secrets are
	masked unless *--reveal* is given. This doesn't check that the programs
	exist.

*install*
	Copy this binary to _~/.local/share/mcpvisor/bin/mcpvisor_, unless a newer
	version is there, and print that path. *adopt* does this when it is needed,
	and updates reach the copy by themselves; see *mcpvisor-adopt*(1).

	If the copy can't run there, as in a home folder that is mounted noexec, the
	command fails and changes nothing. Set *XDG_DATA_HOME* to use another place.

*uninstall* [*-y*|*--yes*] [*-n*|*--dry-run*]
	Undo every file that was ever adopted, stop the daemon, and remove all that
	mcpvisor has stored. It shows that list, and asks. See *UNINSTALLING* in
	*mcpvisor-adopt*(1).

# COMMAND OPTIONS

*--help* shows which of these a command takes.

*-c*, *--config* _file_
	Read this config file on top of the user's own. It may be any client's file;
	see *mcpvisor*(5). Repeatable.

*--json*
	Print JSON. For *logs*, *events* and *trace*, print one object a line.

	The output is always valid UTF-8: a stray byte becomes U+FFFD. On a
	terminal, characters that control it or reorder text are written as JSON
	escapes. Without *--json*, control characters in a server's text are always
	escaped.

*--no-wait*
	Give the command, and don't wait for its outcome.

*--timeout* _time_
	How long to wait for the outcome. The default is 150s, but *tools*, *call*,
	*resources* and *prompts* have no limit. If a later command undoes this one
	first, as a *stop* undoes a *start*, the exit status is 1.

*--era* *legacy*|*modern*
	Speak only this era of the protocol, and fail if the server refuses it.
	Without this option, mcpvisor tries the legacy era first. A process that is
	already running stays in the era that it began in.

	This is for *tools*, *call*, *resources*, *prompts*, *doctor --probe*, and
	*run* when it opens the console. Any other *run* ignores it, with a warning.

*-v*, *--verbose*
	For *tools*, *call*, *resources* and *prompts*: copy all that the server
	prints to stderr, as it comes.

The next three options are for *call*, *resources* and *prompts*.

*--answer* _text_
	The answer to the server's next question. Repeat the option to answer
	several questions in order. For sampling, _text_ is the model's reply. For
	an elicitation, it is _accept_, _decline_, _cancel_, or the form's values,
	written in one argument as JSON or as _key_=_value_ words.

*--root* _folder_
	A root to give to the server. Repeatable. In the legacy era, the roots of a
	connected client come first.

*--save* _file_
	Write the result's images, sounds and blobs to files. The first goes to
	_file_, and the others get -2, -3 and so on in their names. Only _file_
	itself is ever overwritten.

# ONE-LINE USE

*tools*, *call*, *resources*, *prompts* and *doctor --probe* can bring their own
server. Leave out the name, and end the line with *--* and the server's command:

```
mcpvisor call forecast city=Oslo -- node dist/index.js
```

mcpvisor starts that command in the current folder and with your environment,
makes the request, and stops the server's whole tree as *run* does. It prints
the result once the tree is gone. It reads no config, needs no daemon, and
leaves no socket, log or cache. The server doesn't appear in *status*, nothing
is watched, and *npx* or *uvx* runs as written.

The words after *--* go to the server unchanged. If the first of them begins
with a dash, they are taken as a server's name and what follows it instead.

The server is started once. If it exits or stays silent before its first answer,
the command shows the server's last output and exits with status 1. If the
program can't be run, the status is 126 or 127. *doctor* reports either as a
problem, so its status is 1.

After SIGINT, SIGTERM or SIGHUP, mcpvisor stops the server and then ends by the
same signal. The tree also dies if mcpvisor gets SIGKILL.

These server options apply:

*--start-timeout* _time_
	How long the server may take for its first answer. Here the default is 30s.
	Only *--timeout* limits the request itself.

*--eof-timeout* _time_
	A server that ignores the end of its input holds the command up for this
	long (default 2s), unless it has failed to start or timed out.

*--max-message* _size_
	The longest message allowed (default 64MiB).

# SERVER OPTIONS

These options go before the *--* of *run* or *connect*. *mcpvisor*(5) gives
their names in a config file. A _time_ or a _size_ needs a unit, as in 50ms, 2s,
5m, 1h, 512KiB or 64MiB.

## General

*--name* _name_
	The server's name in messages and commands. By default it is taken from the
	server's package or project.

*-q*, *--quiet*; *-v*, *--verbose*
	Report only trouble, or report every change of state. The server's stderr is
	copied to mcpvisor's stderr either way. *serve* takes these too.

*--max-message* _size_
	The longest message allowed (default 64MiB). If a message is longer, or
	nests more than 10,000 levels deep, its request gets an error.

*--session-idle* _time_
	How long an idle HTTP session is kept (default 30m); see *mcpvisor-http*(7).

*--otlp-file* _path_, *--otlp-endpoint* _url_
	Export spans; see *mcpvisor-telemetry*(7). These are for *run* and *serve*.

## Reloading

See *RELOADING* and *BUILDING* in *mcpvisor*(7).

*-w*, *--watch* _path_
	Restart the server when this file, folder or glob changes. Repeatable.
	Without this option, mcpvisor works out what to watch from what the command
	runs.

*--also-watch* _path_
	The same, but the path is added to what mcpvisor has worked out.

*--no-watch*
	Watch nothing.

*--ignore* _glob_
	Don't watch these paths. Repeatable. A glob without a slash matches a name
	at any depth. Version control, dependency and cache folders, logs, databases
	and editors' temporary files are ignored already.

*--build* _command_
	Run this shell command after a change, before the restart. It needs
	*--watch*.

*--dev*
	Show new tools and start-up errors to an agent that is writing the server.
	This lets the model bypass the client's permissions for single tools. See
	*DEV MODE* in *mcpvisor*(7).

*--debounce* _time_
	How long the files must be quiet before a burst of changes counts as
	finished (default 50ms).

*--poll*
	Scan for changes instead of waiting for file events. mcpvisor does this by
	itself on file systems that need it.

## Sleeping

See *SLEEP* in *mcpvisor*(7).

*--lazy*
	Answer the client's handshake and lists from a stored profile, and start the
	server only when it is called.

*--sleep-after* _time_|*off*
	Put a lazy server back to sleep when it has had no call for this long
	(default 10m), unless it may hold something that would be lost.

*--recheck* _time_
	Believe a profile, and the release that *npx* or *uvx* chose, for this long
	(default 24h). An older profile still answers, but the server is then started
	for a moment to check it. After that time, a start asks the registry again.

*--idle-stop* _time_
	Stop a server that has been quiet for this long (default off). Its clients
	stay connected, and the next call wakes it. What the server kept in memory
	is lost, and the model is told so.

## Sharing

See *SHARING* in *mcpvisor*(7).

*--share* *session*|*workspace*|*single*
	Choose which sessions use the same process. With *session*, each has its
	own. With *workspace*, the default, sessions share a process if they would
	have started the same server anyway. With *single*, all use one process.

*--drop-env* _name_
	Hide this environment variable from the server and its build, so that a
	difference in it doesn't prevent sharing. Repeatable. _PREFIX_\* names every
	variable with that prefix.

*--pass-env* _name_
	Give a shared server this variable, which it would otherwise not inherit;
	see *ENVIRONMENT* in *mcpvisor*(5). Repeatable, and _PREFIX_\* works here
	too.

*--linger* _time_
	How long a server that was started on demand keeps running after its last
	session has ended (default 30s).

## Starting

See *LAUNCHING* and *CRASHES* in *mcpvisor*(7).

*--start-timeout* _time_
	How long the server may take to answer the first message that it is sent
	(default 120s). A first *npx* download can take most of that.

*--hold-timeout* _time_
	How long a request other than *initialize* waits for the server to start
	(default 50s, because clients give up after 60s).

*--backoff* _time_, *--backoff-max* _time_
	The first and the longest delay between tries after a failure (default 1s
	and 30s).

*--max-failures* _count_
	How many failures in a row put the server in the state _failed_ (default
	10).

*--keep-launcher*
	Run *npx*, *npm* or *uvx* at each start, and let it stay beside the server. By
	default, what it has installed is remembered and run directly; see
	*LAUNCHING* in *mcpvisor*(7).

## Stopping

See *STOPPING* and *WHAT IS SPARED* in *mcpvisor*(7).

*--drain-timeout* _time_
	How long calls in flight get to finish before a stop (default 10s). A
	reload for files that you didn't name lets them finish.

*--eof-timeout* _time_
	The time from closing the server's stdin to sending SIGTERM (default 2s).

*--stop-timeout* _time_
	The time from SIGTERM to SIGKILL (default 3s).

*--kill* *tree*|*group*
	With *tree*, the default, a stop ends all processes that the server started.
	With *group*, it spares those that have left the server's process group.

*--spare* _program_
	Spare this program, and its descendants, once it has left the server's
	process group. Repeatable.

## Health

These are all off by default. See *HEALTH* in *mcpvisor*(7).

*--health-interval* _time_
	Probe the server at this interval while it is idle, and restart it after
	three missed probes in a row.

*--hang-timeout* _time_
	Replace a server that has sent nothing for this long after a request, even
	though it was probed.

*--call-timeout* _time_
	Cancel a call that has had no answer and no progress for this long. The call
	fails, and the server keeps running.

*--max-memory* _size_
	Replace the server, between calls, when the PSS of its tree is above this
	size.

# THE CONSOLE

On a terminal, *run* starts the server and shows what a client learns of it: its
name and version, protocol version, capabilities, instructions and tools. Then
it shows a prompt. What the server prints appears above the prompt.

After a reload, the console shows which tools were added, changed or removed. It
also shows each line that differs in a tool's description and arguments, or in
what the server says of itself. An old line is marked with - and a new one
with +, and a line that has moved appears as both. Any other change in a tool is
shown by its path, as in _inputSchema.properties.days.maximum: 7_.

_tool_ [_json_ | _key_=_value_...]
	Call a tool; see *TOOL ARGUMENTS*. Quotes and backslashes work as in a
	shell. JSON needs no quoting, and may span several lines. Tab completes
	tools, arguments and their choices. Ctrl-C cancels the call.

*:again*, *!!*
	Repeat the last call.

*:tools* [_tool_]++
*:resources* [_uri_ [_key_=_value_...]]++
*:prompts* [_prompt_ [_key_=_value_...]]++
*:restart*
	These work like the commands of the same names. Tab completes the names of
	resources and prompts, and asks the server to suggest values.

*:info*
	Show the server's version, capabilities and instructions again.

*:subscribe* _uri_, *:unsubscribe* _uri_
	Start or stop following a resource.

*:level* _level_
	Set the server's log level.

*:roots* [_folder_]...
	Show or set the roots. At first, the only root is the current folder.

*:send* _method_ [_json_ | _key_=_value_...]
	Send any request, and show the raw answer.

*:save* _file_
	Write the last result's images, sounds and blobs, as *--save* does.

*:help*, *:quit*
	Show these commands, or leave. You can also leave with Ctrl-D, or with
	Ctrl-C twice on an empty line.

You may leave out the colon, unless a tool has the same name as the command.

When the server asks a question, you answer as both the user and the model. You
fill in a form field by field, open a URL that is shown, or answer a sampling
request with one line. A question that comes between calls waits until you press
Enter.

A tool that runs only as a task is called as a task. A result's
*structuredContent* is shown unless its text says the same, and annotations are
shown after the result.

The keys are those of *editline*(7), and _~/.editrc_ is read. The last 1,000
lines of history are kept beside the server's log, except for lines that seem to
hold a secret. Ctrl-Z suspends the console; after *bg* it goes on supervising,
and *fg* brings the prompt back. Ctrl-S does nothing, because holding the output
would stall supervision.

# TOOL ARGUMENTS

In the console and for *call*, write a tool's arguments in any of these forms:

_key_=_value_
	The value gets the type that the tool's schema gives it, so *zip=01234*
	stays a string. Without a schema, the value is read as JSON if it is valid
	JSON. Repeat a key to fill a list, and write *a.b=1* to set a member of an
	object. A value of the wrong type or a misspelt key is refused, with exit
	status 2.

_key_*:=*_json_
	The value is this JSON, whatever the schema says.

_json_
	One JSON object holds all the arguments, and is sent unchecked.

# USAGE COUNTS

Every supervisor counts what its servers do, as it happens. So open sessions are
included, and *kill -9* loses nothing. Only counts and the servers' names are
stored, and they stay on this machine. Servers that have the same name are
counted together, whatever their client or workspace. Nothing is counted of a
command in *ONE-LINE USE*, or of *doctor*.

*usage* covers today and the 29 days before it, in UTC. With *--json* it prints
an object whose _servers_ has these fields for each server, the most called
first:

_name_
	The server's name. One of more than 188 bytes is shortened.

_sessions_
	The sessions in which a client sent a request. Commands such as *call*, and
	stateless requests over HTTP, make no session, but their calls count.

_calls_
	The requests to call a tool, read a resource or get a prompt, whether they
	succeeded or not.

_starts_
	The launches of the server for any reason, including reloads, crashes and
	the checks of a lazy server.

_lastCall_
	The time of the last call, such as "2027-01-04T16:30:00.000Z", or null.

_tools_, _listBytes_
	The number of tools in the last whole list that a client was given, and the
	size of their JSON. Both are null if no client has asked for the list.

The table's TOKENS column is _listBytes_ divided by four, which is only an
estimate. A client that loads tools on demand puts less into each prompt. A
start counts as saved if a profile answered a session's greeting, and the server
slept through that whole session, or has so far. A server with no calls is named
as never called only if it has listed its tools. One that hasn't is named apart,
since it may have failed to start.

## The stored format

Each day has one file of 64 KiB, named as in _2027-01-04.v1_. It is 256 rows of
256 bytes. The first row begins with "mcpvuse1", and each of the others is all
zeros or belongs to one server. So at most 255 servers are counted in a day.

A server's row begins with eight little-endian numbers of 64 bits. They are its
key, its sessions, those in which it had a process, its calls, its starts, the
time of its last call in milliseconds since 1970, its tools, and their bytes,
which are 0 if unknown. Its name follows, padded with zeros. The key is the
64-bit XXH3 hash of the name, with the lowest bit set.

Supervisors map the file into memory, and add to it atomically. If the file is
damaged or can't be written, they lose counts and carry on. Counts may also be
lost if two machines use one home folder on the same day. *usage* names on
stderr any file that it can't read in full.

# EXAMPLES

Supervise the servers of all your clients, and start each only when it is
called:

```
mcpvisor adopt --all --lazy
```

Supervise one server, in a client's config:

```
{"mcpServers": {"weather": {
  "command": "mcpvisor",
  "args": ["run", "--", "node", "dist/index.js"]
}}}
```

Compile and reload a server whenever its sources change:

```
mcpvisor run --watch src --build 'npx tsc' -- node dist/index.js
```

Share a server between windows, and stop it after a quiet hour, whatever it
holds:

```
mcpvisor connect --lazy --idle-stop 1h -- python3 weather.py
```

Replace a server that hangs or leaks memory:

```
mcpvisor run --hang-timeout 2m --max-memory 1GiB -- node index.js
```

Call a tool of the build that has just finished:

```
npx tsc && mcpvisor call weather forecast city=Oslo
```

Check a server and call it in a CI job, with no config:

```
mcpvisor doctor --probe -- node dist/index.js
mcpvisor call forecast city=Oslo --timeout 1m -- node dist/index.js
```

Keep a project's server running without a client, and follow its log:

```
mcpvisor start weather -c .mcp.json
mcpvisor logs weather -f
```

Print the calls that take more than half a second:

```
mcpvisor trace --json | jq 'select(.latencyMs > 500)'
```

Let a debugger attach to a server; see *DEBUGGERS* in *mcpvisor*(7):

```
mcpvisor run -- node --inspect dist/index.js
```

# ENVIRONMENT

*MCPVISOR_RUNTIME_DIR*
	The folder for sockets and locks. It must belong to the user and have mode
	0700. The default is _/run/user/UID/mcpvisor_ if _/run/user/UID_ exists, and
	otherwise _/tmp/mcpvisor-UID_. It never depends on *XDG_RUNTIME_DIR* or
	*TMPDIR*, because MCP clients remove those variables.

*XDG_CONFIG_HOME*, *XDG_STATE_HOME*, *XDG_CACHE_HOME*, *XDG_DATA_HOME*
	These replace _~/.config_, _~/.local/state_, _~/.cache_ and _~/.local/share_
	in the paths throughout this manual.

*NO_COLOR*
	Turns off colour on a terminal.

# FILES

_~/.config/mcpvisor/servers.json_
	The user's config; see *mcpvisor*(5).

_~/.local/state/mcpvisor/logs/_
	One log for each server and workspace, with mode 0600. A log is rotated at 2
	MiB, and one old file is kept. A log with no new line for 30 days is
	removed.

_~/.local/state/mcpvisor/usage/_
	The counts that *usage* shows, with mode 0600; see *USAGE COUNTS*. Files
	older than 30 days are removed when a new day's file is made, and by *usage*.
	You may delete them at any time. *usage* reads this folder even if
	*XDG_STATE_HOME* names another, because many clients remove that variable.

_~/.local/state/mcpvisor/failures/_
	The latest failure at launch of each server and workspace, for *status* and
	*doctor*. These files are disposable: their format may change, and you may
	delete them at any time. Like the counts, they are read from this folder even
	if *XDG_STATE_HOME* names another.

_~/.local/state/mcpvisor/backups/_
	Copies of the configs that *adopt* has changed; see *mcpvisor-adopt*(1).

_~/.local/state/mcpvisor/token_
	The bearer token for HTTP; see *mcpvisor-http*(7).

_~/.cache/mcpvisor/_
	The profiles of lazy servers, the records of what *npx* and *uvx* have
	installed, and the locks for checking them. You may delete these at any time.

_~/.local/share/mcpvisor/bin/mcpvisor_
	The copy of the binary that *install* makes. *mcpvisor-adopt*(1) lists the
	other files that *adopt* keeps.

# EXIT STATUS

[[ *Status*
:< *Meaning*
|  0
:  Success.
|  1
:  The command failed.
|  2
:  The usage or a config file is wrong.
|  4
:  There is no such server.
|  5
:  No supervisor can be reached.
|  6
:  The command timed out.
|  126, 127
:  The server's program can't be run, or wasn't found, as in a shell.

If the program is named by its path, mcpvisor may wait for it instead of exiting
with 126 or 127. It does so with *--dev* or *--build*, or if *--watch* covers
the program.

# SEE ALSO

- *mcpvisor-guide*(7): everyday tasks, step by step
- *mcpvisor*(7): how mcpvisor works, what it promises, and a glossary
- *mcpvisor*(5): config files
- *mcpvisor-adopt*(1), *mcpvisor-doctor*(1): those two commands
- *mcpvisor-clients*(7): the clients that mcpvisor has been run with
- *mcpvisor-platforms*(7): the systems that it runs on
- *mcpvisor-http*(7): serving over HTTP
- *mcpvisor-service*(7): systemd, containers and Kubernetes
- *mcpvisor-telemetry*(7): spans and metrics
- *mcpvisor-control*(7): the protocol for extensions and other programs
