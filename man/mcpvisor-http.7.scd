mcpvisor-http(7)

# NAME

mcpvisor-http - serve supervised MCP servers over HTTP

# SYNOPSIS

*mcpvisor run --http* [_host_:]_port_ [_options_] *--* _command_...++
*mcpvisor serve --http* [_host_:]_port_ [_options_]

# DESCRIPTION

With *--http*, mcpvisor makes a stdio server available to clients that connect
by URL. Those clients get the same reloads, restarts, sharing and errors as any
other. This example serves one server, and opens a session with it:

```
mcpvisor run --http 8931 -- node dist/index.js &
token=$(cat ~/.local/state/mcpvisor/token)
curl http://127.0.0.1:8931/mcp \\
  -H "Authorization: Bearer $token" \\
  -H "Accept: application/json, text/event-stream" \\
  --json '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{
    "protocolVersion":"2025-11-25","capabilities":{},
    "clientInfo":{"name":"curl","version":"1"}}}'
```

Wait for the line "listening on" before you read the token. *mcpvisor status*
also shows each URL, and where the token is.

*run --http* ignores its stdin and its parent process. It exits on SIGTERM,
SIGINT or SIGHUP.

*serve --http* offers each server of its own config files at */mcp/*_name_, and
follows edits of those files. It doesn't offer servers that other callers bring
to the daemon.

# OPTIONS

*--http* [_host_:]_port_
	Listen on this address. _host_ is _localhost_ or an IP address, such as
	_0.0.0.0_ or _[::1]_, and the default is _127.0.0.1_. Port 0 picks a free
	port. *serve* can also take the address from the key *http*; see
	*mcpvisor*(5).

*--no-auth*
	Don't ask for a token. Every user of the machine can then call your servers.
	This is allowed only on a loopback address.

*--allow-origin* _origin_
	Let a web page connect, such as the Inspector at _http://localhost:6274_.
	Repeatable. There is no wildcard.

*--allow-host* _host_[:_port_]
	Also answer requests for this host name, as a reverse proxy may need.
	Repeatable.

*--session-idle* _time_
	How long an idle session is kept; see *EXPIRY*. The time must be positive.
	For *serve*, set *sessionIdle* in a server's entry or in *defaults*.

# ACCESS

mcpvisor checks three headers, in this order, before it reads a request's body.

*Host* (or status 403)
	It must be a loopback address, _localhost_, or a name given to
	*--allow-host*. If mcpvisor listens beyond loopback, any IP address is
	accepted too.

*Origin* (or status 403)
	If it is present, it must be mcpvisor's own address and port, or an origin
	given to *--allow-origin*. Those origins get CORS headers, and an answer to
	their preflight requests.

*Authorization: Bearer* _token_ (or status 401)
	It is required everywhere except for */healthz*, */readyz* and preflight
	requests, which name no server.

The token is the value of *MCPVISOR_TOKEN*, which *run* hides from the server.
Without that variable, the token is in _~/.local/state/mcpvisor/token_. mcpvisor
makes that file on first use with mode 0600, and refuses it if others can read
it. To change the token, delete the file and restart mcpvisor.

Session ids are 192 random bits, and are never logged. Logs and events identify
a session by a serial number instead.

There is no TLS. If you listen beyond loopback, put a reverse proxy in front.

# ROUTES

*/mcp/*_name_
	Streamable HTTP, in both eras. _name_ is percent-encoded. Under *run*,
	*/mcp* works too.

*/sse/*_name_
	The HTTP+SSE transport of 2024-11-05. Under *run*, */sse* works too.

*/metrics*
	See *mcpvisor-telemetry*(7).

*/healthz*
	Answers 200 while mcpvisor is running.

*/readyz*
	Answers 200 normally. It answers 503 while mcpvisor is shutting down, or
	while a process of a server that it serves is in the state _backoff_ or
	_failed_.

# REQUESTS

A POST needs *Content-Type: application/json*, or it gets status 415. At */mcp*
it also needs an *Accept* that allows JSON, or it gets 406. A POST that contains
no request gets 202.

The response is plain JSON if the answer is the first message for that POST and
comes within 15 s. Otherwise the response is a stream. A client that accepts no
stream gets only the answer, and can't listen.

## The legacy era: 2025-03-26 to 2025-11-25

*initialize* opens a session, and its response has an *Mcp-Session-Id* header. A
later POST without that header gets 400, and a POST for a session that has ended
gets 404. DELETE ends the session.

The server's messages reach the client as follows:

- Progress goes on the stream of its own call.
- A request or log message goes on the stream of the session's latest call,
  because stdio doesn't say which call caused it.
- mcpvisor's own *roots/list* goes on the stream of the request that is waiting
  for the roots; see *SHARING* in *mcpvisor*(7).
- Everything else goes on the session's GET stream. A session may have only one,
  and a second GET gets 409.

While a session has no GET stream, up to 64 KiB of messages wait for it. Beyond
that size the oldest are dropped, starting with log messages and progress. A
request doesn't wait for the GET stream: it goes out with a call that is waiting
for its answer, or with the next call.

Hanging up doesn't cancel a call, unless the session then expires. The call's
answer is lost, because streams can't be resumed. Closing the sending half of a
connection counts as hanging up.

## The modern era: 2026-07-28

Each POST stands alone, and hanging up cancels it. Notifications get 202, and
are dropped.

Nothing tells the clients of such requests apart, so they share one process even
with *--share session*. That process is kept for the time of *--session-idle*
after the latest request. With *--share single*, it is given up sooner if a
legacy client needs it.

The headers *MCP-Protocol-Version*, *Mcp-Method*, *Mcp-Name* and *Mcp-Param-\**
must agree with the body, or the request gets status 400 and error -32020. To
learn which arguments belong in headers, mcpvisor sends the server a
*tools/list* of its own. It does so before the first call to each process, after
a client has listed the tools, and before it refuses a call.

Error -32601 comes with status 404. Errors -32020, -32021 and -32022 come with
status 400. Error -32022 lists only the version 2026-07-28, because a legacy
version is agreed by *initialize*.

# EXPIRY

The official clients send no DELETE when they close. A session therefore expires
when it has had no open request or stream for the time of *--session-idle*. A
call whose client has hung up doesn't count as open. A session of the 2024
transport ends with its stream.

When a session ends, its calls are cancelled and its subscriptions are dropped.
If it had a process of its own, that process is stopped with its whole tree. The
server's log gets a line such as _session 7 closed (expired)_. The reason may
also be _requested_ (for a DELETE), _disconnected_ or _handshake_failed_, or say
that the client stopped reading or why the server stopped.

A stream can look open long after its peer has gone. mcpvisor therefore sends a
comment line on each stream every 15 s, and closes a connection whose peer has
taken none of the sent data for 60 s. If *--session-idle* is shorter, it
replaces both times, down to a minimum of one second. TCP keep-alive probes a
connection after 30 quiet seconds.

The official clients don't initialize again after a 404. They do hold a GET
stream open, so their sessions expire only when they are gone. To free the
process of a client that is only quiet, use *--idle-stop*.

# LIMITS

[[ *What*
:[ *Limit*
:[ *Past the limit*
|  Request line and headers
:  64 KiB
:  431
|  Body
:  *--max-message*, 64 MiB
:  413
|  Time to send the headers
:  10 s
:  408
|  Time to send the body
:  120 s
:  408
|  Time between requests
:  120 s
:  closed
|  Connections
:  10,000
:  503
|  Sessions
:  10,000
:  503
|  Processes of one server
:  64
:  503
|  A session's requests that await a start
:  8 MiB
:  503
|  Bytes that a process has yet to read
:  the queue limit
:  503
|  Bytes that a session has yet to read
:  the queue limit
:  session closed

The queue limit is *--max-message*, but at least 16 MiB. Answers that a session
has yet to read count against it. A session that has a process to itself isn't
closed for reading slowly; it slows the process down instead.

Connections are also limited to half of the limit on open files, which leaves
the other half for restarting servers. Beyond the limit, 16 connections at a
time are sent the 503, and the others are simply closed.

If serving a connection or a session fails, as for lack of memory, only that
connection or session is closed, and an event says why.

# SEE ALSO

*mcpvisor*(1), *mcpvisor*(5), *mcpvisor-service*(7)
