mcpvisor(7)

# NAME

mcpvisor - its eight promises, and where each one ends

# DESCRIPTION

Each promise is followed by its limits, and by what tests it. Times and sizes are
the defaults; a name in bold beside one is its key in *mcpvisor*(5). This is of Linux;
*mcpvisor-platforms*(7) has what is weaker elsewhere.

# 1. NOTHING IS LEFT BEHIND, AND NOTHING ELSE IS TAKEN

A server's whole process tree, with whatever has called *setsid*(2), is dead
before its successor starts. It dies when its client or mcpvisor does, even by
SIGKILL. So does the container of a *docker run*, on every row of this table.
The user's browser and a helper that others are using stay; see *WHAT IS SPARED* in *mcpvisor*(1).

[[ *Killed*
:[ *The tree is ended by*
:[ *When*
|  The server
:  its keeper
:  before the next start
|  The client of *run*
:  mcpvisor, which then exits
:  SIGKILL within 2 s + 3 s
|  The last client of a daemon's server
:  the daemon
:  after *linger*, 30 s
|  *run* or the daemon
:  the keeper
:  SIGTERM at once, SIGKILL after 1 s
|  The keeper
:  mcpvisor
:  SIGKILL at once
|  Both at once
:  the next mcpvisor
:  when it starts

The 2 s and 3 s are *eofTimeout* and *stopTimeout*. After a bare end of input,
requests already read first get up to *drainTimeout*, 10 s. A server that *serve*
or *start* keeps running doesn't depend on any client.

## Limits

- When the keeper and its supervisor are both killed, the kernel kills the
  launched process, and everything else in the tree runs on until a *run* or a
  daemon starts with the same runtime folder, in the same pid namespace. That one
  finds processes by their *MCPVISOR_TREE* variable, and takes their descendants
  too. It misses for good a process that has both cleared its environment and
  lost its marked parent, and it finds nothing if the runtime folder was emptied.
- A new supervisor waits 3 s for the keepers of dead ones, and 3 s for each tree
  that it has to kill. Then it warns and starts anyway.
- A container is stopped only if a *docker run* of this user's, or podman's or nerdctl's, holds
  the server's stdin. One that *docker compose*, *sudo* or *ssh* starts is outside the tree, as is
  anything else that a server asks another daemon to start. An engine that doesn't answer keeps
  its container; the warning gives the label or the id.
- Behind a wrapper, a container is known a moment after it is created. One stays if the keeper
  or *docker run* is killed within that moment. With or without a wrapper, one may stay if the
  tree ends while the engine takes more than 2 s to create it.
- A container with no name, published port or volume may still be stopping when a later
  *run*, or a wake after an idle stop, starts another.
- Browsers and the programs in *spare* are known by name. Each keeps all that is beneath it,
  and the orphans in a process group or session that it leads. With *kill* set to *group*,
  everything that has left the server's process group is spared.
- A helper is judged at the moment that its server ends. One whose users connect only for the
  length of a request is likely to be ended then, as is one in a network namespace of its own.
  A process that has the server's stdin and stdout, with nothing above it but shells and
  wrappers such as *setsid* and *timeout*, is taken for the server itself. So is a
  debugger's adapter, such as debugpy's.
- Once a helper has been spared, *stop* and *restart* no longer reach it. SIGTERM to its keeper
  ends it. If that keeper is killed, the next mcpvisor to start ends it if it is out of use.
- A process can't be ended while it is stuck in the kernel, or if it has become
  another user's, as under *sudo*. After 5 s of SIGKILL the server shows as
  *failed*, and has no successor until the tree is gone.

## Tested by

End-to-end tests of each row above, with children that escape, ignore SIGTERM,
clear their environment or fork as they are killed. The soak test adopts every
orphan, and counts survivors after each round. A tree that outlives SIGKILL is
only simulated. Containers are tested with the real docker client and a stand-in for its engine. *./dev containers*
tries each row with the real podman and dockerd, also behind *env*, *sh -c* and a script.

# 2. THE CALL AFTER A BUILD RUNS THAT BUILD

A call is served by a process that started after every watched write that had
finished when the call arrived, or it is told why not. In the daemon, so it is with
edits of a config file or an *envFile*.

## Limits

- Only watched files count, and only a change of their content. A file over
  512 MiB, or one that can't be read, is judged by its size and time. *WATCHING*
  in *mcpvisor*(1) says what is watched by default.
- While the program or its entry script is missing or open for writing, a build
  is under way, and the old process serves. After 10 s of that, calls get an
  error that names the file. No other sign of a build is known: one that writes
  many files may be served halfway, and again when it is done.
- While *build* fails, calls get its output.
- In both of those cases the old process still answers what is no call, such as a
  list. It also answers a list that comes within 1 s of our own announcement, a
  ping, questions about a task that it began, and a call's next leg after
  *input_required*.
- A request waits up to *holdTimeout*, 50 s, for the new process, and then gets an
  error. So does one that has seen three starts fail.
- A folder that can't be watched is polled: every second, and before each request.
  The promise holds, at the cost of a scan, and as far as a network file system's own
  cache lets it. Of those file systems, only the polling was tested. A request that comes
  during a build also waits for the next, if a polled source is saved before the first ends.
- inotify reports neither a write through a hard link in another folder, for which there
  is *poll*, nor stores through *mmap*(2) until the file is closed.
- With *build*, a new supervisor goes by the files' times. It misses an edit that was
  saved during the last build, before that wrote the entry script.
- inotify doesn't say who wrote a file. With *build*, a source that is saved
  during each of three builds in a row (ten, if it set them off) passes for the
  build's output, and needs saving again.
- A file that changes and changes back before it is scanned, as within one
  *debounce* of 50 ms, is no change, though a process that was launching may have
  read it in between. So is one that comes and goes.

## Tested by

The simulation, which edits files in every state and overflows the watch. The
soak test, which saves in place, saves by renaming, and deletes and remakes the
watched folder, and compares the version in answers with the last finished write.

# 3. A RESTART COSTS THE CLIENT NOTHING

Its session stays. Every request that it has not cancelled gets exactly one
answer, and no tool call runs twice.

## Limits

- The answer may be a failure. A call that is lost in a crash gets the exit status
  and the last of stderr; it may have run in full, in part or not at all. A list,
  a read, and the like are sent once more.
- A reload that a request is waiting for gives calls in flight *drainTimeout*,
  10 s, as does a stop. Those cut short are told so.
- Without *callTimeout* or *hangTimeout*, mcpvisor sets no deadline on a call that a living
  server has taken. A server may ignore the cancellation, and finish the call all the same.
- Deadlines don't run while mcpvisor is stopped or frozen, nor for the idle time
  just before, which it can't tell apart. On a machine so busy that it keeps being
  half a second late, they can take twice as long.
- A new process gets the handshake, the log level, subscriptions and listens. All
  else that the old one held is lost, its tasks included. The next tool result says
  so, unless the restart was asked for. A client that shows its model only a result's
  *structuredContent*, as Claude Code does, hides that note.
- A capability that the server gains reaches a client only when it reconnects.
- A fault in mcpvisor, such as a failed allocation, costs the session, connection or
  process that was being served, with an event. It doesn't end the daemon.
- A session ends with its own *run* or *connect*. That of a *connect* outlives
  the daemon, but an HTTP session doesn't.
- A session that stops reading from a shared server is closed; see promise 5.
- Nothing on stdio says which call a server's own request belongs to. On a shared process it
  is refused if it could be either of two sessions'. A cancelled call counts until it is
  answered or has been silent for a minute, so one that asks after a longer silence may reach
  another session. Set *share* to *session* where this matters.
- If sessions with different roots are both calling when a process first asks for roots, those
  calls run with none. Each session then moves to a process with its own, and its model is told.

## Tested by

The simulation, with late, doubled, split and junk replies, and clients of both
eras that cancel, stall and vanish. The soak test, which numbers each call, and
matches what clients read with what servers wrote down. The official clients,
through rebuilds.

# 4. ONE OF EACH

There is one daemon, one watcher for each server, and one start at a time,
whatever races.

## Limits

- The daemon is one for each runtime folder, which by default means each user.
  File locks in that folder decide it. If the folder is emptied while a daemon runs, a
  second one can start. The first serves the sessions that it has, and leaves the second's
  socket alone.
- Each *run* is a supervisor of its own, so two of the same command are two
  servers. So is a *connect* that can't have a daemon, or meets one that is too
  old for its settings, at launch or later. It warns once that it is unshared, and
  stays so for the rest of its session.
- One server has a process for each kind of client that can't share, and for each
  set of roots if it asks for them; see *SHARING* in *mcpvisor*(1). Each of those is replaced one start at a time. A
  server that owns a port or a lock needs *share* set to *single*.
- A daemon's memory dies with it: a server that was stopped with *stop* starts
  again under the next one.
- A kept server that mcpvisor greeted by itself is restarted for its first client,
  if that one's handshake differs.

## Tested by

End-to-end tests that race clients, daemons and commands. In the soak test each
server takes a lock that its children inherit, and reports finding it taken. The
simulation checks every launch, also with several servers, clients that can't share,
and config edits.

# 5. NOTHING GROWS

Every queue, table, log and session has a bound or an expiry.

[[ *What*
:[ *Bound*
:[ *Past it*
|  A message
:  *maxMessage*, 64 MiB; 10,000 levels
:  its request gets an error
|  A session's messages awaiting a start
:  8 MiB, counting 2 KiB more for each
:  the client is not read
|  Bytes that a process has yet to read
:  1 MiB
:  its clients are not read
|  Of those, our own replies to its requests
:  1 MiB
:  they are dropped, with a warning
|  Bytes that an only client has yet to read
:  1 MiB
:  the server is not read
|  The same, on a shared process
:  *maxMessage*, at least 16 MiB
:  the session is closed
|  A session's requests in flight
:  65,536
:  an error
|  A session's listens
:  4,096
:  an error
|  A session's subscriptions
:  16,384
:  an error
|  A process's requests to clients
:  4,096
:  an error
|  A process's tasks
:  4,096
:  the oldest is forgotten, finished ones first
|  A process's elicitations by URL
:  1,024
:  one is forgotten
|  A process's calls between two legs
:  1,024
:  a restart may come between
|  A process's cancelled calls
:  1,024, for a minute
:  the rest count as one
|  Names of read-only tools
:  4,096
:  the rest count as tools that leave something
|  Notifications ahead of a session's handshake
:  64, of 16 KiB
:  they go to the log
|  Servers remembered as stopped
:  4,096
:  the oldest is forgotten
|  A server's processes
:  64
:  an error
|  Changed paths awaiting a scan
:  10,000
:  everything is scanned
|  Our stderr, unread
:  2 MiB
:  lines are dropped and counted
|  A line of a server's stderr
:  16 KiB
:  it is cut
|  A server's log
:  64 KiB in memory; two files of 2 MiB
:  the oldest goes
|  A profile
:  4 MiB; for a list, 256 pages and 2 MiB
:  it, or that list, is not stored
|  All profiles
:  1,024 files, 64 MiB, 7 days
:  the oldest goes
|  Messages for an HTTP session with no stream
:  64 KiB
:  the oldest goes, log lines and progress first
|  Commands waiting on a control connection
:  1,024
:  an error
|  Configs registered by one
:  256
:  an error

A queue may pass its bound by the messages of one read. While a server starts or
stops, its only client's queue may hold *maxMessage* more. Lists and reads that are
held again after a crash come on top of the 8 MiB.

The other bounds are with their subjects: *LIMITS* and *EXPIRY* in
*mcpvisor-http*(7), the queue of spans in *mcpvisor-telemetry*(7), lines and
queues in *mcpvisor-control*(7), and the size of files in *mcpvisor*(5).

## Limits

- The bounds are for each session, process or server; there is none on their sum.
  The daemon takes as many *connect* sessions as it has descriptors for.
- Memory follows the number of watched files, and inotify watches the number of
  watched folders.
- The file of *--otlp-file* is never rotated.
- What the server itself uses is limited only by *maxMemory*, between calls. That
  doesn't see a container's memory.

## Tested by

The soak test, in which the descriptors and watches of a long-lived *run* and
daemon may not rise at all, nor their anonymous memory by more than 192 KiB; it
compares the least of the last quarter with that of the second. That memory does
rise at first, and then levels off: a log's 64 KiB slide along a buffer of at
least twice that size, which takes some 350 rounds to cross, and *malloc*(3)
gradually touches the free space in its heaps.

The simulation, in which sessions, listens and timers must end. One seed in twelve
has floods, and lowers the bounds on messages awaiting a start, requests in flight,
listens, subscriptions, requests to clients, tasks and changed paths to a handful.
None may be passed, and nothing may be refused or forgotten before its bound is
reached. Once all clients have left, it counts the blocks of memory that routing
and change tracking still hold.

A benchmark that abandons 200,000 HTTP sessions. End-to-end tests with clients and
servers that flood or stop reading.

# 6. IT COSTS WHAT A PIPE COSTS

Payload bytes pass through unchanged. mcpvisor finds a message's envelope without
building a tree of it, and is no stricter than the programs at its ends: it
passes lone surrogates, stray bytes in strings, and *NaN*.

## Limits

- Request ids and progress tokens are rewritten, also where a cancellation or a
  notification names one.
- A batch is split, and blank lines and a byte order mark are dropped. A line from
  the server that isn't JSON-RPC goes to the log instead, and an answer that lacks
  *jsonrpc* is given it.
- For a watched or lazy server, *listChanged* is advertised and *ttlMs* is 0.
- With *dev*, lists of tools and their results are added to.
- The first tool result after a process was lost may have one more text item.
- On a shared process that has asked for roots, mcpvisor sends clients a _roots/list_ of its own,
  and passes on a change of roots only from the one client that uses the process.
- While spans are on, a request's *traceparent* is ours.
- In a server-sent event, a CR or LF between JSON's tokens becomes a space.
- A message is forwarded only once it is whole, so it is held in memory.
- The first start waits until every watched file has been read once.
- *connect* is two relays, with a socket between them.

The measured costs are in _tests/bench/README.md_ in the source.

## Tested by

Fuzzing, in which any cutting of a stream gives the same lines, the scanner
agrees with nlohmann/json on valid JSON, and a splice leaves every other byte
alone. End-to-end tests that compare the bytes at both ends.

# 7. AN UNUSED SERVER COSTS NOTHING

With *lazy*, a server that has a profile has no process until it is called, and its
mcpvisor never wakes. The client sees the answers of a running server; only its first
call takes longer, by the server's start.

## Limits

- The first launch starts the server, to learn its profile. A profile is for one command,
  folder and environment (less the variables that differ from window to window, and with
  links in *PATH* resolved), one era and protocol version, and one client's name and
  capabilities. A client that only ever shares another's process leaves none of its own.
- It is also for one content of the watched files or, where none are watched, one program
  and script. A new release of a package behind *npx* is not seen until the first call,
  or for 7 days. *ttlMs* doesn't shorten that.
- A sleeper's lists are as old as its profile, *resources/list* too. Real differences are
  announced once it runs, but not every client lists again; see *mcpvisor-clients*(7).
- A sleeper sends nothing unasked, and listens on no port.
- A server that has broken since its profile was made looks sound until its first call.
  That failure deletes the profile.
- A list that the server doesn't offer is refused with -32601, unless it was seen to answer
  otherwise. So is *logging/setLevel* if it offers no logging; if it does, any level is taken.
- A profile that holds a secret known to mcpvisor isn't stored, and that server starts at
  each launch. So it is where the store can't be written.
- A server that declares tools and has none, as some do that only offer resources, starts
  at each launch, and has no idle stop until it has been called.
- An idle stop sees no work in the server's own process, in a container, or in a job that
  only waits, as for the network. A task keeps such work alive.
- Each *run* is still a process, of about 0.4 MB.

## The store

Profiles are in _mcpvisor/profiles_ under *$XDG_CACHE_HOME*, else under _~/.cache_. Each is a
file of mode 0600, replaced by renaming, and named by three 64-bit digests:
_COMMAND-ENVIRONMENT-CLIENT.json_. One that is damaged, of another format, another user's or
writable by others counts as none. Format 1 is two lines of JSON.

[[ *Line*
:[ *Field*
:[ *Meaning*
|  1
:  *format*, *digest*
:  1; the digest of line 2
|  1
:  *program*
:  a digest of an unwatched program's inode, size and time
|  1
:  *salt*, *variables*
:  16 bits of a salted digest for each variable, to name the one behind a miss
|  2
:  *era*, *protocolVersion*, *client*, *capabilities*
:  whom the answers were for
|  2
:  *content*
:  the digest of the watched files
|  2
:  *greeting*, *lists*
:  the handshake's result; each list's pages or refusal
|  2
:  *asksForRoots*
:  whether a call should wait for the server to ask

No variable's value is stored. The digests are not cryptographic, so keep the folder private.

## Tested by

The simulation, with sleep, waking, edits and failures in any order. End-to-end tests that
compare a sleeper's answers with a running server's, damage the store, and open ten windows
at once. The four agents of *./dev agents*. The *desk* benchmark counts memory and wake-ups.

# 8. A SERVER THAT WORKS WITHOUT MCPVISOR WORKS WITH IT

It gets the arguments, variables, folder, user, limits and namespaces that it would have had. Every
shortcut falls back to the command as it was written; *LAUNCHERS* in *mcpvisor*(1) says when. A
script with no _#!_ line is run by *sh*(1), as *execvp*(3) does.

## Limits

- It has a session of its own, so that a Ctrl-C meant for its client doesn't reach it. It
  therefore has no terminal, and can't prompt on _/dev/tty_.
- It gets no descriptor but its three pipes. It has one more variable, *MCPVISOR_TREE*, and
  lacks those that systemd meant for mcpvisor.
- A server in the daemon has the daemon's limits and umask, and the variables that *mcpvisor*(5) lists.

## Tested by

Tests that launch a server with and without mcpvisor and compare all of those, behind the
machine's own npm and behind shims. *./dev npm* does so with twelve releases of npm.

# THE TESTS

These run in the source tree.

*./dev test*
	Unit tests, 3,000 seeds of the simulation, and end-to-end tests of the real
	binary, also with the official MCP clients and servers, and a quick part of them on the
	portable back end, where *./dev test portable-all* runs the rest. The simulation runs
	the real lifecycle, routing and change tracking against a fake system and
	clock, and checks promises 1 to 4 at every step, and the expiries and bounds of
	promise 5 that need no I/O.

*./dev soak*
	A million seeds of the simulation. Then 3,000 rounds on the real kernel, under
	traffic, of rebuilds, crashes, and SIGKILL for servers, clients, keepers and
	supervisors: with *run*, *connect*, HTTP and *build*, in both eras. Given _--portable_, the
	rounds are on that back end.

*./dev agents*
	Four real coding agents; see *mcpvisor-clients*(7). Also the Node inspector and debugpy
	at a breakpoint, and each feature of the reference server from the console.

*./dev npm*
	*npx* and *npm start* of npm 6 to 12, also behind confining shims, with the user's own shell,
	and as root in another user's folder.

*./dev browser*
	Chromium, opened by xdg-open under Xvfb, beside Playwright's server and its browser.

*./dev containers*
	Each way in which a tree ends, with podman as root and rootless, and with dockerd under qemu.

*./dev editor*
	The extension in real VS Code, through its interface.

*./dev cross* _target_
	The builds for arm64 and macOS; see *mcpvisor-platforms*(7).

*./dev fuzz*
	Ten minutes of libFuzzer, under ASan and UBSan, for each of the scanner, the
	config reader, the control protocol's fields, and HTTP. The unit tests check
	the same rules on a few thousand fixed inputs, and an end-to-end test calls every
	control method with seeded nonsense.

# SEE ALSO

*mcpvisor*(1), *mcpvisor*(5), *mcpvisor-control*(7), *mcpvisor-http*(7),
*mcpvisor-platforms*(7), *mcpvisor-telemetry*(7)
