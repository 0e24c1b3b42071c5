mcpvisor-service(7)

# NAME

mcpvisor-service - mcpvisor under systemd, in a container, or on Kubernetes

# SYNOPSIS

*systemctl --user enable --now mcpvisor*

*mcpvisor serve -c* _FILE_ *--http 0.0.0.0:8931*

# DESCRIPTION

*mcpvisor serve* stays in the foreground and logs to stderr, with each server's
name in front of its lines. It restarts servers itself, so the supervisor above
it has only one process to look after. Instances on different machines know
nothing of each other.

# SIGNALS

*SIGHUP*
	Read the config files again. Only changed entries restart, and a broken file
	leaves its last good version in force. Edits also apply without it.

*SIGTERM*
	Drain, and exit with status 0. New requests are refused and */readyz* answers
	503. Calls in flight get *drainTimeout*; then each server has its stdin
	closed, gets SIGTERM after *eofTimeout*, and SIGKILL after *stopTimeout*.

*SIGINT*, or a second *SIGTERM*
	The same, but servers get SIGTERM at once.

Servers stop side by side, so a stop takes as long as the largest sum of those
three timeouts, 15 s by default, and up to 1 s more to send spans. Give the
supervisor's own limit a few seconds beyond that.

# SYSTEMD

The user unit _mcpvisor.service_ runs *mcpvisor serve* with the servers of
_~/.config/mcpvisor/servers.json_. It takes over from a daemon that was started
on demand.

```
systemctl --user enable --now mcpvisor
systemctl --user status mcpvisor     # Status: "2 ready, 1 failed (db)"
journalctl --user -u mcpvisor -f
loginctl enable-linger               # keep it running after you log out
```

A service gets neither your shell's *PATH* nor its variables, and its workspace
is your home folder. Set what the servers need with
*systemctl --user edit mcpvisor*:

```
[Service]
Environment=PATH=%h/.local/bin:/usr/local/bin:/usr/bin:/bin
WatchdogSec=30
```

For a unit of your own, such as one for the whole machine:

```
[Service]
Type=notify
User=mcp
ExecStart=/usr/bin/mcpvisor serve -c /etc/mcpvisor.json --http 8931
ExecReload=kill -HUP $MAINPID
KillMode=mixed
Restart=on-failure
RuntimeDirectory=mcpvisor
RuntimeDirectoryMode=0700
Environment=MCPVISOR_RUNTIME_DIR=/run/mcpvisor

[Install]
WantedBy=multi-user.target
```

Without *KillMode=mixed*, systemd sends SIGTERM to the servers too, and nothing
drains. From systemd 253, *Type=notify-reload* can replace *Type* and
*ExecReload*. Run the control commands as the same user, with the same
*MCPVISOR_RUNTIME_DIR*.

Options such as *PrivateTmp* and *ProtectSystem* put the daemon in a namespace
of its own; see *CALLERS FROM OUTSIDE*.

## Notifications

When *NOTIFY_SOCKET* is a path or an abstract _@name_, *serve* sends these, as
*sd_notify*(3) describes. No other command does.

*READY=1*
	Once it listens, and after each SIGHUP. It doesn't wait for the servers, since
	a request for one that is starting is held. To wait for one, add
	*ExecStartPost=mcpvisor wait* _NAME_.

*RELOADING=1*, with *MONOTONIC_USEC*
	On SIGHUP.

*STOPPING=1*
	As a shutdown begins, whatever its cause.

*STATUS*
	How many servers are in each state, which are down, and whether a config
	file is broken.

*WATCHDOG=1*
	Every half of *WATCHDOG_USEC*, unless *WATCHDOG_PID* names another process.
	It vouches for mcpvisor; *healthInterval* watches a server.

No server or build gets *NOTIFY_SOCKET*, *WATCHDOG_USEC*, *WATCHDOG_PID*,
*FDSTORE*, *LISTEN_FDS*, *LISTEN_FDNAMES*, *LISTEN_PID* or *LISTEN_PIDFDID*.
There is no socket activation.

# CONTAINERS

*serve* can be pid 1: it reaps orphans and acts on signals, so it needs no init.
Start it without a shell in front, which would keep the signals.

```
FROM node:22-slim
COPY mcpvisor /usr/local/bin/
COPY servers.json /etc/mcpvisor/
USER node
ENTRYPOINT ["mcpvisor", "serve", "-c", "/etc/mcpvisor/servers.json", \\
            "--http", "0.0.0.0:8931"]
```

```
docker run -e MCPVISOR_TOKEN -p 127.0.0.1:8931:8931 --stop-timeout 20 IMAGE
```

*/proc*
	It must be mounted. That of an outer pid namespace will do.

*MCPVISOR_RUNTIME_DIR*
	A folder for sockets and locks, one for each container; the default is
	_/tmp/mcpvisor-UID_. It must be the user's own, with mode 0700, so name a new
	folder inside a volume and mcpvisor makes it.

*MCPVISOR_TOKEN*
	The bearer token. Without it one is made under *HOME*, which is of little use
	outside the container.

*HOME*
	Optional. Without it there are no log files and no user's config.

A server gets only a few variables. Name others in its *passEnv*; see
*mcpvisor*(5).

# KUBERNETES

```
spec:
  terminationGracePeriodSeconds: 30
  containers:
  - name: mcp
    image: IMAGE
    ports: [{name: http, containerPort: 8931}]
    args: [--allow-host, mcp.default.svc]
    env:
    - {name: MCPVISOR_RUNTIME_DIR, value: /run/mcp/mcpvisor}
    - name: MCPVISOR_TOKEN
      valueFrom: {secretKeyRef: {name: mcp, key: token}}
    livenessProbe: {httpGet: {path: /healthz, port: http}}
    readinessProbe: {httpGet: {path: /readyz, port: http}}
    lifecycle: {preStop: {exec: {command: [sleep, "5"]}}}
    volumeMounts:
    - {name: config, mountPath: /etc/mcpvisor}
    - {name: run, mountPath: /run/mcp}
  volumes:
  - {name: config, configMap: {name: mcp}}
  - {name: run, emptyDir: {}}
```

*Probes*
	They need no token. */healthz* answers while mcpvisor runs. */readyz* fails
	while any server is in _backoff_ or _failed_, so give a pod only servers that
	should go out of service together.

*Grace period*
	It must cover *preStop* and the stop under *SIGNALS*. The pause in *preStop*
	lets the Service stop sending requests before mcpvisor refuses them.

*Host*
	A request by IP address is let in. Give each name that clients use to
	*--allow-host*. There is no TLS, so put an ingress or a mesh in front.

*Config*
	An update to the ConfigMap applies by itself, unless it is mounted with
	*subPath*.

*Replicas*
	A session lives in one pod, so keep each client on its pod, as with
	*sessionAffinity: ClientIP*. Stateless requests of 2026-07-28 can go to any.

*Metrics*
	Scrape */metrics* with the token as a bearer credential. For spans set
	*OTEL_EXPORTER_OTLP_ENDPOINT*. See *mcpvisor-telemetry*(7).

*kubectl exec* _POD_ *-- mcpvisor status* works, as do the other control
commands.

# CALLERS FROM OUTSIDE

A caller that reaches the socket from another mount, network or user namespace,
or from outside the daemon's pid namespace, may look at servers, stop them and
shut the daemon down. It may have nothing launched: *start*, *restart* and
*reload* are refused, and *connect* runs its server itself. The pids that it is
shown are the daemon's numbers.

# SEE ALSO

*mcpvisor*(1), *mcpvisor*(5), *mcpvisor-http*(7), *mcpvisor-telemetry*(7)
