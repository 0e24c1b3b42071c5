mcpvisor-control(7)

# NAME

mcpvisor-control - the protocol of mcpvisor's control sockets

# DESCRIPTION

The daemon listens on _daemon.sock_ in the runtime folder, and each *mcpvisor run*
on _run-PID.sock_. *mcpvisor rpc* carries the daemon's socket on stdio, and starts
the daemon if need be. It exits 5 if the daemon goes; spawn it again and register
again.

A supervisor removes its socket as it leaves, unless another's has taken that name.

*mcpvisor rpc --all* also reaches every *run*, including later ones, as if all were one
supervisor. *status* and the subscriptions cover all that answer within 4 s. A method with a
target goes to those that have it, and fails if it fails in any. All else goes to the daemon,
*metrics* included, but *server/attach* is refused. The npm package has a client for this.

The protocol is JSON-RPC 2.0, one message a line, with params as an object and
no batches.
Answers may come out of order. Ignore fields and notifications that you don't
know: they are added freely, and so are methods.

Only the same user may connect. A caller in another mount, network or user
namespace may look and stop, but has nothing launched, or the daemon would be a
way out of its sandbox.

A line may be 4 MiB long. A caller that says nothing for 10 s after connecting is
dropped. While 1 MiB is queued for a caller, its requests wait and its
notifications are dropped. When it closes its sending side, it gets its
outstanding answers and is then disconnected. If serving a caller fails, as for
lack of memory, that caller alone is disconnected, and an event says why.

# COMMON PARAMS

*workspace*
	An absolute path; by default the caller's current folder. Relative files
	start there.

*environment*
	An object of strings; by default the environment that the caller started
	with. It fills a config's variables, and servers inherit from it.

*inputs*
	An object of strings: the values of *${input:*_ID_*}*. They are masked as secrets are.

*config*
	An object that is read in place of the last *file*, which then need not exist. With no
	*file* it is called _(inline)_. A connection's next config of that name replaces it, so give
	each its own *file* to keep several. While it is registered, *mcpvisor connect* _name_ finds
	its servers.

*name*, *id*
	The target. A name means all its processes in the nearest workspace around
	*workspace*, or else in the only one that has it. *id* is one id from
	*status*, or a list of them.

*wait*, *timeout*
	With *wait* false, a command is answered as soon as it is given. *timeout*
	is a string with a unit, such as "30s"; by default there is none.

# METHODS

Those marked (daemon) are unknown to a *run*.

*hello* {protocol, passive}
	Send it first. *protocol* is the newest version that the caller speaks, and
	the result's is the one in use; so far there is only 1. A *passive*
	connection doesn't keep an idle daemon alive.

	Result: {protocol, version, pid, kind, methods, settings}. The last are the keys of
	*mcpvisor*(5) that it knows; an older daemon gives none. If it lacks one that a server
	uses, *mcpvisor connect* runs that server itself, and a command such as *start* fails and
	says so.

*status* {name, id}
	Result: {supervisors, servers}, for all servers if there is no target. See
	*STATUS*.

*server/start* {name, id, file, files, config, workspace, environment, inputs, keep, wait, timeout}
	Start the target, and answer when it is ready. In the daemon, a name that
	isn't running is looked up in the user's config and the files. That server
	then stays while this connection does, or with *keep* until it is stopped.

	Result: {servers}. Errors: 1 with the server's last output if the start
	fails, or if a stop overtakes it; 2, 3, 4, 6.

*server/stop*, *server/restart* {name, id, wait, timeout}
	Answer when the whole tree is gone, or when a new process is ready. The
	result and errors are those of *server/start*.

*server/wait* {name, id, state, timeout}
	Answer when the target is "ready" (the default) with its latest files, or
	"stopped". Result: {servers}. Errors: 1 if it or its build has failed; 4, 6.

*server/logs* {name, id, lines, follow}
	Result: {lines}, the last 100 by default. Each is a time, a source
	("mcpvisor:", "server:" or "build:") and printable text. With *follow*,
	*log* notifications come from then on. Errors: 4.

*server/unfollow* {name, id}
	Ends those notifications. Result: {}. Errors: 4.

*server/attach* {name, file, files, config, workspace, environment, inputs, clientPid, asides, nonce} (daemon)++
*server/attach* {command, args, settings, name, ...} (daemon)
	Make this connection an MCP session with a named server, or with one given
	by its command. *settings* has keys of *mcpvisor*(5), each with a string or
	a list of strings. After the result, both sides speak MCP.

	With *asides*, three notifications of the daemon's own come among the
	server's: *mcpvisor/output* {line}, *mcpvisor/event* with an event, and
	*mcpvisor/closing* {reason}, after which calls in flight may finish but new
	ones belong on a new connection.

	A server can send lines of those names too. To tell them apart, set *nonce*:
	the result then has a random *nonce*, which the server never sees, and each
	of the daemon's notifications repeats it beside *method*. An older daemon
	gives none.

	Result: {name, maxMessage, holdTimeout, drainTimeout, nonce}. Errors: 1 if a
	*single* server has other variables; 2, 3, 4.

*server/attach* {guest, id}
	With *guest* true, the session is a guest of that process, as *mcpvisor*(1)
	describes for *call*. A *run* takes only guests; the daemon also takes them by
	name or command. Open with *initialize*: error -32022 means that the process is
	in the modern era. A guest is asked the server's questions only if it declares a
	capability.

*config/add* {file, config, workspace, environment, inputs, start} (daemon)
	Register a config file, laid over the user's own, and start its enabled
	servers unless *start* is false. Edits apply as they are saved. It is
	released when this connection ends: its servers then stop, unless another
	connection or a client has them, or they linger after one.

	If an editor is to launch the same servers, by *mcpvisor connect*, set *start* to false.
	There is then no second copy, and no process that was greeted before the editor came.

	Result: {servers, skipped, problems, warnings}, each a list of strings.
	Errors: 2 if the file is broken; 3.

*config/remove* {file, config, workspace} (daemon)
	Release it now. Result: {}. Errors: -32602 if this connection didn't
	register it.

*config/reload* (daemon)
	Read every file again. Result: {problems}. Errors: 3.

*events/subscribe* {recent, servers}
	*event* notifications come from then on. Result: {}, or with *recent* true,
	{recent}: the last 32 events. With *servers* true, *server/added* comes for each server
	that there is, and then it and *server/removed* as they happen.

*traffic/subscribe* {name, workspace, id, payloads}
	*traffic* notifications come from then on, for the servers that match each of
	*name*, *workspace* and *id* that is given. Result: {}. Errors: 3, for
	*payloads*.

*metrics*
	Result: {text}, in Prometheus's text format; see *mcpvisor-telemetry*(7).

*shutdown* {takeover} (daemon)
	Stop every server and exit. With *takeover*, each *connect* comes back at
	once rather than on its next request. Result: {pid}, before it has exited.

# NOTIFICATIONS

*event*
	See *EVENTS*.

*log* {server, id, workspace, line}
	A new line of a log that is followed. *id* is that of the row that it was followed by.

*server/added*, *server/removed* {server, workspace, supervisor}
	The last is a pid.

*traffic* {time, server, id, session, direction, kind, requestId, method, tool, size, latencyMs, outcome, code, payload}
	One message. *direction* is "to_server" or "to_client", and *kind* is "request",
	"notification", "response" or "invalid". An answer to a client has its request's
	*method* and *tool* (or prompt), and *latencyMs*. *outcome* is "ok",
	"tool_error", "error" or "server_failed" with any *code*, or "cancelled" with a *size* of 0.
	*requestId* and *payload* are strings. What doesn't apply is null.

*dropped* {count}
	So many notifications were lost because they weren't read in time.

# ERRORS

Beside JSON-RPC's own (-32700, -32600, -32601, -32602, and -32603 when the
supervisor is out of descriptors), the codes are the exit statuses of
*mcpvisor*(1): *1* failed, *2* bad config or an ambiguous name, *4* no such
server, *5* the daemon is shutting down, *6* timed out; and *3*, not permitted from the caller's namespace. The
message is for a person.

# STATUS

A supervisor has *pid*, *kind* ("daemon" or "run"), *socket*, *http* (a URL or
null), *needsToken*, *tokenFile* (null unless the token is from a file),
*version*, *onDemand*, and *problems*: its broken config files. To that,
*mcpvisor status --json* adds *outdated*: whether its binary has been replaced.

There is a row in *servers* for each process, and one for a server that has none.
A value that doesn't apply is null.

*id*, *name*, *workspace*, *supervisor*
	An id lasts through restarts.

*state*
	"stopped", "starting", "ready" (it has answered), "stopping", "backoff" or
	"failed".

*building*
	Whether its *build* is running.

*asleep*, *notAsleep*
	Whether it is "stopped" only until its next call. And for a person, why a lazy
	server was started by no call.

*unresponsive*
	Whether it is "ready", but has stayed silent though probed.

*debugged*
	Whether it is under a debugger, so that no timeout ends it.

*pid*, *generation*, *restarts*, *uptimeMs*
	The generation counts launches.

*memoryBytes*, *pssBytes*
	The sums of the resident and of the proportional sizes of the whole tree.

*inFlight*, *oldestCallMs*, *lastCall*, *lastCallAgoMs*
	The requests that it has yet to answer, and the age of the oldest. The time of
	the latest call (RFC 3339), and its age.

*url*
	Where it is served over HTTP. Only the result of *status* fills this in.

*sessions*, *clients*
	Their number, and the first 100 as {session, name, pid}.

*lastStop*, *nextTryMs*
	{reason, text}, and the time until the next launch in "backoff".

*problem*, *notShared*, *watching*
	For a person: what is wrong with its entry or build, why it has a process of
	its own, and what it watches.

*differingEnv*
	The variables that keep it from sharing the process of an earlier row.

# EVENTS

An event has *time* (RFC 3339), *kind*, *server* (or null), *reason*, *severity*
("detail", "info", "warning" or "error") and *text*. Where they apply it also has
*state*, *id*, *workspace*, *pid*, *generation* and *session*. Match on *kind* and
*reason*, never on *text*.

*state*
	A process has changed its state. Reasons: *requested*, *demanded* (by a
	request), *file_changed*, *config_changed*, *config* (a bad entry),
	*unhealthy*, *hung*, *bloated*, *idle*, *unused*, *shutdown*, *takeover*, *exited* (with 0,
	while idle), *crashed*, *spawn_failed*, *start_timeout*, *handshake_failed*,
	*unkillable*, or why the session of a *run* closed.

*session_opened*, *session_closed*
	Reasons for closing: *end_of_input*, *disconnected*, *signal*,
	*parent_died*, *overflow*, *expired*, *requested* (an HTTP DELETE),
	*handshake_failed*, or why its server stopped for good. A stateless HTTP
	request makes no session events.

*escapee_killed*
	A process that had left the server's process group (*escaped*), or that a
	killed mcpvisor left (*leftover*). At most 32 are named for one tree.

*cleanup_failed*
	A keeper was killed (*crashed*), or a process (*unkillable*) or a container
	(*container*) can't be ended.

*notice*
	Anything else. Reasons: those above, *sigkill*, *watch*, *build*,
	*protocol*, *config* and *system*; *unresponsive*, and *responsive* when it speaks
	again; *container*, when one had to be stopped; *call_timeout*, when a call was
	cancelled for it; *escaped*, when a helper was spared.

# EXAMPLE

```
> {"jsonrpc":"2.0","id":1,"method":"hello","params":{"protocol":1}}
> {"jsonrpc":"2.0","id":2,"method":"events/subscribe"}
> {"jsonrpc":"2.0","id":3,"method":"config/add","params":{"file":".mcp.json"}}
> {"jsonrpc":"2.0","id":4,"method":"server/restart","params":{"name":"weather"}}
```

# SEE ALSO

*mcpvisor*(1), *mcpvisor*(5)
