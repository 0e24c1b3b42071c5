mcpvisor-control(7)

# NAME

mcpvisor-control - the protocol with which a program controls mcpvisor

# SYNOPSIS

*mcpvisor rpc* [*--all*]

# DESCRIPTION

An editor's extension, or any other program, can do what the commands do: see
servers, start and stop them, and follow their events. Spawn *mcpvisor rpc*, and
write JSON-RPC 2.0 to its stdin, one message a line. The npm package has a typed
client that does this for you.

These requests subscribe to events, start a project's servers, and restart one
of them:

```
{"jsonrpc":"2.0","id":1,"method":"hello","params":{"protocol":1}}
{"jsonrpc":"2.0","id":2,"method":"events/subscribe"}
{"jsonrpc":"2.0","id":3,"method":"config/add",
 "params":{"file":".mcp.json"}}
{"jsonrpc":"2.0","id":4,"method":"server/restart",
 "params":{"name":"weather"}}
```

The last two are wrapped here to fit the page. Params are always an object, and
batches are not supported. Answers may come out of order. Later versions add
methods, fields and notifications freely, so ignore any that you don't know.

# CONNECTING

*mcpvisor rpc* connects its stdin and stdout to the daemon, which it starts if
necessary. Whatever you registered is released when *rpc* ends. If the daemon
goes away, *rpc* exits with status 5; spawn it again, and register again.

*mcpvisor rpc --all* also reaches every *run*, including those that start later,
as if they were all one supervisor:

- *status* and the subscriptions cover every supervisor that answers within 4 s.
  Suspended supervisors get only 100 ms, all together.
- A method with a target goes to each supervisor that has the target, and fails
  if it fails in any of them.
- *server/attach* is refused.
- Everything else, including *metrics*, goes to the daemon.

You can also connect to a socket in the runtime folder. The daemon listens on
_daemon.sock_, and each *run* listens on _run-PID.sock_. A supervisor removes
its socket when it exits, unless another supervisor has taken over that name.

Only the same user may connect. A caller in another namespace has fewer rights;
see *CALLERS FROM OUTSIDE* in *mcpvisor-service*(7).

When a caller closes its sending side, it gets its outstanding answers and is
then disconnected.

# ENCODING

Everything that a supervisor sends is valid UTF-8. If a path, name or argument
has a byte that isn't, that byte becomes U+FFFD, so select such a server by its
*id*. The MCP messages of an attached session are not affected.

On a socket, you can set *bytes* in *hello* to get such bytes unchanged, as
mcpvisor's own commands do. *mcpvisor rpc* always gives valid UTF-8.

# COMMON PARAMS

*name*, *id*
	The target. A name selects all processes of that name in the nearest
	workspace that contains *workspace*, or else in the only workspace that has
	the name. *id* is an id from *status*, or a list of ids. Those of a list
	that no longer exist are passed over, unless none does.

*workspace*
	An absolute path, at which relative file names start. The default is the
	caller's current folder.

*environment*
	An object of strings, which fills a config's variables and from which
	servers inherit. The default is the environment with which the caller
	started.

*inputs*
	An object of strings, which gives the values of *${input:*_ID_*}*. They are
	masked like secrets.

*config*
	An object that is read in place of the last *file*, which then need not
	exist. Without a *file*, the config is named _(inline)_. The connection's
	next config with the same name replaces it, so give each config its own
	*file* to keep several. While a config is registered, *mcpvisor connect*
	_name_ finds its servers.

*wait*
	If false, a command is answered as soon as it has been given.

*timeout*
	A string with a unit, such as "30s". By default there is no timeout.

# METHODS

Only the daemon has the methods that are marked (daemon). The numbers of errors
are explained under *ERRORS*.

*hello* {protocol, passive, bytes}
	Send this first. *protocol* is the newest version that the caller speaks; so
	far there is only version 1. A *passive* connection doesn't keep an idle
	daemon alive. For *bytes*, see *ENCODING*.

	Result: {protocol, version, pid, kind, methods, settings}. *protocol* is the
	version in use. *settings* lists the keys of *mcpvisor*(5) that the
	supervisor knows. See *THE DAEMON* in *mcpvisor*(7) for what mcpvisor's own
	commands do if a key is missing.

*status* {name, id}
	Result: {supervisors, servers}. Without a target, it covers all servers. See
	*STATUS*.

*server/start* {name, id, file, files, config, workspace, environment, inputs, keep, wait, timeout}
	Start the target, and answer when it is ready. If the name isn't running,
	the daemon looks it up in the user's config and the given files. That server
	then runs for as long as this connection is open or, with *keep*, until it
	is stopped.

	Result: {servers}. Errors: 2, 3, 4, 6; and 1 if the start fails, with the
	server's last output, or if a stop overtakes it.

*server/stop*, *server/restart* {name, id, wait, timeout}
	Stop the target and answer when its whole tree is gone, or restart it and
	answer when the new process is ready. The result and errors are those of
	*server/start*.

*server/sleep* {name, id, wait, timeout}
	Stop the target until its next call, and answer when its whole tree is gone.
	The result and errors are those of *server/start*.

*server/wait* {name, id, state, timeout}
	Answer when the target is "ready" with its latest files, which is the
	default, or when it is "stopped".

	Result: {servers}. Errors: 4, 6; and 1 if the server or its build has
	failed.

*server/logs* {name, id, lines, follow}
	Result: {lines}, by default the last 100. Each line has a time, a source
	("mcpvisor:", "server:" or "build:") and printable text. With *follow*, new
	lines arrive as *log* notifications. Errors: 4.

*server/unfollow* {name, id}
	End the *log* notifications. Result: {}. Errors: 4.

*server/attach* {name, file, files, config, workspace, environment, inputs, clientPid, asides, nonce} (daemon)++
*server/attach* {command, args, settings, name, ...} (daemon)
	Turn this connection into an MCP session with a server, which is given by
	its name or by its command. After the result, both sides speak MCP.
	*settings* has keys of *mcpvisor*(5), each with a string or a list of
	strings.

	With *asides*, the daemon sends three notifications of its own among the
	server's messages. They are *mcpvisor/output* {line}, *mcpvisor/event* with
	an event, and *mcpvisor/closing* {reason}. After *mcpvisor/closing*, calls
	in flight may finish, but new calls belong on a new connection.

	A server could send notifications with those names too. To tell them apart,
	set *nonce*. The result then has a random *nonce*, which the server never
	sees, and each of the daemon's notifications repeats it beside *method*.

	Result: {name, maxMessage, holdTimeout, drainTimeout, nonce}. Errors: 2, 3,
	4; and 1 if a *single* server is running with other variables.

*server/attach* {guest, id}
	With *guest* true, the session is a guest of that process; see *GUESTS* in
	*mcpvisor*(7). A *run* accepts only guests. The daemon also accepts a guest
	by name or by command.

	Open with *initialize*. Error -32022 means that the process is in the modern
	era. A guest is asked the server's questions only if it declares a
	capability.

*config/add* {file, config, workspace, environment, inputs, start} (daemon)
	Register a config file on top of the user's own, and start its enabled
	servers unless *start* is false. Edits of the file apply as they are saved.

	The file is released when this connection ends. Its servers then stop,
	unless another connection or a client is using them, or they are lingering
	after a client.

	If an editor will launch the same servers with *mcpvisor connect*, set
	*start* to false. That avoids a second copy, and a process whose handshake
	was made before the editor came.

	Result: {servers, skipped, problems, warnings}, each a list of strings.
	Errors: 3; and 2 if the file is broken.

*config/remove* {file, config, workspace} (daemon)
	Release a config now. Result: {}. Errors: -32602 if this connection didn't
	register it.

*config/reload* (daemon)
	Read every config file again. Result: {problems}. Errors: 3.

*events/subscribe* {recent, servers}
	Send *event* notifications from now on. With *servers* true, also send
	*server/added* for each existing server, and then *server/added* and
	*server/removed* as servers come and go.

	Result: {}. With *recent* true, the result is {recent}, the last 32 events.

*traffic/subscribe* {name, workspace, id, payloads}
	Send *traffic* notifications from now on, for the servers that match all of
	*name*, *workspace* and *id* that are given. Result: {}. Errors: 3, if
	*payloads* is set.

*metrics*
	Result: {text}, in Prometheus's text format; see *mcpvisor-telemetry*(7).

*shutdown* {takeover} (daemon)
	Stop every server, and exit. With *takeover*, each *connect* reconnects at
	once instead of at its next request. Result: {pid}, which is sent before the
	daemon has exited.

# NOTIFICATIONS

*event*
	See *EVENTS*.

*log* {server, id, workspace, line}
	A log that you follow has a new line. *id* is that of the status row through
	which you followed the log.

*server/added*, *server/removed* {server, workspace, supervisor}
	*supervisor* is a pid.

*traffic* {time, server, id, session, direction, kind, requestId, method, tool, size, latencyMs, outcome, code, payload}
	One message has passed. A field that doesn't apply is null.

	- *direction* is "to_server" or "to_client".
	- *kind* is "request", "notification", "response" or "invalid".
	- *requestId* and *payload* are strings.
	- An answer to a client has *latencyMs*, and the *method* and *tool* (or
	  prompt) of its request.
	- *outcome* is "ok", "tool_error", "error" or "server_failed", with a *code*
	  if there is one. It may also be "cancelled", with a *size* of 0.

*dropped* {count}
	This many notifications were lost because they weren't read in time.

# ERRORS

An error's message is for a person to read. Its code is one of JSON-RPC's own
(-32700, -32600, -32601, -32602, or -32603 if the supervisor is out of file
descriptors), or one of the following. Apart from 3, these are also the exit
statuses of *mcpvisor*(1).

[[ *Code*
:< *Meaning*
|  1
:  The command failed.
|  2
:  The config is bad, or the name is ambiguous.
|  3
:  This is not permitted from the caller's namespace.
|  4
:  There is no such server.
|  5
:  The daemon is shutting down.
|  6
:  The command timed out.

# STATUS

A value that doesn't apply is null.

## Supervisors

*pid*, *version*, *socket*, *onDemand*
	The supervisor's pid, version and socket, and whether it was started on
	demand.

*kind*
	"daemon" or "run".

*http*, *needsToken*, *tokenFile*
	The URL at which it serves HTTP, whether that needs a token, and the token's
	file if the token is from a file.

*problems*
	Its broken config files.

*outdated*
	Whether its binary has been replaced. Only *mcpvisor status --json* adds
	this.

## Servers

*servers* has one row for each process, and one row for each server that has no
process.

*id*, *name*, *workspace*, *supervisor*
	These identify the row. An id lasts through restarts.

*state*
	"stopped", "starting", "ready" (the process has answered), "stopping",
	"backoff" or "failed".

*building*
	Whether the server's *build* is running.

*asleep*
	Whether the server is "stopped" only until its next call.

*release*
	Null unless a package of npx's or uvx's is remembered for it. It has
	*package*; the *version* that runs, or last did; whether that is *pinned*;
	*checked* and *checkedAgoMs*, for when the registry last answered, or null;
	and *problem*, which says why the version may not be the newest, or null.

*checkPending*, *checkFailure*
	Whether a sleeper is waiting for its turn to check its profile, and how its
	last check failed, or null.

*unresponsive*
	Whether the server is "ready", but has stayed silent after a probe.

*debugged*
	Whether the server is under a debugger, so that no timeout ends it.

*pid*, *generation*, *restarts*, *uptimeMs*
	*generation* counts the launches. *restarts* leaves out the first, and those
	after a sleep.

*memoryBytes*, *pssBytes*
	The resident size and the proportional size, each summed over the whole
	tree.

*inFlight*, *oldestCallMs*
	The number of requests that the server has yet to answer, and the age of the
	oldest.

*lastCall*, *lastCallAgoMs*
	The time of the latest call (RFC 3339), and its age.

*url*
	Where the server is served over HTTP. Only the result of *status* has this.

*sessions*, *clients*
	The number of sessions, and the first 100 of them as {session, name, pid}.

*lastStop*
	Why the server last stopped, as {reason, text, output}. If it died, *output*
	is the line of its last output that best says why; otherwise it is null.

*nextTryMs*
	In "backoff", the time until the next launch.

*problem*, *notAsleep*, *notShared*, *watching*
	Texts for a person to read. They say what is wrong with the entry or its
	build, why a lazy server is awake, why this process isn't shared with
	another, and what is watched.

*differingEnv*
	The variables that prevent sharing the process of an earlier row.

## Failures

Only *mcpvisor status --json* adds *failures*, since no supervisor may be left
to ask. It lists the recent failures at launch that no row tells of, the newest
first; see *CRASHES* in *mcpvisor*(7).

*name*, *workspace*, *client*
	The server, and the name of the client that it failed for, or null.

*time*, *agoMs*
	When it failed (RFC 3339), and how long ago that was.

*reason*, *text*
	The reason is *spawn_failed*, *crashed*, *handshake_failed*, *start_timeout*
	or *build*, or *config* if mcpvisor refused the command line. The text is the
	cause and any fix, for a person to read.

*output*
	Up to ten of the lines that it printed, which best say why.

# EVENTS

Every event has *time* (RFC 3339), *kind*, *server* (or null), *reason*,
*severity* ("detail", "info", "warning" or "error") and *text*. Where they
apply, it also has *state*, *id*, *workspace*, *pid*, *generation* and
*session*. Match on *kind* and *reason*, never on *text*. These are the kinds:

*state*
	A process has changed its state. The reason is *requested*, *demanded* (by a
	request), *file_changed*, *config_changed*, *config* (a bad entry),
	*unhealthy*, *hung*, *bloated*, *idle*, *put_to_sleep*, *check* (of a
	profile), *unused*, *shutdown*, *takeover*, *exited* (with status 0, while
	idle), *crashed*, *spawn_failed*, *start_timeout*, *handshake_failed* or
	*unkillable*. It may also be the reason for which the session of a *run*
	closed.

*session_opened*, *session_closed*
	The reason for closing is *end_of_input*, *disconnected*, *signal*,
	*parent_died*, *overflow*, *expired*, *requested* (an HTTP DELETE) or
	*handshake_failed*. It may also be the reason for which the server stopped
	for good. A stateless HTTP request causes no session events.

*escapee_killed*
	mcpvisor ended a process that had left the server's process group
	(*escaped*), or that a killed mcpvisor had left behind (*leftover*). At most
	32 are reported for one tree.

*cleanup_failed*
	A keeper was killed (*crashed*), or a process (*unkillable*) or a container
	(*container*) can't be ended.

*notice*
	Anything else. The reason is one of those above, or *sigkill*, *watch*,
	*build*, *protocol*, *config* or *system*, or one of these:

	- *unresponsive*: a server has fallen silent.
	- *responsive*: that server has spoken again.
	- *container*: a container had to be stopped.
	- *call_timeout*: a call was cancelled for taking too long.
	- *upgrade*: another release of a package runs. The text names both versions,
	  and the tools that were added, changed or removed.
	- *release*: a release has failed, or the registry has.
	- *escaped*: a helper was spared.

# LIMITS

- A line may be up to 4 MiB long.
- A caller that sends nothing for 10 s after connecting is disconnected.
- While 1 MiB is queued for a caller, its requests wait and its notifications
  are dropped.
- A connection may have 1,024 commands waiting and 256 configs registered. Any
  more get an error.
- If serving a caller fails, as for lack of memory, only that caller is
  disconnected, and an event says why.

# SEE ALSO

*mcpvisor*(1), *mcpvisor*(5), *mcpvisor*(7)
