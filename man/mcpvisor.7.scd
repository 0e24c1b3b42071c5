mcpvisor(7)

# NAME

mcpvisor - how it works, what it promises, and where each promise ends

# DESCRIPTION

This page is for looking up exactly what mcpvisor does. To get a task done, read
*mcpvisor-guide*(7) instead. Each section gives the common case first, then the
rarer rules, then the limits.

Times and sizes are the defaults, and the options that change them are described
in *mcpvisor*(1). This page describes Linux; *mcpvisor-platforms*(7) says what
is weaker elsewhere.

mcpvisor makes eight promises:

*1. Nothing is left behind, and nothing else is taken.*
	See *STOPPING*, *WHAT IS SPARED* and *CONTAINERS*.

*2. The call after a build runs that build.*
	See *RELOADING*, *BUILDING* and *DEV MODE*.

*3. A restart costs the client nothing.*
	See *RESTARTS*, *CRASHES*, *HEALTH* and *DEBUGGERS*.

*4. One of each.*
	See *THE DAEMON*, *SHARING* and *GUESTS*.

*5. Nothing grows.*
	See *BOUNDS*.

*6. It costs what a pipe costs.*
	See *MESSAGES* and *LOGS AND SECRETS*.

*7. An unused server costs nothing.*
	See *SLEEP*.

*8. A server that works without mcpvisor works with it.*
	See *LAUNCHING*.

_tests/README.md_ in the source says how each promise is tested.

# GLOSSARY

*call*
	A request for the server's real work, such as a tool, a resource or a
	prompt. The handshake, lists, listens and requests about a task are not
	calls.

*client*
	The program that uses a server, usually an editor or a coding agent.

*daemon*
	The background supervisor that holds shared servers. There is one for each
	user. *connect* starts it on demand, and *serve* runs it in the foreground.

*era*
	One of the two generations of MCP, both of which mcpvisor speaks. In the
	_legacy_ era, a client opens with the *initialize* handshake. In the
	_modern_ era (2026-07-28), requests are stateless, and a client may open
	with *server/discover*. A modern client asks for notifications with a
	_listen_.

*guest*
	A short session that *tools*, *call*, *resources* or *prompts* opens beside
	a server's real clients.

*keeper*
	A small mcpvisor process that is the parent of one server. It keeps track of
	the server's tree, and ends that tree if the supervisor is killed.

*profile*
	A stored copy of a server's handshake and lists, from which mcpvisor answers
	while the server sleeps.

*PSS*
	Proportional set size: a process's memory, with each shared page divided
	among the processes that use it.

*session*
	One client's connection to one server. It lasts through the server's
	restarts.

*supervisor*
	A process that runs servers: either a *mcpvisor run* or the daemon.

*tree*
	A server's process and all of its descendants, even those that have detached
	themselves, as with *setsid*(2).

*workspace*
	The folder from which mcpvisor was called, which is usually the project that
	a client has open.

# STOPPING

A server's whole tree is dead before its successor starts. The tree also dies
when its client or mcpvisor does, even by SIGKILL. A stop has these steps, and
ends as soon as nothing is left alive:

. Calls in flight get 10 s to finish (*--drain-timeout*).
. mcpvisor closes the server's stdin, and waits 2 s (*--eof-timeout*).
. It sends SIGTERM and SIGCONT, and waits 3 s (*--stop-timeout*).
. It sends SIGKILL.

A call that is cut short gets an error that says so. A lazy server that is still
being listed when its client leaves gets a few seconds more; see *SLEEP*.

The keeper adopts every process that the server starts, however that process
detaches itself. This table shows who ends the tree when something is killed:

[[ *What is killed*
:[ *Who ends the tree*
:[ *When*
|  The server
:  its keeper
:  before the next start
|  The client of *run*
:  *run*, which then exits
:  SIGKILL within 2 s + 3 s
|  A shared server's last client
:  the daemon
:  after 30 s (*--linger*)
|  The supervisor
:  the keeper
:  SIGTERM at once, SIGKILL after 1 s
|  The keeper
:  the supervisor
:  SIGKILL at once
|  Supervisor and keeper
:  the next supervisor
:  when it starts

A server that *serve* or *start* keeps running doesn't depend on any client.

## When the client leaves

*run* and *connect* exit when their stdin ends, when their stdout is closed,
when their parent process dies, and on SIGTERM, SIGINT or SIGHUP. If only stdin
has ended, they first answer the requests that they have read, within the drain
timeout.

*run* passes its client's signal on to the server, once, and keeps the server's
stdin open for another half second. The server therefore cleans up as it would
without mcpvisor. A server in the daemon gets the usual stop instead.

If a client signals the keeper, mcpvisor assumes that the client is signalling
the whole tree and is about to leave. It then sends no SIGTERM of its own for 2
s. A server that exits in those 2 s is restarted only after a delay, as if it
had failed twice. The exception is a child that its launcher left to serve,
which is restarted at once.

## Limits

- If the supervisor and the keeper are both killed, the kernel kills only the
  process that was launched. The rest of the tree runs on until another
  supervisor starts with the same runtime folder and in the same pid namespace.
  That supervisor ends every process that has the tree's *MCPVISOR_TREE*
  variable, with its descendants. It misses a process that has both cleared its
  environment and lost its parent, and it finds nothing if the runtime folder
  was emptied.
- A new supervisor waits 3 s for the keepers of dead supervisors, and 3 s for
  each tree that it has to kill. After that it prints a warning and starts
  anyway.
- A process can't be ended while it is stuck in the kernel, or if it now belongs
  to another user, as under *sudo*. If a tree survives SIGKILL for 5 s, the
  server shows as _failed_, and is not started again until the tree is gone.
- Whatever a server asks another daemon to start is outside the tree. The
  exception is described in *CONTAINERS*.

# WHAT IS SPARED

Some of the processes that a server starts are not its own, and don't end with
it. With *--kill group*, everything that has left the server's process group is
spared too.

## The user's browser

A server that shows a login page may be the process that starts the browser,
which then holds the user's other tabs. mcpvisor spares that browser.

A browser is not spared if it has a flag for automation or for a separate
profile, such as _--headless_, _--remote-debugging-port_, _--marionette_ or
_--user-data-dir_. Playwright's browser therefore still ends. Firefox's
*MOZ_HEADLESS* and *MOZ_MARIONETTE* count as such flags. A flag on a launcher
script counts for its browser, and a flag on the browser counts for the script.

Browsers are recognised by name: Chrome, Chromium, Edge, Brave, Firefox and
their common relatives, in any edition, and also in a Flatpak. Use *--spare* for
any other browser.

This has been run with the real xdg-open and Chromium, beside Playwright's
server. Other browsers were tested only as stand-ins with the same name, and a
Flatpak only by its command line.

## A helper that others are using

One window's server may start a detached helper, which the servers of other
windows then connect to. When the first server sleeps, or its client leaves in
any way, the helper is spared if a process outside the tree is connected to it.
A reload, a crash, *restart* and *stop* end the helper whoever is using it.

The keeper stays with a spared helper, checks once a second, and ends the helper
2 s after the last outside connection has closed. Only TCP and Unix connections
to a socket on which the helper listens count, and a connection from another
spared helper doesn't count. On Linux, whatever the helper writes to the
server's stdout or stderr is discarded, at up to 64 KiB a second.

## Programs that serve others

mcpvisor spares tmux, screen, ssh-agent, gpg-agent, its own daemon and each
program named with *--spare*, once they have left the server's process group. It
never kills a container engine's own processes, such as podman's conmon and
pause process.

## Limits

- Browsers and spared programs are recognised only by name. Each keeps all of
  its descendants, and any orphans in a process group or session that it leads.
- mcpvisor decides about a helper at the moment when the server ends. A helper
  is likely to be ended if its users connect only for the length of a request,
  or if it has a network namespace of its own.
- A process counts as the server itself, and never as a helper, if it has the
  server's stdin and stdout and has only shells and wrappers such as *setsid*
  and *timeout* above it. The same goes for a debugger's adapter, such as
  debugpy's.
- *stop* and *restart* don't reach a helper that has already been spared. To end
  such a helper, send SIGTERM to its keeper. If that keeper is killed, the next
  supervisor to start ends the helper, provided that nobody is using it.

# CONTAINERS

If *docker run*, *podman run* or *nerdctl run* is given the server's stdin, its
container is the server. That is also true behind *env*, *sh -c* or a script.
However the tree ends, mcpvisor has the engine stop that container. A container
that one of the server's tools starts for the user is not stopped.

mcpvisor calls the engine with the same program, options and variables as the
server's command. The container gets its own stop timeout, which is 10 s unless
*docker run* has a _--stop-timeout_. With _--rm_, mcpvisor waits until the
container has been removed, so that its name is free again. Without _--rm_, the
container is only stopped, because it may hold data.

A restart and *stop* wait for the container. When the client has left or the
server goes to sleep, *run* waits for one second, and leaves the rest to the
keeper. A new launch of the same command waits for the old container if that has
a name, a published port or a volume.

## How the container is found

If the server's command is itself *docker run*, mcpvisor adds a label that is
unique to the tree: _mcpvisor.tree=RANDOM_.

Behind a wrapper, nothing is added. While the server starts, the keeper finds
the *run -i* process that holds the server's stdin or stdout, and learns the
container's id from it. For podman, the id comes from the conmon to which that
process is attached. For docker, it comes from the path of the process's open
request to dockerd, which the keeper reads from the process's memory.

Where the system forbids that, as macOS does, the keeper asks the engine for the
container with the command's _--name_, or else for the only container of its
image. If there are several, none is stopped, and a warning says so.

## Limits

- The *docker run* must be this user's own process. A container that *docker
  compose*, *sudo* or *ssh* starts is not stopped.
- The container stays if the engine doesn't answer within 10 s, or is 20 s late
  with the stop. A restart or *stop* then prints a warning with the label or the
  id. If nothing is waiting for the container, the only warning comes after 3 s
  without an answer, while the keeper is still trying.
- Behind a wrapper, the container is found a moment after it is created. It
  stays if the keeper or *docker run* is killed within that moment.
- A container may stay if the tree ends while the engine is taking more than 2 s
  to create it.
- A container with no name, published port or volume may still be stopping when
  a later *run*, or a wake after an idle stop, starts another.
- A container's memory is not part of its tree's PSS, so *--max-memory* doesn't
  see it.

This has been run with podman 4.3.1, as root and rootless, and with Docker
20.10.24 in an emulated machine, all from Debian 12. The docker client 28.2, and
the search by name or image, were run only against a stand-in for the engine.
nerdctl, Docker Desktop, podman's remote client and pasta have not been run.

# RELOADING

When the content of a watched file changes, mcpvisor restarts the server. A call
is served by a process that started after every write that had finished when the
call arrived. If that is impossible, the call gets an error that says why. In
the daemon, the same holds for edits of a config file or an *envFile*.

## What is watched

mcpvisor always prints what it watches. Without *--watch*, it finds the local
script or binary that the command finally runs (the _entry script_), and watches
these files:

- The code beneath the entry script's top folder in its project. That is all of
  _dist_ for _dist/mcp/index.js_. The project is the nearest folder with a
  manifest, such as _package.json_, _pyproject.toml_ or _go.mod_.
- What that code imports or embeds, wherever it lies: other modules, JSON,
  editable and workspace packages, and the files of *go:embed* and
  *include_str!*. A text file that a top-level statement reads counts too, as
  does a file of YAML, TOML or SQL that the code names.
- Prompts. Those are the Markdown files and templates in the top folder, in a
  folder named _prompts_ or _templates_, or named in the code.
- _.env_ and its variants, and any env file or preloaded module that the
  command names.
- A wrapper script or makefile, and the scripts that a wrapper names.
- The manifest, the lock file, and the package manager's record of what is
  installed.

It doesn't watch tests, any other data file, the code of an installed package,
another checkout inside the project, or the whole home folder. *--also-watch*
adds files to this choice, *--ignore* takes some away, and *--watch* replaces
it.

A store is never chosen for its own sake, but one may look like a prompt, or be
imported. mcpvisor then tells it from an edit in two ways. A prompt that the
code visibly writes is not watched. And if a prompt, or an imported or env file
that the code may write, changes while the server is handling a request,
stopping, or starting for the first time, that is taken for the server's own
work. The log says so.

This table shows what the next call gets after each kind of edit, in small
projects that are run with the real tools and no option. A dash means that the
launcher reads no _.env_.

[[ *Launch*
:- *Entry*
:- *Module*
:- *File*
:- *Dependency*
:- *.env*
:- *Test*
:- *Store*
|  tsc
:  new
:  new
:  new
:  new
:  new
:  kept
:  kept
|  npx tsx
:  new
:  new
:  new
:  new
:  new
:  kept
:  kept
|  esbuild
:  new
:  new
:  new
:  new
:  new
:  kept
:  kept
|  bun
:  new
:  new
:  new
:  new
:  new
:  kept
:  kept
|  node _x.ts_
:  new
:  new
:  new
:  new
:  new
:  kept
:  kept
|  pnpm workspace
:  new
:  new
:  new
:  new
:  new
:  kept
:  kept
|  npm start, with tsc
:  new
:  new
:  new
:  new
:  new
:  kept
:  kept
|  a venv's script
:  new
:  new
:  new
:  new
:  \-
:  kept
:  kept
|  uv run
:  new
:  new
:  new
:  new
:  new
:  kept
:  kept
|  python -m, elsewhere
:  new
:  new
:  new
:  new
:  \-
:  kept
:  kept
|  fastmcp run
:  new
:  new
:  new
:  new
:  new
:  kept
:  kept
|  go run
:  new
:  new
:  new
:  new
:  \-
:  kept
:  kept
|  cargo run
:  new
:  new
:  new
:  new
:  \-
:  kept
:  kept
|  java -cp
:  new
:  new
:  new
:  new
:  \-
:  kept
:  kept

"New" is the new code's answer, and "kept" means that the process wasn't
restarted. The file is an imported or embedded one, or a prompt.

## Finding the entry script

Before the launch, mcpvisor reads the command's own words, through launchers
such as *npx*, *uv run*, *python -m*, *go run*, *cargo run* and *op run*. It
doesn't interpret wrapper scripts, package scripts or makefiles. Instead, it
looks at the command line and folder of each running process once the server has
answered. A file that was edited between the launch and that look causes a
reload. A lazy server keeps what was seen in its profile.

If a wrapper script or a project's task fails before anything has been seen, or
its process hides its command line, mcpvisor watches all the code of that
project.

A wrapper may compile before it runs, as _tsc && node dist/index.js_ does. So if
it runs a build's output, mcpvisor watches both the output and its sources. Once
it has seen a launch write the output, it watches only the sources. Finding that
out can cost one extra restart, as can a source that each launch generates.

mcpvisor warns of the following mistakes, even with *--quiet*, and says how to
fix them. *doctor* and *adopt* give the same warnings, as far as the command's
own words show them.

- The entry script, and all that was built with it, is older than one of its
  TypeScript sources.
- The command has a watcher of its own, such as *tsx watch* or *nodemon*, which
  hides crashes and skips the handshake.
- The launcher runs a cached copy of the project, as *uvx --from .* does.
- *conda run* lacks _--no-capture-output_, so the server gets no stdin.

## When the reload happens

If no request is waiting, a reload lets the calls in flight finish, however long
they take. The same holds if mcpvisor chose the changed files itself, since the
server may never load them. A new call then waits, for up to *--hold-timeout*,
and its error or a note in its result says why. Other requests go to the old
process meanwhile. If you named a changed file, with *--watch* or
*--also-watch*, a waiting request leaves the calls in flight only the drain
timeout.

While the program or its entry script is missing or open for writing, mcpvisor
assumes that a build is under way, and the old process goes on serving. After 10
s of that, calls get an error that names the file.

A server may be writing its own code. mcpvisor suspects that of a file which
changes during a call or a start, unless it has also been saved while the server
was idle, and of one which changes at the same age in each process. Such reloads
are delayed by 0.4, 1, 2, 4 and up to 30 s, but a request ends the delay. A
warning names the file after five in a row.

Even after a change, the old process still answers:

- a ping, a request about a task that it began, and the continuation of a call
  after *input_required*;
- a list that is requested within 1 s of mcpvisor's announcement of a change, so
  that the announcement can't cause a loop;
- any request that is not a call, while a build is under way or failing.

## Polling

mcpvisor polls a folder, once a second and before each request, in these cases:

- Its file system may be written from elsewhere: 9p (such as WSL's _/mnt/c_),
  drvfs, FUSE, NFS or SMB.
- The folder can't be read at the moment.
- The inotify watches have run out.
- *--poll* is given.

The promise still holds, at the cost of a scan, and as far as a network file
system's own cache allows. Only the polling has been tested, not those file
systems.

## Limits

- A file that is over 512 MiB, or can't be read, is judged by its size and time
  instead of its content.
- A missing or open entry script is the only sign of another program's build. If
  a build writes many files, the server may be reloaded halfway through it, and
  again at its end.
- inotify doesn't report a write through a hard link in a folder that isn't
  watched; use *--poll* for that. It reports a write through *mmap*(2) only when
  the file is closed.
- A file that changes and changes back before it is scanned, as within the 50 ms
  of *--debounce*, counts as unchanged. So does a file that appears and
  vanishes. A process that was starting may still have read the file in between.
- With *--build* or *--lazy*, the first start waits until every watched file has
  been read once. Otherwise only the first request does.
- A prompt that you save during a call or the first start is taken for a store.
  Save it again, or name it with *--also-watch*.
- A store that lies among the prompts does restart the server if the code hides
  that it writes it, and it is written between calls. Name it with *--ignore*.
- Imports are found by their text. A module outside the top folder is missed if
  its name is put together at run time, or has an alias other than _@/_ or one
  of the *imports* in _package.json_.
- Behind a wrapper that doesn't compile, an edit of a source still restarts the
  server, as nothing shows that the wrapper never would.

# BUILDING

With *--build*, mcpvisor runs the build after each change, and then restarts the
server. While the build fails, calls get its output. It is tried again when you
save a file, or when the project's manifest or lock file changes.

The build also runs before the first start. It is skipped if the last build
succeeded, and the command names an entry script that is newer than every other
watched file.

The builds of one folder take turns, also between windows. A window doesn't
repeat a build that another has just done with the same command.

If a file is edited during a build, another build follows. The outdated build is
ended once it has run for both 3 s and twice as long as the previous build.
*restart* and *stop* also end a build. No build may take longer than 10 minutes
or the start timeout, whichever is more.

## Telling a build's output from an edit

inotify doesn't say who wrote a file. So mcpvisor judges a watched file that
changes during a build like this:

- If it is the entry script, or lies with it in a folder such as _dist_, it is
  output.
- If it has ever changed while no window was building, or a build has left it
  alone, it is a source, and another build follows.
- Any other file gets one more build. If that writes it too, it is output from
  then on, and a warning names it if its content differs each time.

## Limits

- If 20 builds in a row have each caused the next, whatever changed during the
  last is taken for output, and named. That happens once if you run a build by
  hand which stamps one of the sources.
- A source that you have saved only during the first two builds that a
  supervisor runs is mistaken for output. Save it once more.
- A new supervisor goes by the files' times. It misses an edit that was saved
  during the last build, before that build wrote the entry script.
- If a polled source is saved during a build, a request that is waiting for that
  build also waits for the next.

# DEV MODE

*--dev* is for a server that an agent is writing. Some agents never list tools
again, or keep a tool's first schema, and all of them drop a server that is
broken at launch; see *mcpvisor-clients*(7). *--dev* works around this, and
shows the model why a call has failed, or has run old code.

*It lists two more tools.*
	*mcpvisor_tools* returns the server's current tools with their schemas.
	*mcpvisor_call* {name, arguments} calls any of those tools, and turns
	*structuredContent* into text. This bypasses the client's permissions for
	single tools. If the server has its own tool of either name, the server's
	tool is used, with a warning.

*It tells the model when the tools change.*
	The first result after a change ends with a note that names the tools that
	were added, changed or removed. The note waits for a result without
	*structuredContent*, because Claude Code drops the text of such results. A
	call waits up to 3 s for the new list.

*It answers for a broken server.*
	If the server can't start, or fails its handshake or its list, mcpvisor
	refuses *server/discover* and accepts *initialize* itself, offering tools,
	resources and prompts. Calls get the server's error without waiting for
	another try. Once the server is fixed, mcpvisor announces its lists. A
	server that speaks only the modern era can't continue that handshake, so its
	client must reconnect.

*It adds the server's output to a failed call.*
	If the server printed anything between a tool call and its failure, the model
	gets its last output, as described under *CRASHES*. Those lines
	are one more text item in a result with *isError*, or the end of the message
	of a JSON-RPC error. They may include lines about other calls that ran at the
	same time. What the server prints after its answer is only logged, and
	nothing is added to the result of a task.

*It knows when a source has yet to be built.*
	If the entry script is a build's output and there is no *--build*, mcpvisor
	watches its sources too. After a save, requests wait for new output: for 10 s
	if a process with a _watch_ flag, such as *tsc --watch*, is running in the
	project, and otherwise for 2 s. If none comes, each result ends with a note
	that names the source, until the output is written again. A source that is
	saved while a build is running counts as built by it.

If a tool's MCP Apps *visibility* lacks _model_, the two extra tools don't show
or call it, and the note doesn't name it. The client's own list, and its direct
calls of that tool, pass unchanged. Only the server's list says who may see a
tool, so *mcpvisor_call* fails for as long as the server's *tools/list* fails.

# RESTARTS

A client's session lasts through every restart of its server. Each request that
the client hasn't cancelled gets exactly one answer, and no tool call runs
twice.

mcpvisor repeats the client's handshake, log level, subscriptions and listens to
the new process. Everything else that the old process held is lost, including
its tasks.

## What happens to requests

A request waits while the server starts, and also for a try that is due within
10 s. It gets an error if it has waited for 50 s (*--hold-timeout*), or has seen
three starts fail.

If the start fails, or a crash loses the request, the answer gives the server's
exit status and the last lines of its stderr. For a tool call that answer is an
*isError* result, so that the model reads it. For any other request it is
error -32603. A lost tool call may have run in full, in part or not at all. A
lost list, read or similar request is first sent once more.

A call that the server has answered with *input_required* and a *requestState*
counts as in flight until the client continues it, or for 5 minutes.

If the last process, or a sleeper's profile, shows that the server asks for the
client's roots within 1 s of its handshake, calls wait up to 1 s for the new
process to ask, up to 2 s for the client's answer, and 25 ms for the server to
apply it. A server that asks only in a call is not waited for. A wait in vain
isn't repeated until the server asks at its start again.

## When a list change is announced

Clients are told that a list has changed when the server says so, or when a new
process may have changed the list and mcpvisor can't show that it is the same.

A new process may have changed a list after a reload, *restart* or a config
edit, or if the previous process had itself announced a change of that list.
After a crash or a sleep, the lists should be the same. mcpvisor then checks
only the lists that it can compare, and only if the server is watched, is lazy
or has *--idle-stop*.

To show that a list is the same, mcpvisor asks the new process for the list and
compares the items. It can compare a list of one page that a client has fetched.
With *--lazy* or *--idle-stop*, it can compare any list, because it keeps a
profile. If the new process's answer is lost, or the clients hold different
versions of the list, the change is announced.

So that clients will listen for these announcements, the answers of a watched or
lazy server advertise *listChanged* and have a *ttlMs* of 0.

## When the model is told

If a process is lost between calls, the model would go on as if the server still
remembered everything. mcpvisor therefore adds a note to the next tool result of
each session that had called the process. The note is one more text item, after
the server's own. It says that the server was restarted, why, and that its
memory is gone.

The note follows a crash, the server's own exit, an idle stop, *sleep*, a
restart for a limit or for other roots, and the death or replacement of the
daemon under *connect*. There is no note:

- after an edit, *restart*, *stop* or *shutdown*;
- for a session whose own call failed with that process;
- for *call* and the console;
- if the process held nothing.

A process held nothing if it had no task, no subscription and no child that a
call started, and if every tool that was called is listed with *readOnlyHint*
and without *openWorldHint: false*.

## Limits

- A capability that the server gains reaches a client only when it reconnects.
- A client that shows its model only a result's *structuredContent*, as Claude
  Code does, hides the note.
- A session ends with its own *run* or *connect*. The session of a *connect*
  survives the daemon's death or replacement, but an HTTP session doesn't.
- A fault in mcpvisor itself, such as a failed allocation, ends only the
  session, connection or process that was being served. An event says why, and
  the daemon goes on.

# CRASHES

A server has ended when it exits or closes its stdout. The exception is a
launcher that exits with status 0 before the first answer, and leaves its child
to serve.

If the server had been ready, mcpvisor restarts it at once. After further
failures it waits 1, 2, 4 and up to 30 s (*--backoff*, *--backoff-max*), in the
state _backoff_. A minute of uptime resets the count. A changed file, *start* or
*restart* causes a new try at once.

After ten failures in a row (*--max-failures*), the state is _failed_. A request
then causes a new try, but no more often than once in the longest delay.

A server that exits with status 0 while it is idle is started again by the next
request.

A server that is lazy, or has slept, isn't tried again on a timer, because each
start may open a login page. It shows as _failed_ until a request causes the
next try. However, a *connect* that has lost its daemon does try again by
itself, and each such try starts the server if it has no profile.

## The last output

Wherever mcpvisor shows the last output of a server or a build, that is up to 30
lines, each cut at 400 bytes and with secrets masked. They are the last 30,
except that the four which best say why outlast a long stack or dump beneath
them. A line such as "… (72 lines more)" marks each gap.

A line that names an error, as "TypeError:" and "panic:" do, says most, unless it
goes on ", continuing" or ", retrying". Next comes one with a word such as
"failed" or "missing", then any other, and last a stack frame. An indented line
says less than one like it that isn't. Of equals, the last counts. Where there
is room for only one line, as in a note of *status*, the best is shown. An error
no longer counts once 300 more lines have followed it, other than indented ones
and those of a stack.

## Failures at launch

A client drops a server that fails at launch, and its *run* ends with it. So
mcpvisor stores each of these as it happens, for *status* and *doctor*:

- The program can't be run, or the server ends or times out before it has given
  any result.
- The server answers a client's handshake, and dies before any other result.
- The server refuses the handshake, or a failed build makes the handshake fail.
- A request has waited 4 s for a server that has yet to give any result. A
  client that leaves sooner has seen no failure.
- mcpvisor itself refuses a client's *run* or *connect*, as for a bad option or
  an unknown server. The command must name the server, by *--name* or as the
  operand of *connect*.

Each comes with up to ten lines of output. These are all of a short output, or
else the best lines and their neighbours, without stack frames. The value of any
_NAME_=_VALUE_ in them is masked if the name is like a secret's, even if
mcpvisor didn't give the server that variable.

Only the latest failure of a server's name in a workspace is kept, and only 100
in all. It goes when that server next gives a result there, for any client, or
in any folder with the same command and code. Otherwise it goes after a day. It
isn't shown while a row of *status* shows the server failing or still trying.

Once a process has given its client a result beyond the handshake, no failure is
stored until another client comes, so a failed reload doesn't count. Nor is
anything stored for a failed check of a sleeper, for a probe, or for a command
such as *call* that is given the server's command.

# HEALTH

By default, mcpvisor sets no deadline on a call that a living server has taken.
It probes the server once after a cancellation, or after 30 s of silence with a
request in flight. If the server is silent for another 5 s, it shows as
_unresponsive_ until it next speaks, but it isn't restarted.

Four options make mcpvisor act.

## Probing an idle server

With *--health-interval*, the server is probed after its handshake and then
while it is idle. If a server answers requests but has never answered a probe,
mcpvisor prints a warning and stops probing it.

## Replacing a server that hangs

With *--hang-timeout*, the probe is sent after half that time at the latest. A
server that stays silent is replaced, even if the client has given up by then,
and calls in flight fail with that reason.

A slow call is not a hang as long as the server answers probes. A server that
blocks while it works looks the same as one that hangs, so allow it more time
than its slowest call takes. If a server answers requests but not the probe
after its handshake, mcpvisor prints a warning and never restarts it for
silence.

## Cancelling a slow call

With *--call-timeout*, a call that has had no answer or progress for that long
is cancelled at the server, and fails with that reason. The server may ignore
the cancellation and finish the call, but its late answer is dropped. Requests
that are not calls have no limit. A server can report progress only if the
client asked for it.

A call's time begins when it is sent to a ready server. The time begins again
after the server has waited for that client to answer a question, after mcpvisor
has paused reading for a slow client, and under a debugger.

## Replacing a server that leaks

With *--max-memory*, mcpvisor measures the tree one second after it has done
some work, and otherwise every 10 s. A server above the limit is replaced as
soon as it has no call or task in flight. New calls wait up to the drain timeout
for such a gap, and no call is cut short. mcpvisor also waits for a process that
a call started, as described under *SLEEP*, unless the tree doubles in size
meanwhile.

If a server passes the limit in its first 3 s, before any call, mcpvisor prints
a warning and replaces it only at twice that size. If two processes in a row
pass the limit later without having been called, the next is started only for a
request.

## Limits

- No timeout runs while the machine sleeps, or while mcpvisor is stopped or
  frozen. The idle time just before a freeze isn't counted either, because
  mcpvisor can't tell it from the freeze.
- On a machine so busy that mcpvisor keeps waking half a second late, timeouts
  can take twice as long.

# DEBUGGERS

You can stop a supervised server at a breakpoint. Start it with its debugger:

```
mcpvisor run -- node --inspect dist/index.js
mcpvisor run -- python3 -m debugpy --listen 127.0.0.1:5678 server.py
```

A server counts as being debugged if a process of its tree is traced, or runs
with Node's _--inspect_ (also in *NODE_OPTIONS*), debugpy or Java's JDWP agent.
*status* then says so. An inspector that is opened later, as by SIGUSR1, is not
noticed.

The start, hang and health timeouts, *--idle-stop*, *--max-memory* and a
reload's drain timeout don't end such a server. A call that waits behind it gets
that reason after the hold timeout. The server still ends on *stop* or
*restart*, when its client leaves, and after an edit while no call is in flight.

Both commands above have been run with breakpoints. The entries below, for VS
Code's _launch.json_, follow its documentation and have not been run. The first
attaches again after each reload.

```
{"name": "Node", "type": "node", "request": "attach",
 "port": 9229, "restart": true}
{"name": "Python", "type": "debugpy", "request": "attach",
 "connect": {"host": "127.0.0.1", "port": 5678}}
```

# THE DAEMON

There is one daemon, one watcher for each server, and one start of a process at
a time, however many clients and commands race each other. A daemon that was
started on demand exits after 5 s with nothing to do.

An edit of a server's entry restarts that server, unless only *sleepAfter* or
*recheck* has changed.

## When the daemon can't be used

A caller that can't work with the daemon says so, and does without it. That
happens if:

- no daemon can be reached, or the caller is in another namespace than the
  daemon;
- the daemon can't read the request;
- the daemon is too old to know a setting that was given for the server.

*connect* then warns once that it is "running unshared", and supervises the
server itself for the rest of the session. It can do that at launch, or when
another daemon takes over later. A command that needs the daemon, such as
*start*, fails with the reason and the fix.

If the daemon understands a request and rejects it, as for a bad config entry,
the caller reports that error and doesn't work around it.

## Limits

- There is one daemon for each runtime folder, which by default means for each
  user. File locks in that folder enforce this. If the folder is emptied while a
  daemon runs, a second daemon can start. The first goes on serving its
  sessions, and leaves the second's socket alone.
- A server may have several processes, one for each group of sessions that can
  share; see *SHARING*. Each process is replaced one start at a time.
- Each *run* is a supervisor of its own, so running the same command twice gives
  two servers.
- A new daemon knows nothing of the old daemon's state. A server that was
  stopped with *stop* therefore starts again.
- If mcpvisor has made the handshake with a server that it keeps running, and
  the first client's handshake differs, the server is restarted for that client.

# SHARING

In the daemon and over HTTP, *--share* decides which sessions use the same
process:

*workspace*
	This is the default. Sessions share a process if they would have got the
	same server anyway. They must have the same definition, environment, folder
	and era and, in the legacy era, the same protocol version and capabilities.

	A client that declares *roots* and was started in _/_ or the home folder
	gets a process of its own, because its folder doesn't say where it works.

*session*
	Each session has its own process, which ends with the session.

*single*
	All sessions use one process. Use this for a server that owns a port or a
	lock. Later clients get the stored answer to the first handshake.

	A client of the other era gets an error that lets it fall back to the
	process's era. A client whose *env*, *passEnv* or inherited secrets differ
	is refused. If a client's roots differ from those that the process was
	given, its calls are refused for as long as a client with the process's
	roots is connected.

The environment that is compared comes from the caller, and is exactly what the
server gets; see *ENVIRONMENT* in *mcpvisor*(5).

If a process has no users and doesn't suit a new client, it is replaced. If
*serve* or *start* was keeping that process running, it comes back once the new
client's process has gone. At most 8 processes are in their first 2 s at any
time.

## Roots

A server may remember the roots that it is given. Once a process has asked for
roots, it therefore serves only sessions that have the same roots in the same
order. A server that never asks is shared whatever the roots are.

mcpvisor asks each other session for its roots before that session's next
request, and again after the session reports a change. If the roots differ, or
the session doesn't answer within 2 s, the session moves to a process with its
own roots. The move costs the session the same as a restart.

The server may first ask while sessions with different roots have calls in
flight. The answer then waits up to 2 s for the other sessions' calls to end. If
they don't end, the server gets an error, and those calls run without roots.
Each session then moves to a process with its own roots, and its model is told.

## The server's own requests

Nothing on stdio says which call caused a server's own request, such as
sampling. mcpvisor sends the request to the process's only session, or to the
only session with a request in flight. Otherwise the request is refused.

The request is also refused while another session has a cancelled call that may
still be running. Such a call counts until the server answers it, or has sent no
progress for it for a minute. If the call asks its question after a longer
silence, the question may reach the wrong session.

Log messages of the legacy era go to every session that has the process's roots.
Use *--share session* where any of this matters.

## Discovery

A *server/discover* request doesn't claim a process, and never replaces a
process that has had a client. Once a server has refused that request, mcpvisor
refuses it on the server's behalf. mcpvisor also refuses it while a *single*
process is in the legacy era.

## A folder that is replaced

A server's folder or workspace may be deleted or renamed, or its *cwd* may be a
link that now leads elsewhere. A new session then gets a process in the folder
that has the path now. Connected sessions keep their process until its next
restart, which uses the new folder too. A *single* process is restarted for the
new session, while the others stay connected.

# GUESTS

*tools*, *call*, *resources* and *prompts* join a process as guests. The process
keeps the handshake and era of its real clients, and a client that had the
process to itself is treated as if it still did.

A guest declares capabilities only if it is given *--answer* or *--root*. A
server of the legacy era learns of those capabilities only if the guest makes
the first handshake with it. Without them, the server's questions to a guest are
refused. If a real client also has a call in flight, that client gets the
question.

If a guest arrives before any client has spoken, the guest makes the handshake.
The first request of a real client then causes the process to be replaced, and
any guest that is still connected is told to try again.

# BOUNDS

Every queue, table, log and session has a bound or an expiry.

[[ *What*
:[ *Bound*
:[ *Past the bound*
|  A message
:  *--max-message*
:  its request gets an error
|  A session's messages that await a start
:  8 MiB, counting 2 KiB more for each
:  the client is not read
|  Bytes that a process has yet to read
:  1 MiB
:  its clients are not read
|  Of those, mcpvisor's own replies
:  1 MiB
:  they are dropped, with a warning
|  Bytes that a process's only client has yet to read
:  1 MiB
:  the server is not read
|  Bytes that a client of a shared process has yet to read
:  *--max-message*, at least 16 MiB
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
:  the oldest is forgotten, finished tasks first
|  A process's elicitations by URL
:  1,024
:  one is forgotten
|  A process's calls that await input
:  1,024
:  a restart may interrupt the rest
|  A process's cancelled calls
:  1,024, for a minute
:  the rest count as one call
|  Names of read-only tools
:  4,096
:  the rest count as not read-only
|  Notifications ahead of a session's handshake
:  64, of 16 KiB each
:  they go to the log
|  Servers remembered as stopped
:  4,096
:  the oldest is forgotten
|  A server's processes
:  64
:  an error
|  Changed paths that await a scan
:  10,000
:  everything is scanned
|  mcpvisor's stderr, unread
:  2 MiB
:  lines are dropped and counted
|  A line of a server's stderr or log
:  16 KiB
:  the line is cut
|  A server's log
:  64 KiB in memory; two files of 2 MiB
:  the oldest lines go
|  A profile
:  4 MiB
:  it is not stored
|  A list in a profile
:  256 pages, 2 MiB
:  that list is not stored
|  All profiles
:  1,024 files, 32 of one command, 64 MiB, 30 days
:  the oldest goes

A client that has a process to itself can therefore slow the server down by not
reading. A shared server never waits for one client.

A queue may pass its bound by the messages of one read. While a server starts or
stops, the queue to its only client may hold *--max-message* more. Lists and
reads that are held again after a crash come on top of the 8 MiB.

The other bounds are given with their subjects, in *mcpvisor-http*(7),
*mcpvisor-control*(7), *mcpvisor-telemetry*(7) and *mcpvisor*(5).

## Limits

- Each bound applies to one session, process or server, and there is no bound on
  their sum. The daemon accepts as many *connect* sessions as it has file
  descriptors for.
- Memory grows with the number of watched files, and the use of inotify watches
  grows with the number of watched folders.
- The file of *--otlp-file* is never rotated.
- The server's own memory is limited only by *--max-memory*, between calls.

# MESSAGES

mcpvisor passes the payload of each message on unchanged. It scans a message for
its envelope without parsing the whole, and it is no stricter than the programs
at either end: lone surrogates, stray bytes in strings and *NaN* all pass.
_tests/bench/README.md_ in the source has the measured costs.

## What mcpvisor changes

- It rewrites request ids and progress tokens, also where a cancellation or a
  notification names them.
- It splits a batch, and drops blank lines and a byte order mark.
- It holds notifications back until the client's handshake has been answered.
- It sets *listChanged* and *ttlMs*, and may add a note to a tool result; see
  *RELOADING* and *RESTARTS*.
- With *--dev*, it adds to lists of tools, results and errors; see *DEV MODE*.
- On a shared process that has asked for roots, it sends clients a *roots/list*
  of its own. It passes on a change of roots only from a process's only client.
- While spans are exported, it replaces a request's *traceparent*.
- In a server-sent event, it turns a CR or LF between JSON tokens into a space.

## What it tolerates from a server

A line on stdout that isn't JSON-RPC goes to the log, as does an answer whose id
matches no request.

An answer still reaches its call if it follows stray text on its line, or if it
lacks *jsonrpc*, which mcpvisor then adds. An error with a null id reaches a
call if only that request is open, no proper answer follows within 3 s, and the
server isn't known to answer notifications. Stray text before an answer, a
missing *jsonrpc* and a second answer to one request each get one warning.

A server needn't answer *server/discover*. If it is silent for 3 s after reading
that request, a modern client is served anyway, and a client that is probing
over HTTP is told to use *initialize*. A client that is probing on stdio judges
the silence for itself.

## Limits

- A message is forwarded only when it is whole, so it is held in memory.
- With *connect*, a message passes through two relays and the socket between
  them.

# LOGS AND SECRETS

A server's stderr is copied to mcpvisor's stderr and to the server's log. An
unfinished line, such as a login prompt, is shown after 300 ms, and again if it
grows.

Secrets are masked in logs, status and errors, even when the server prints them.
These count as secrets:

- the values of a config entry's *env*;
- variables and arguments that are named like a key, token, secret or password;
- credentials in URLs, such as *code=* and *access_token=*, but not the
  *client_id* of a login link.

In a server's output, the pieces of a known secret that a logger has wrapped or
shortened are masked too: any 12 characters in a row, and the rest of the secret
on the next line. A shorter start may stay visible. If a value is a URL, or is
secret only for being in *env*, this covers just its parts that look like a key.
It doesn't cover a path.

Values that are short or plainly harmless may stay visible. *run* can't tell its
client's *env* from any other inherited variable, so it masks such a value only
if the value is named or shaped like a secret.

# SLEEP

With *--lazy*, a server has no process while nobody uses it, except for the
seconds that it takes to list it. The client sees the answers of a running
server. Only a call that wakes the server takes longer, by the time that the
server needs to start.

A profile holds the server's answer to the handshake, and every page of its
lists of tools, prompts, resources and templates, as a fresh process gave them
before its first call. mcpvisor gives those answers itself. It also answers
*ping*, *logging/setLevel* and a listen for list changes, and it refuses
*server/discover* if the server has been sent that, and gave no result. Any
other request wakes the server, as do *start*, *tools*, *call* and an edit of
its files. Each start is compared with the profile, and any difference is
announced and stored.

*--lazy* doesn't suit a server that must be up before any call, such as one that
a browser extension connects to, or one whose list of resources is live data. It
is ignored, with a warning, for a server that declares *claude/channel*.

There are four rules. *status* says which of them keeps a server awake.

## 1. A server that holds nothing doesn't stay

A server that was started only to be listed stops 10 s after its lists last
changed, and so does one whose client never gets past its handshake. One that
was called, or started with *start* or *restart*, stops when it has had no call
for 10 minutes (*--sleep-after*).

It stays if it may hold something. That is so while it has a subscription, a
task, or a process that it lacked at its first call. It is also so once it has
taken a call to a tool that lacks *readOnlyHint*, or that says *openWorldHint:
false*, because a tool that only reads may still keep a history. A server also
stays under a debugger, and while it waits for the user's answer to a question.

*mcpvisor sleep* and *--idle-stop* stop a server whatever it holds.

## 2. A profile is believed only as far as it has held

- A list that failed is never stored, and is requested again. The answer that
  the server has no such method (-32601) is stored. If a list other than the
  tools hasn't come within *--start-timeout*, the profile is stored without it.
- A server has no profile if its list of tools fails, or if it declares tools
  and has none. No call could wake it, so it stays up. *--idle-stop* doesn't
  stop it either until it has been called.
- If the lists change after a call, as after a login, the next launch starts the
  server to learn whether that lasts. Since not every server announces that,
  mcpvisor lists the tools again after the first call of each.
- The launch after a failed start also starts the server.
- If a start contradicts the profile of the very same launch, all the profiles
  with those lists are deleted. If that happens twice running, the server starts
  at each launch and stays, until two starts agree. mcpvisor warns of that once.
  The order of a list's items doesn't count.
- A call that wakes a server waits up to 5 s for the server to list that tool,
  if the profile or the last process had it. In that time, a list that only
  lacks some of the profile's tools isn't taken for a change. If the client
  leaves meanwhile, the next launch starts the server, unless it is known to
  register tools late.
- If the lists changed within 10 s of being listed, the next start with a
  profile to make waits twice as long before it stores one, up to 4 s.

A profile is never given to a launch that differs in any of these:

- The command. A path within the server's folder counts as relative.
- The era and protocol version, and the client's name and capabilities.
- The code. That is the content of the watched files, the program, the scripts
  that the command names, and the installed packages that its processes were
  seen to run. A package is known by its entry file and its _package.json_, or
  by its Python module and the versions in that environment.
- A secret. That is a variable that is named like one, or that holds a password
  or has the shape of a token. A socket such as *SSH_AUTH_SOCK* is none, and nor
  is a variable that is named like an id. A file that a secret variable names
  counts with it. So does a file that an argument names, if the file or its flag
  is named like a secret or _env_. So do the passwords and tokens in any other
  input file of under 16 KiB whose name doesn't end in _.log_.

## 3. What has changed without effect makes no miss

A launch's other inputs are its folder, its other variables, the regular files
that its arguments name, a _.env_ in its folder, and its client's roots if the
server asks for them before any call. A sleeper asks for those roots itself, and
again when they change. The variables that are known to differ from window to
window don't count at all (see *ENVIRONMENT* in *mcpvisor*(5)), and links in
*PATH* are resolved.

An input that differs for the first time starts the server. Once two launches
that differed in it have given the same answers, a launch that differs only in
such inputs is answered at once. That answer is a guess. No guess is made if the
nearest earlier launches disagree among themselves.

## 4. A guess, or an old answer, is checked behind it

If an answer was a guess, or its profile is more than 24 hours old
(*--recheck*), mcpvisor starts the server, lists it, and announces what differs.
The check ends as soon as the lists equal the profile's, and otherwise as in
rule 1. After a wrong guess, the inputs that differed matter again. There is no
check for variables that have differed without effect three times, nor for such
files if the server writes them as it starts.

Nobody waits for a check: the profile goes on answering, and a call takes over
the check's process. The server's questions for the user or the model are passed
on only if its process stays. A check fails if the server does, or if it
outlasts *--start-timeout*. The profile then stays as it is, *status* says why,
and that supervisor makes no other check of the server for an hour.

A user has one check at a time, and windows with equal launches share its
result. The next check doesn't wait for one that has taken 15 s, or whose window
has been killed, or suspended for 4 s. A sleeper with nothing to check never
wakes its supervisor.

## A client that leaves early

A short session, such as *claude -p*, may end before a server has been listed.
If the server was started less than 10 s ago and hasn't been called, mcpvisor
then finishes the client's handshake itself, and gives the server's folder as
its root. A check is seen through in the same way, if the one before it was cut
short too.

If the client closed its pipes or died, the same process gets up to 5 s more. If
the client signalled *run*, the server is stopped at once, since SIGKILL may
follow. Once its tree is gone, a detached *run* starts it once more, and stops
it when it has been listed, or after 10 s. That isn't done with *--build*, or if
the server has printed a link, which may be for a login. If it gives no profile,
it isn't done again for an hour.

Meanwhile, a launch of that command that has no profile waits for one. After 3 s
it has the listing stopped, and starts the server itself.

## Stopping an idle server

*--idle-stop* puts a quiet server to sleep, with or without *--lazy*. Lists and
pings don't wake it. There are two exceptions: a list wakes a server whose lists
a call has changed and, without *--lazy*, *resources/list* wakes a server whose
list of resources wasn't empty.

An idle stop waits for work that outlasts its call:

- A task counts until it ends or its _ttl_ has passed. If it has no _ttl_, or
  one of more than a week, it counts until it hasn't been mentioned for an hour.
- Processes that have appeared since the server's first call count while they
  use 2% of a core between them. Their use is measured over the idle time, but
  over at least 3 s and at most a minute. They delay the stop by that long even
  if they are idle.

## Limits

- A wrong guess stands until its check has run, and a change that mcpvisor can't
  see stands until a check or a call. A new release in a registry is such a
  change, and *ttlMs* doesn't shorten the wait. Not every client lists again
  when it is told of a difference; see *mcpvisor-clients*(7).
- Until mcpvisor has seen a server register a tool late, a short session may
  leave a profile without that tool, and a check ends too soon to see it. A
  session in which the server stays up for long enough puts that right.
- A client that left before its *initialize* hasn't said which protocol version
  it speaks, so the profile is made for 2025-11-25.
- A server that has broken since its profile was stored looks healthy until its
  first call, but for a failed check in *status*.
- A tool that says *readOnlyHint* and keeps state all the same loses it in
  sleep. Give such a server *--sleep-after off*.
- A sleeping server sends nothing by itself, and listens on no port.
- A request for a list that the server doesn't offer is refused with -32601,
  unless the server was seen to answer it otherwise. *logging/setLevel* is
  refused if the server offers no logging, and otherwise accepted with any
  level.
- A client that only ever shares another client's process leaves no profile of
  its own.
- A profile isn't stored if it would hold a secret that mcpvisor knows of. Such
  a server starts at each launch, as does any if the store can't be written. A
  password from the usual examples, such as "postgres", doesn't count.
- Without *--lazy* or *--idle-stop* there is no profile, so a list wakes a
  server that *mcpvisor sleep* has stopped.
- An idle stop doesn't see work in the server's own process, in a container, or
  in a process that only waits, as for the network. Use a task to protect such
  work.
- Each *run* is still a process, of about 0.5 MB.

## The store

Each start is stored as a file of mode 0600 in _~/.cache/mcpvisor/profiles_,
which is replaced by renaming. Its name, _COMMAND-LAUNCH.json_, consists of two
64-bit digests, and its age is that of the file. A file is ignored if it is
damaged, has another format, belongs to another user or is writable by others.
The locks for checks are in _~/.cache/mcpvisor/turns_.

Format 2 is two lines of JSON. The second is the profile, or null if the start
left none.

[[ *Line*
:[ *Field*
:< *Meaning*
|  1
:  *format*, *digest*
:  the number 2, and the digest of line 2
|  1
:  *outcome*, *failure*
:  _listed_, or why there is no profile
|  1, 2
:  *audience*
:  the client that the answers were for
|  1
:  *inputs*, *roots*, *package*
:  a digest of each input, and of the code that was seen to run
|  1
:  *greeting*, *lists*
:  digests of the answers
|  1
:  *proofs*
:  how often each input has differed without effect
|  1
:  *epoch*, *surprises*
:  the counts of wrong guesses, and of contradictions in a row
|  1
:  *latenessMs*
:  how long the lists went on changing after they were first given
|  1
:  *refusesProbe*
:  whether the server has given no result for *server/discover*
|  1
:  *seen*, *seenIn*
:  the user's own code that the tree ran, and a digest of its folder
|  2
:  *content*
:  the digest of the watched files
|  2
:  *greeting*, *lists*
:  the result of the handshake, and each list's pages or its refusal
|  2
:  *asksForRoots*, *heedsRoots*
:  whether it asks for roots, and whether it does so before any call
|  2
:  *asksAtStart*
:  whether it asks as it starts, so that a waking call waits for that

No variable's value is stored. A variable has a digest of 32 bits, a secret has
one of 16, and all the secrets together have one of 64. The digests are not
cryptographic, so keep the folder private.

# LAUNCHING

A server gets the arguments, variables, folder, user, limits and namespaces that
it would have had without mcpvisor. Every shortcut falls back to the command as
it was written. A script with no _#!_ line is run by *sh*(1), as *execvp*(3)
does.

## A package is remembered

npm is two thirds of an npx server's start, and it asks the registry each time.
So once a registry's package has answered a handshake behind *npx* or *uvx*,
mcpvisor remembers what the launcher ran, and runs that directly from then on.
Such a start needs no network, and leaves no npm or uv beside the server. uv
only installs, even at the first start.

The server gets the arguments, variables, folder and limits that the launcher
would have given it now. What is remembered holds for all of the user's windows
and folders, as long as these stay the same:

- the package's spec, and the launcher's own flags;
- for npx: Node, npm, every _.npmrc_ and the variables that it names, and npm's
  own variables;
- for uvx: uv, the _python3_ on *PATH*, uv's settings files, and its variables.

With *--keep-launcher*, and in any case of doubt, the command runs as it was
written. These are the cases:

- It names a path, an archive, a URL or a repository, or npx has several
  packages.
- There is a copy that the launcher may prefer: a project's, a global one, or
  one from *uv tool install*.
- npm wouldn't exit after the launch (see below), or the user has a
  *script-shell*.
- npx is given _--prefer-online_, or runs in a member of a workspace.
- npx runs beside a _package.json_ that not every npm reads alike.
- uvx is a shim, or has a flag or variable that names a file, refreshes its
  cache or does without it.
- The launcher would pass on something that may be a secret, and that mcpvisor
  can't read anew from an _.npmrc_.

If the remembered files are gone, or the server dies before its handshake, it is
launched as written at once. If that fails as a half-installed _\_npx_ folder
does, or the last good release is gone, mcpvisor has the launcher install that
release afresh. If the launcher hangs instead, as when its registry is down, the
good release is started once more. These starts count as one failure, and only
the last is told to the client.

## The last good release stays

The registry is asked again at *restart*, and at the first start after 24 hours
(*--recheck*). It is never asked about an exact version. One window asks at a
time, and after a failure none does for an hour, or for *--recheck* if that is
less.

A new release is installed beside the old one, and is tried at the next start.
It becomes the good release when it has answered a handshake with a result. If
it dies, refuses the handshake or is too slow, the old one is started in its
place, and the client notices only the delay. Too slow means 5 s more than three
times the old release's start, and at most 30 s; a check or a *restart* allows
all 30 s. The release is tried again when the registry is next asked. With uvx,
new dependencies make a new release too.

An entry keeps its own last release until the new one has answered for that
entry too, since it may lack a key that another entry has.

[[ *This start*
:< *waits for the registry and the install*
|  A check, or the first start behind uvx
:  up to *--start-timeout*
|  *restart*
:  up to 15 s
|  One whose client has yet to be greeted, or whose last session ended before the registry had answered
:  up to 3 s
|  Any other, such as a wake
:  not at all

After that time the old release starts, and the install goes on behind it. The
log and *status* say why a server stays with an old release. When a release
first runs in the place of another, an event names both versions, and the tools
that were added, changed or removed. For that, mcpvisor lists the tools of each
release once.

Each release that mcpvisor has npx install gets a folder of its own in _\_npx_.
mcpvisor removes such a folder once no entry needs it and no server runs from
it, and never removes another. uv's cache is uv's to prune, and *uv cache clean*
waits for running servers as it does without mcpvisor.

Some servers, such as _server-memory_, keep their data beside their code unless
they are told otherwise. Once one has done so in npx's own folder, it stays
there: npx upgrades it in place, and drops that data as it does without
mcpvisor. A folder of mcpvisor's that has such data is never removed.

## The record of a package

A record is a file of mode 0600 in _~/.cache/mcpvisor/releases_, named by a
64-bit digest of what must stay the same. It is ignored for the same reasons as
a profile. The newest 256 are kept, until they have been unused for 90 days.
Format 1 is one JSON object.

[[ *Field*
:< *Meaning*
|  *format*, *digest*
:  the number 1, and the digest of *launch*
|  *launch.settings*
:  the variables that the launcher sets; for one from an _.npmrc_, only the number of its line
|  *launch.good*, *launch.next*, *launch.older*
:  the last good release, the one to try, and those that an entry has yet to leave: *version*, *folder*, a *stamp* of its contents, and whether the folder is mcpvisor's *own*
|  *launch.spent*, *serial*
:  its own folders that are to be removed, and a count that names the next
|  *checkedMs*, *triedMs*, *trouble*
:  when the registry last answered, when it last failed to, and why the good release may not be the newest
|  *looking*, *trialMs*
:  whether a question to the registry is unfinished, and since when a trial has been
|  *startMs*
:  how long the good release takes to start
|  *listings*
:  for up to eight entries, the version that each last ran and a digest of each of its tools

## npm exits after the launch

An idle npm takes about half of an npx server's memory. Where a command runs as
written, mcpvisor therefore lets *npx*, *npm exec*, *npm start* and *npm run*
resolve and install as usual, and then has npm exit. To do this, it points npm's
*script-shell* setting at itself, and takes over npm's last command.

The server gets the arguments, variables, folder and limits that npm would have
given it, and its parent doesn't change. Install scripts and the server see the
user's own *script-shell*.

With *--keep-launcher*, and in any case of doubt, npm stays. These are the cases:

- The program, or the _node_ that runs it, is a shim, as under asdf, mise and
  Volta. A shim may confine what it starts.
- npm is older than 9.1, or stands behind a wrapper such as *op run*.
- npm is given _--call_, _--workspace_, _--prefix_, or a flag that mcpvisor
  doesn't know.
- The script has a _post_ script, or an _.npmrc_ leaves it unclear which shell
  the user wants.
- npm calls its shell in a form that mcpvisor doesn't know, or with another
  user, sandbox, umask or priority than npm was started with.

Every major version of npm from 6 to 12 has been run, as have 8.13, 8.15, 8.19
and 9.0, and uv 0.12, all against a stand-in for their registry. Shims were
tested only with stand-in scripts.

## The login shell's PATH

An editor that the desktop has started lacks the folders that a version manager
puts on *PATH*. If a server's program isn't found, or the interpreter that its
_#!_ line asks *env* for, mcpvisor runs *$SHELL* as an interactive login shell,
and asks for its *PATH*. If they are found there, the server and its build get
that *PATH*, and the log says so.

Each supervisor asks once. The shell has no input or terminal, and is ended
after 5 s. Meanwhile that supervisor does nothing else.

## Limits

- *pnpm dlx*, *yarn dlx*, *bunx*, *pipx* and *uv run* always run as written, and
  nothing is remembered of *npm exec*, or of a launcher behind a wrapper.
- A server that answers its handshake counts as good, though its tools may fail.
  To go back, pin the old version.
- A process keeps its release for as long as it runs.
- A server that first writes beside its code in a folder of mcpvisor's doesn't
  find that data when it is next launched as written, as after a change of Node.
  Give such a server a file of its own.
- A server that can't start for a reason of its own, such as a missing key, is
  started twice before its client is told: directly, and as written.
- The server gets the limit on open files that current releases of uv give,
  though an older uv may give less.
- The server runs in a Unix session of its own, so that a Ctrl-C meant for its
  client doesn't reach it. It therefore has no terminal, and can't prompt on
  _/dev/tty_.
- The server gets no file descriptor other than its three pipes.
- The server has one more variable, *MCPVISOR_TREE*, and lacks the variables
  that systemd meant for mcpvisor.
- A server in the daemon has the daemon's limits and umask, and the variables
  listed under *ENVIRONMENT* in *mcpvisor*(5).

# SEE ALSO

*mcpvisor-guide*(7), *mcpvisor*(1), *mcpvisor*(5), *mcpvisor-clients*(7),
*mcpvisor-platforms*(7)
