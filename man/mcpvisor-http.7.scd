mcpvisor-http(7)

# NAME

mcpvisor-http - supervised MCP servers over HTTP

# SYNOPSIS

*mcpvisor run --http* [_HOST_:]_PORT_ [_OPTION_]... *--* _COMMAND_...

*mcpvisor serve --http* [_HOST_:]_PORT_ [_OPTION_]...

```
mcpvisor run --http 8931 -- node dist/index.js &
curl http://127.0.0.1:8931/mcp \\
  -H "Authorization: Bearer $(cat ~/.local/state/mcpvisor/token)" \\
  --json '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{
    "protocolVersion":"2025-11-25","capabilities":{},
    "clientInfo":{"name":"curl","version":"1"}}}' \\
  -H "Accept: application/json, text/event-stream"
```

# DESCRIPTION

The servers still speak stdio. An HTTP client gets the same reloads, restarts,
sharing and errors as any other. *run --http* ignores its stdin and its parent,
and ends on SIGTERM, SIGINT or SIGHUP. *mcpvisor status* shows each URL, and
where the token is.

*serve* offers the servers of its own config files, and follows edits to them.
Servers that other callers bring to the daemon are not offered.

# OPTIONS

*--http* [_HOST_:]_PORT_
	_HOST_ is an IP address, such as _0.0.0.0_ or _[::1]_, or _localhost_; the
	default is _127.0.0.1_. Port 0 picks a free one. For *serve* the top-level
	*http* key of the user's config does the same; see *mcpvisor*(5).

*--no-auth*
	Ask for no token. It is refused beyond loopback. Every user of the machine
	can then call your servers.

*--allow-origin* _ORIGIN_
	Let a web page connect, such as the Inspector at _http://localhost:6274_.
	Repeatable; there is no wildcard.

*--allow-host* _HOST_[:_PORT_]
	Answer to this name too, as a reverse proxy may need. Repeatable.

*--session-idle* _TIME_
	See *EXPIRY*. As *sessionIdle* it goes in a server's entry or in *defaults*.
	It must be positive; the default is 30m.

# ROUTES

*/mcp/*_NAME_
	Streamable HTTP, in both eras. _NAME_ is percent-encoded. Under *run*, */mcp*
	is the same.

*/sse/*_NAME_
	The HTTP+SSE transport of 2024-11-05. Under *run*, */sse* is the same.

*/metrics*
	See *mcpvisor-telemetry*(7).

*/healthz*
	200 while mcpvisor runs.

*/readyz*
	200, or 503 while mcpvisor is shutting down or a process of a server that it
	serves is in _backoff_ or _failed_.

A POST needs *Content-Type: application/json* (else 415), and at */mcp* an
*Accept* that allows JSON (else 406). It is answered with JSON if the answer is the
first message for it and comes within 15 seconds, and otherwise with a stream. A client
that accepts no stream gets the answer alone, and can't listen. Without a request in
it, a POST gets 202.

Answers that a session has yet to read count against its limit of *maxMessage*, or
16 MiB if that is more.

## Sessions: 2025-03-26 to 2025-11-25

_initialize_ opens a session, and its response carries *Mcp-Session-Id*. A later
POST without that gets 400; one for a session that has ended gets 404. DELETE
ends it.

Progress goes out on the stream of its own call. A server's request or log line
goes on that of the session's latest call, since stdio doesn't say which call
caused it. All else goes on the session's one GET stream; a second gets 409.
While there is none, 64 KiB of messages wait for it, but a request goes out with
a call that is waiting, or with the next. Past that size the oldest are dropped, log lines and
progress before any other.

A session that shares a process may also get a _roots/list_ from mcpvisor, on the
stream of the request that is waiting for it; see *SHARING* in *mcpvisor*(1).

Hanging up doesn't cancel a call, unless its session then expires. Streams can't
be resumed, so its answer is lost. Closing the sending half of a connection counts
as hanging up.

## Stateless requests: 2026-07-28

Each POST stands alone, and hanging up cancels it. Such requests share one
process even with *share: session*, since nothing tells their clients apart.
That process is kept for *sessionIdle* after the latest, unless *share* is
_single_ and a client of the other era wants it. Notifications get 202, and are
dropped.

*MCP-Protocol-Version*, *Mcp-Method*, *Mcp-Name* and *Mcp-Param-\** must agree
with the body, or the request gets 400 and error -32020. To learn which
arguments are mirrored, mcpvisor sends the server a _tools/list_ of its own:
before the first call to each process, after a client has listed the tools, and
before it refuses a call.

Error -32601 comes with status 404; -32020, -32021 and -32022 come with 400.
Error -32022 lists only 2026-07-28, since a legacy version is agreed by _initialize_.

# ACCESS

A request is checked in this order, before its body is read.

*Host* (else 403)
	A loopback address, _localhost_, or an *--allow-host*. When mcpvisor listens
	beyond loopback, also any IP address.

*Origin*, if there is one (else 403)
	mcpvisor's own address and port, or an *--allow-origin*. Those get CORS
	headers, and an answer to their preflight.

*Authorization: Bearer* _TOKEN_ (else 401)
	Except for */healthz*, */readyz* and a preflight, which name no server.

The token is *$MCPVISOR_TOKEN*, which *run* keeps from the server. Without that
it is in _~/.local/state/mcpvisor/token_ (or under *$XDG_STATE_HOME*), made on
first use with mode 0600 and refused if others can read it. To change it, delete
the file and restart mcpvisor.

Session ids are 192 random bits, and are never logged: logs and events name a
session by its ordinal. There is no TLS. Beyond loopback, put a reverse proxy in
front.

# EXPIRY

The official clients send no DELETE when they close. So a session expires once
it has had no open request or stream for *sessionIdle*. A call whose client has
hung up doesn't count as open. A session of the 2024 transport ends with its
stream.

When a session ends, its calls are cancelled, its subscriptions are dropped, and
a process that was its own is stopped with its whole tree. The server's log has
a line such as _session 7 closed (expired)_. The other reasons are _requested_
(DELETE), _disconnected_, _handshake_failed_, that its client stopped reading,
and whatever stopped the server.

A stream can look open long after its peer has gone. So each gets a comment line
every 15 seconds, and a connection is closed when its peer has taken nothing of
what was sent for 60 seconds. Both are cut to *sessionIdle* if that is shorter,
but not below a second. TCP keep-alive probes a connection after 30 quiet
seconds.

The official clients don't initialize again after a 404, but they do hold a GET
stream, so they expire only when they are gone. To free the process under a
quiet client, use *idleStop*.

# LIMITS

[[ *What*
:[ *Limit*
:[ *Past it*
|  Request line and headers
:  64 KiB
:  431
|  Body
:  *maxMessage*, 64 MiB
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
|  A session's requests awaiting a start
:  8 MiB
:  503
|  Bytes that a process has yet to read
:  the queue limit
:  503
|  Bytes that a session has yet to read
:  the queue limit
:  session closed

The queue limit is *maxMessage*, but at least 16 MiB. A process's only session is
not closed for reading slowly; it slows the process down instead.

Connections are also limited to half of the open-file limit, which leaves the
rest for restarting servers. Beyond their limit, 16 at a time are sent the 503
and the others are only closed.

If serving a connection or a session fails, as for lack of memory, that one alone
is closed, and an event says why.

# SEE ALSO

*mcpvisor*(1), *mcpvisor*(5)
