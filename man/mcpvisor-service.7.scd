mcpvisor-service(7)

# NAME

mcpvisor-service - run mcpvisor under systemd, in a container, or on Kubernetes

# SYNOPSIS

*systemctl --user enable --now mcpvisor*++
*mcpvisor serve -c* _file_ *--http 0.0.0.0:8931*

# DESCRIPTION

To keep servers running without a client, list them in a config file (see
*mcpvisor*(5)) and run *mcpvisor serve* as a service. *serve* stays in the
foreground and logs to stderr, with each server's name in front of that server's
lines. It restarts servers itself, so the service manager has only one process
to look after. Instances on different machines know nothing of each other.

# SYSTEMD

The user unit _mcpvisor.service_ runs *mcpvisor serve* with the servers of
_~/.config/mcpvisor/servers.json_. It takes over from a daemon that was started
on demand.

```
systemctl --user enable --now mcpvisor
systemctl --user status mcpvisor  # Status: "2 ready, 1 failed (db)"
journalctl --user -u mcpvisor -f
loginctl enable-linger            # keep it running after logout
```

A service doesn't get your shell's *PATH* or its other variables, and its
workspace is your home folder. Set what the servers need with *systemctl --user
edit mcpvisor*:

```
[Service]
Environment=PATH=%h/.local/bin:/usr/local/bin:/usr/bin:/bin
WatchdogSec=30
```

You can also write a unit of your own, such as this one for the whole machine:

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

Run commands such as *status* as the same user, and with the same
*MCPVISOR_RUNTIME_DIR*.

Keep *KillMode=mixed*. Without it, systemd sends SIGTERM to the servers too, and
calls in flight get no time to finish. From systemd 253 on, *Type=notify-reload*
can replace the lines *Type* and *ExecReload*. Options such as *PrivateTmp* and
*ProtectSystem* put the daemon in a namespace of its own; see *CALLERS FROM
OUTSIDE*.

## Notifications

If *NOTIFY_SOCKET* is a path or an abstract _@name_, *serve* sends these
notifications, as *sd_notify*(3) describes. No other command sends any.

*READY=1*
	Sent once *serve* is listening, and after each SIGHUP. It doesn't wait for
	the servers, because a request waits for a server that is starting. To make
	the unit wait for a server, add *ExecStartPost=mcpvisor wait* _name_.

*RELOADING=1*, with *MONOTONIC_USEC*
	Sent on SIGHUP.

*STOPPING=1*
	Sent when a shutdown begins, whatever its cause.

*STATUS*
	Says how many servers are in each state, which servers are down, and whether
	a config file is broken.

*WATCHDOG=1*
	Sent at half the interval of *WATCHDOG_USEC*, unless *WATCHDOG_PID* names
	another process. It shows only that mcpvisor is alive. To check a server,
	set *healthInterval*.

No server or build gets *NOTIFY_SOCKET*, *WATCHDOG_USEC*, *WATCHDOG_PID*,
*FDSTORE*, *LISTEN_FDS*, *LISTEN_FDNAMES*, *LISTEN_PID* or *LISTEN_PIDFDID*.
There is no socket activation.

# CONTAINERS

*serve* can be pid 1 of a container. It reaps orphans and acts on signals, so it
needs no init. Don't start it through a shell, which would not pass the signals
on.

```
FROM node:22-slim
COPY mcpvisor /usr/local/bin/
COPY servers.json /etc/mcpvisor/
USER node
ENTRYPOINT ["mcpvisor", "serve", "--http", "0.0.0.0:8931", \\
            "-c", "/etc/mcpvisor/servers.json"]
```

```
docker run -e MCPVISOR_TOKEN -p 127.0.0.1:8931:8931 \\
  --stop-timeout 20 IMAGE
```

*/proc*
	It must be mounted. The _/proc_ of an outer pid namespace will do.

*MCPVISOR_RUNTIME_DIR*
	Each container needs its own folder for sockets and locks, and the default
	is _/tmp/mcpvisor-UID_. The folder must belong to the user and have mode
	0700. To use a volume, name a new folder inside it, which mcpvisor then
	makes.

*MCPVISOR_TOKEN*
	Set this to the bearer token. Otherwise mcpvisor makes a token in the home
	folder, which is of little use outside the container.

*HOME*
	This is optional. Without it, there are no log files and no user's config.

A server inherits only a few variables. List any others in its *passEnv*; see
*ENVIRONMENT* in *mcpvisor*(5).

# KUBERNETES

This pod runs the image from *CONTAINERS*:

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
	They need no token. */readyz* fails while any server is in the state
	_backoff_ or _failed_, so put servers in the same pod only if they should go
	out of service together. See *ROUTES* in *mcpvisor-http*(7).

*Grace period*
	It must cover *preStop* and the stop that is described under *SIGNALS*. The
	pause in *preStop* lets the Service stop sending requests before mcpvisor
	refuses them.

*Host*
	A request by IP address is accepted. Give each host name that clients use to
	*--allow-host*. There is no TLS, so put an ingress or a mesh in front.

*Config*
	An update of the ConfigMap applies by itself, unless the ConfigMap is
	mounted with *subPath*.

*Replicas*
	A session lives in one pod, so keep each client on its pod, as with
	*sessionAffinity: ClientIP*. The stateless requests of the modern era can go
	to any pod.

*Metrics*
	Scrape */metrics* with the token as a bearer credential. For spans, set
	*OTEL_EXPORTER_OTLP_ENDPOINT*. See *mcpvisor-telemetry*(7).

*kubectl exec* _pod_ *-- mcpvisor status* works, as do the other commands that
control servers.

# SIGNALS

*SIGHUP*
	Read the config files again. Only servers whose entries have changed are
	restarted, and the last good version of a broken file stays in force. Edits
	also apply without this signal.

*SIGTERM*
	Finish the work in hand, and exit with status 0. New requests are refused,
	and */readyz* answers 503. Calls in flight may finish and have their answers
	read. Each server is then stopped as *STOPPING* in *mcpvisor*(7) describes.

*SIGINT*, or a second signal
	Exit without waiting for calls in flight. Servers get SIGTERM at once.

Servers stop in parallel. A stop therefore takes as long as the largest sum of
one server's *drainTimeout*, *eofTimeout* and *stopTimeout*, which is 15 s by
default, and up to 1 s more to send spans. Set the service manager's own limit a
few seconds above that.

# CALLERS FROM OUTSIDE

A caller may reach a supervisor's socket from another mount, network or user
namespace, or from outside the daemon's pid namespace. Such a caller may look at
servers, stop them and shut the daemon down. The pids that it sees are those of
the daemon's namespace.

It may not have anything launched, because the daemon would then be a way out of
the caller's sandbox. *start*, *restart*, *sleep* (which lifts a stop) and
*reload* are refused, and *connect* runs its server itself.

# SEE ALSO

*mcpvisor*(1), *mcpvisor*(5), *mcpvisor-http*(7), *mcpvisor-telemetry*(7)
