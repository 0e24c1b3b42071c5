mcpvisor-telemetry(7)

# NAME

mcpvisor-telemetry - export OpenTelemetry spans and Prometheus metrics

# DESCRIPTION

mcpvisor can record a span for each request and each restart, and it always
counts requests, restarts and memory. The server needs no change for either.

```
mcpvisor run --otlp-file spans.jsonl -- python3 weather.py
mcpvisor metrics | grep requests_total
```

# EXPORTING SPANS

*run* and *serve* take these options:

*--otlp-file* _path_
	Append spans to this file as OTLP/JSON, one export request a line. The file
	is not rotated.

*--otlp-endpoint* _url_
	Post spans as OTLP/JSON to a collector at this _http://_ URL. If the URL has
	no path, _/v1/traces_ is used. There is no TLS and no gRPC.

The spans of a *connect* are exported by the daemon, which also reads *otlpFile*
and *otlpEndpoint* from the user's config when it starts.

## Environment variables

mcpvisor reads these variables, but many clients remove them:

*OTEL_EXPORTER_OTLP_ENDPOINT*
	The collector, if *--otlp-endpoint* isn't given. It is ignored if
	*OTEL_SDK_DISABLED* is true or *OTEL_TRACES_EXPORTER* is none.

*OTEL_EXPORTER_OTLP_HEADERS*, *OTEL_EXPORTER_OTLP_TIMEOUT*
	The headers of each post, and the timeout of each try. A timeout of 0 means
	no timeout.

*OTEL_EXPORTER_OTLP_TRACES_ENDPOINT*, and likewise *HEADERS* and *TIMEOUT*
	The same three settings, for traces only. This URL is used exactly as it is.

*OTEL_SERVICE_NAME*, *OTEL_RESOURCE_ATTRIBUTES*++
*OTEL_TRACES_SAMPLER*, *OTEL_TRACES_SAMPLER_ARG*
	These have their usual meanings in OpenTelemetry.

## Delivery

Spans are sent after one second, and get one more second when mcpvisor exits. At
most 2 MiB of spans wait for each destination. Spans beyond that, and spans that
a collector rejects, are dropped, counted and reported on stderr.

A post is tried up to five times if its connection fails or it gets status 429,
502, 503 or 504. mcpvisor waits for the seconds given in *Retry-After*, or else
for about 1, 2, 4 and 8 s.

# SPANS

## Requests

Each request is one span, which lasts from its arrival until its answer, its
cancellation or the end of its session. The span is named after the method and
the tool or prompt. Its kind is SERVER, or CLIENT for a request that the server
sends to a client. A span never holds arguments, results or the text of an
error.

Every such span has these attributes:

- *mcp.method.name*, *jsonrpc.request.id* and *mcpvisor.server*;
- *network.transport*, which is pipe, unix or tcp;
- *mcp.session.id*, which is mcpvisor's own serial number and never an HTTP
  session id.

Where they apply, it also has these:

- *mcp.protocol.version* and *rpc.response.status_code*;
- *gen_ai.operation.name*, *gen_ai.tool.name* and *gen_ai.prompt.name*;
- *mcp.resource.uri*, without its query;
- *error.type*, which is an error's code or one of the outcomes under *METRICS*.

On a SERVER span, the caller's own mistake (-32700, -32600 to -32602, or -32002)
doesn't count as an error, and sets only the status code.

Over HTTP in the modern era, mcpvisor may have to list the server's tools before
it can check a call's headers. That *tools/list* is traced and counted as the
client's request, with the call's id. Any wait for the server to start falls
into its span.

## Trace context

A *traceparent* in a request's *\_meta* becomes the span's parent. By default,
there is no span if that parent isn't sampled. A *traceparent* header over HTTP
becomes a link. While spans are exported, each request of a client carries
mcpvisor's own *traceparent* to the server.

## Processes and builds

Each start, restart and stop of a process is a span too. It has the attribute
*mcpvisor.cause*, and a child span for each phase: *stopping* and *starting*.
Each build is also a span.

# METRICS

*mcpvisor metrics* prints the metrics of every supervisor in Prometheus's text
format. A supervisor that serves HTTP also offers its own metrics at _/metrics_,
which needs the token.

A server's series have the labels *server* and *id*, and disappear with the
server. No label holds text that a client chose: if mcpvisor doesn't treat a
method specially, its *method* label is "other".

*mcpvisor_requests_total*
	Requests, by *method* and *outcome*. The outcome is ok, tool_error, error,
	server_failed, cancelled or connection_closed. server_failed means that
	mcpvisor answered in the server's place, as after a crash, a failed build or
	a timeout.

*mcpvisor_request_duration_seconds*
	A histogram by *method*. It includes any wait for the server to start.

*mcpvisor_requests_in_flight*, *mcpvisor_sessions*, *mcpvisor_ready_processes*
	The current number of each.

*mcpvisor_sessions_closed_total*
	Closed sessions, by *reason*; see *EVENTS* in *mcpvisor-control*(7).

*mcpvisor_restarts_total*
	Restarts, by *cause*, which is also a reason from those events. The cause is
	hung for *--hang-timeout*, and bloated for *--max-memory*.

*mcpvisor_sigkills_total*
	Stops that needed SIGKILL.

*mcpvisor_escapees_killed_total*
	Processes that were ended outside the server's process group.

*mcpvisor_unresponsive_total*
	Times that the server stayed silent after a probe.

*mcpvisor_container_stops_total*
	Containers that outlived their *docker run* or similar program, by
	*outcome*: stopped or failed.

*mcpvisor_tree_memory_bytes*
	The sum of the resident sizes of all the server's processes.

*mcpvisor_spans_dropped_total*
	Spans that were lost, by *supervisor*.

*mcpvisor_lines_dropped_total*
	Lines that were lost because the reader of stderr, logs, events or a trace
	was too slow, by *supervisor*.

# SEE ALSO

*mcpvisor*(1), *mcpvisor-control*(7)
