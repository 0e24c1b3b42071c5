mcpvisor-guide(7)

# NAME

mcpvisor-guide - how to do everyday tasks with mcpvisor

# DESCRIPTION

An editor or a coding agent (the _client_) starts each of its MCP servers from a
command, which is in the server's _entry_ in a config file. When you put
*mcpvisor run --* in front of that command, the client talks to mcpvisor, and
mcpvisor runs the server. It can then start the server only when it is needed,
reload it after an edit, restart it after a crash, and clean up after it. The
client stays connected throughout. The command *mcpvisor adopt* makes that edit
for you. What it adds to an entry, up to the "--", is called the _prefix_.

Each section of this guide is one task, and can be read by itself:

- *INSTALL MCPVISOR*
- *SUPERVISE ALL YOUR SERVERS*, and let the unused ones sleep
- *SHARE A SERVER BETWEEN WINDOWS*
- *WRITE A SERVER*
- *TEST A SERVER IN CI*
- *FIND OUT WHY A SERVER FAILS*
- *SEE AND CONTROL WHAT RUNS*
- *SEE WHAT YOU USE*
- *UPDATE MCPVISOR*
- *REMOVE MCPVISOR*

The examples use a server named _weather_, which is _src/examples/weather.py_ in
the source. A line that starts with $ is a command to type. Three dots mark
where its output has been shortened.

# INSTALL MCPVISOR

No package is published, so build mcpvisor in a clone of its source. On Debian,
the first command also installs the packages that the build needs. _README.md_
describes other systems, and how to make a .deb, npm packages or the extension
for VS Code.

```
$ ./dev build
$ sudo meson install -C build
```

The extension doesn't put mcpvisor on your *PATH*. If you have only the
extension, the command is _~/.local/share/mcpvisor/bin/mcpvisor_.

To check that it works on your machine, run the self-test. It takes a few
seconds, and every check should say _ok_. The numbers are those of the promises
in _README.md_.

```
$ mcpvisor doctor --self-test
ok      promise 1: a server's whole tree is dead before the next ...
ok      promise 1: nothing is left when the client leaves
...
```

# SUPERVISE ALL YOUR SERVERS

A client starts all of its servers in every window, only to list their tools.
With *--lazy*, mcpvisor remembers those lists and answers for the server, which
sleeps until one of its tools is called.

*Step 1.* See which config files mcpvisor finds. It looks for your own files,
and for those of the project in the current folder. This changes nothing.

```
$ mcpvisor adopt
/home/me/.cursor/mcp.json (Cursor, user)
  weather  not supervised: that file has not been adopted
...
```

*Step 2.* Close your clients, so that none of them writes its old config back.
Then put mcpvisor in front of every server. The command sums up what it will
change, asks once, and keeps a backup of each file. In a script, add *--yes*.

```
$ mcpvisor adopt --all --lazy
This has mcpvisor supervise 3 servers in 2 files:
  /home/me/.claude.json: github
  /home/me/.cursor/mcp.json: github, weather
Reloaded after an edit of their code: weather
Not supervised:
  db
    in /home/me/api/.mcp.json: git tracks that file, and with a ...
  playwright
    in Claude Code's plugin playwright@official: adopt can't ...
To supervise db, playwright: mcpvisor adopt --hook claude-code ...
...
Make this change? (d shows the diff) [y/N] y
```

Under _Not supervised_ are the servers that this command doesn't reach, and the
commands that would. If you use Claude Code, one more command covers its plugins,
its files that git tracks, and every server that you add later:

```
$ mcpvisor adopt --hook claude-code --lazy
```

For other clients, run *adopt --all --lazy* again after you add a server, and in
each project that has a config of its own. *--all* skips a file that git tracks,
because your teammates would need mcpvisor too. To change such a file anyway,
name it: *mcpvisor adopt --lazy .cursor/mcp.json*. It then gets the plain word
*mcpvisor*, which must be on the client's *PATH*.

*Step 3.* Start a client. At this first launch every server still starts,
because mcpvisor has to learn its lists. The stored lists are called the
server's _profile_. It worked if the client shows the same tools as before, and
the state is _asleep_ ten seconds later.

```
$ mcpvisor status
NAME     STATE   PID  UPTIME  RESTARTS  SESSIONS  PSS  ...
weather  asleep  -    -       0         1         -    ...
```

PSS is the memory of a server and of its child processes. It leaves out
mcpvisor's own, which is at most about 4 MB for each entry.

The first call of a tool wakes its server, and takes longer by the time that the
server needs to start. In a new folder or terminal, a server may start for a
moment by itself, until mcpvisor has learnt that those make no difference. While
a server is awake, the NOTES column says why.

If *status* doesn't show a server at all, run *mcpvisor adopt* to see whether
its entry is supervised, or why it was left alone. If *status* says that it
failed at launch, see *FIND OUT WHY A SERVER FAILS*.

## Put a server back to sleep after use

A server whose calls have only read goes back to sleep after ten minutes. Any
other may hold something, such as an open page, so it stays up until its client
exits. The first command below stops one now. The second stops every server that
has been quiet for half an hour, once you restart your clients. The next call
wakes the server again, but whatever it kept in memory is lost.

```
$ mcpvisor sleep weather
$ mcpvisor adopt --all --idle-stop 30m
```

## Keep one server awake

Some servers must be running before any call, such as one that a browser
extension connects to. Exempt such a server by name, and restart its client:

```
$ mcpvisor adopt weather --no-lazy --idle-stop off
```

## Set other options

To give a server any of the *SERVER OPTIONS* in *mcpvisor*(1), name the server,
put the options after "--", and restart the client. The second command takes an
option away again.

```
$ mcpvisor adopt weather -- --call-timeout 2m
$ mcpvisor adopt weather --unset call-timeout
```

# SHARE A SERVER BETWEEN WINDOWS

Each window normally has its own copy of each server. When a server is shared,
it runs in a background process of mcpvisor, the _daemon_, and all windows in
the same folder use one copy. The daemon starts and exits by itself, and a
shared server stops 30 seconds after its last window has closed.

*Step 1.* Run *mcpvisor adopt* to see which config file has the server. Then
name the server and that file. In the entry, *run* becomes *connect*. The file's
other servers become supervised too, unless you add *--only weather*. If several
clients have the server, do this for each client's file.

```
$ mcpvisor adopt --share weather ~/.cursor/mcp.json
...
  weather  shared, watching /home/me/weather/**/*.py, and ...
```

*Step 2.* Restart the client, and open two windows in the same folder. It worked
if *status* has one row for the server, with two sessions. A _session_ is one
client's connection to the server. A lazy server is _asleep_ until it is called.

```
$ mcpvisor status
NAME     STATE  PID    UPTIME  RESTARTS  SESSIONS  PSS      ...
weather  ready  30133  3 s     0         2         6.2 MiB  ...

daemon: pid 30130, version 0.2.0, started on demand
```

*mcpvisor restart weather* restarts it for all of its windows, which stay
connected. To stop sharing it, run *mcpvisor adopt --unshare weather* with the
same file.

## If the windows don't share

Two windows share a process only if they would have started exactly the same
server. Otherwise *status* has a row for each process, and says what differs:

```
$ mcpvisor status
NAME     STATE  ...  NOTES
weather  ready  ...
weather  ready  ...  not shared: its environment differs in FOO
```

If the server doesn't need that variable, use the first command below. If the
server must never run twice, even for different folders, because it owns a port
or a lock, use the second. After the "--", *--share* takes a mode, and not a
name.

```
$ mcpvisor adopt weather -- --drop-env FOO
$ mcpvisor adopt weather -- --share single
```

Sessions that share a server also share whatever it keeps in memory. Don't share
a server that has state for each conversation, such as an open browser page.

# WRITE A SERVER

## Try it by hand

In a terminal, *mcpvisor run* gives you a console. Type the name of a tool and
its arguments to call it. Tab completes both, *!!* repeats the last call, and
Ctrl-D leaves. The server gets its name from its package or project, unless you
give *--name*.

```
$ mcpvisor run -- python3 weather.py
weather: watching **/*.py, and what belongs to it
weather: ready in 27 ms, pid 8181
server: weather 1.0.0
protocol: 2025-11-25
capabilities: tools
instructions: none
forecast city=<string>
    Tomorrow's weather in a city
crash
    Ends the server in the middle of the call
Type a call, or :help. Tab completes.
weather> forecast city=Oslo
Oslo: sunny
ok in 1 ms
```

The lines above the prompt are what a client learns of the server. When an edit
changes its instructions or a tool's description, the console shows how:

```
changed forecast city=<string>
  - Tomorrow's weather in a city
  + The weather in a city, for tomorrow only
```

The console tries the legacy era of the protocol first. To try a server in the
other, add *--era modern*.

## Reload it after each edit

Leave the console open, change "sunny" to "snow" in _weather.py_, and save.
mcpvisor restarts the server, and the next call runs the new code. If the new
code can't start, the call gets its error instead.

```
weather: weather.py changed, ready again in 28 ms, pid 30566
weather> !!
Oslo: snow
ok in 1 ms
```

The first line that *run* prints says what it watches. By default that is the
server's code and what belongs to it: the files that it imports, its prompts,
_.env_, and its manifest and lock file. So a new dependency reloads it too, and
a test or the server's own data doesn't. If the server needs some other file,
add that:

```
$ mcpvisor run --also-watch ../cities.csv -- python3 weather.py
```

## Build it after each edit

If you run the compiler yourself, you need no option: mcpvisor watches the
compiled files that the command runs. Nor do you if the command compiles them, as
*go run* does, or an *npm start* that begins with *tsc*. To have mcpvisor run the
compiler, give it the sources to watch and the command that builds them:

```
$ mcpvisor run --watch src --build 'npx tsc' -- node dist/index.js
weather: watching src
weather: building
weather: ready in 23 ms, pid 30902
...
```

The build at launch is skipped if the last build succeeded and its script is
newer than the sources. A call waits for the build. While the build is broken,
every call gets the compiler's output.

## Use it from an editor or an agent

*Step 1.* Add the server to your client's config in the usual way. For example,
Claude Code reads _.mcp.json_ in the project's folder:

```
{"mcpServers": {
  "weather": {"command": "python3", "args": ["weather.py"]}
}}
```

*Step 2.* Put mcpvisor in front of the server. Use *--dev* if an agent is
writing the server. Some agents never notice a new tool, and all of them give up
on a server that is broken at launch; *--dev* works around both. Without an
agent, run *mcpvisor adopt .mcp.json* instead.

*--dev* adds two tools, *mcpvisor_tools* and *mcpvisor_call*, which list and
call the server's current tools. Take care: a model that may use *mcpvisor_call*
can call any tool of that server, even one that your client forbids.

```
$ mcpvisor adopt --dev weather .mcp.json
...
  weather  supervised, dev, watching **/*.py, and what belongs to it
```

If you need *--watch* or *--build*, add them:

```
$ mcpvisor adopt weather .mcp.json -- --watch src --build 'npx tsc'
```

*Step 3.* Restart the client once. From then on, each edit reaches the client
without a reconnect. It worked if *status* shows the server, what it watches,
and your client:

```
$ mcpvisor status weather
NAME     STATE  PID    UPTIME  RESTARTS  SESSIONS  PSS      ...
weather  ready  30610  1.5 s   0         1         6.8 MiB  ...

30607.1: watching **/*.py, and what belongs to it; used by editor (pid 30605)
```

## A day's work

Say that your client runs _mcpvisor run --dev -- node dist/index.js_, and that
an agent is writing that server with you. Nothing below needs a reconnect.

The agent edits _src/forecast.ts_, forgets to build, and calls the tool. The
result tells it so:

```
Oslo: sunny
mcpvisor: weather ran old code, as src/forecast.ts is newer than
its build, dist/index.js. Build it, and call again.
```

You start *tsc --watch* in a terminal. From then on, a call that follows a save
waits for the compiler, and runs the new code. Later the agent writes a test,
which restarts nothing, runs *npm install*, and adds a key to _.env_. The
server's log shows each reload:

```
weather: dist/forecast.js changed, ready again in 135 ms, pid 70
weather: node_modules/.package-lock.json, package-lock.json and 1
more changed, ready again in 145 ms, pid 92
weather: .env changed, ready again in 117 ms, pid 101
```

## Call it from a script

*tools* and *call* reach a server that is running under mcpvisor, even while
your editor uses it. A call always runs the latest code, and exits with status 1
if it fails.

```
$ mcpvisor tools weather
forecast city=<string>
...
$ mcpvisor call weather forecast city=Oslo
Oslo: sunny
```

If the server isn't running, name a config file that defines it. mcpvisor starts
the server, and stops it 30 seconds after its last use. This copy is apart from
any that an editor starts, and runs its own build.

```
$ mcpvisor call weather forecast city=Oslo -c .mcp.json
Oslo: sunny
```

To do without a config, leave out the name and put the server's command after
"--". mcpvisor starts it for this one call, and leaves nothing behind.

```
$ mcpvisor call forecast city=Oslo -- python3 weather.py
Oslo: sunny
```

Many servers answer a failed call with a few general words, and print the cause.
So *call* shows what the server printed, as for this one that knows few cities:

```
$ mcpvisor call forecast city=Atlantis -- python3 weather.py
Error executing tool forecast
mcpvisor: meanwhile, the server printed:
KeyError: 'Atlantis'
```

# TEST A SERVER IN CI

A job needs only the mcpvisor binary and the server's command. The server gets
the job's variables and folder, and is gone when each command ends.

*Step 1.* Probe the server. This checks its handshake, and the name and schemas
of every tool. It calls none of them.

```
$ mcpvisor doctor --probe -- python3 weather.py
probed weather: answered in 42 ms

1 server: 0 problems, 0 warnings
```

A problem makes the exit status 1, and a warning doesn't. Here a tool has been
renamed to "crash now":

```
$ mcpvisor doctor --probe -- python3 weather.py
probed weather: answered in 37 ms

problem: weather: its tool 'crash now' has a name that MCP rules ...
  fix: use 1 to 64 letters, digits, underscores and hyphens

1 server: 1 problem, 0 warnings
```

*Step 2.* Call the tools that matter. The exit status is 1 if the call fails,
and 6 if it takes longer than *--timeout*.

```
$ mcpvisor call forecast city=Oslo --timeout 1m -- python3 weather.py
Oslo: sunny
```

Together, with a check of the answer, the job's script is:

```
set -e
mcpvisor doctor --probe -- python3 weather.py
mcpvisor call forecast city=Oslo --timeout 1m \\
  -- python3 weather.py >answer.txt
grep sunny answer.txt
```

Both commands take *--json*. If the server speaks both eras of the protocol, run
them again with *--era modern*.

# FIND OUT WHY A SERVER FAILS

Go through these steps until one of them shows the cause. Steps 1 and 2 also
work for a server that mcpvisor doesn't supervise.

*Step 1.* In the project's folder, run *doctor*. It examines your clients'
config files and running servers, and starts no server. It also shows each
supervised server that failed at launch in the last day. Each problem comes with
a fix.

```
$ mcpvisor doctor
examined /home/me/.cursor/mcp.json

problem: git in /home/me/.cursor/mcp.json: uvx: command not ...
  fix: install it, give its full path, or add its folder to PATH
...
```

*Step 2.* Add *--probe*, which starts each server, asks for its tools and stops
it again. *mcpvisor doctor --probe* starts the servers of the configs in your
home folder, such as _~/.cursor/mcp.json_. To start those of a project's file,
name that file with *-c*. Then no other file is examined.

```
$ mcpvisor doctor --probe -c .mcp.json
examined /home/me/weather/.mcp.json

problem: weather in /home/me/weather/.mcp.json: it exited with ...
  | Traceback (most recent call last):
  |   File "/home/me/weather/weather.py", line 1, in <module>
  |     import requests_x
  | ModuleNotFoundError: No module named 'requests_x'
...
```

*Step 3.* If the server fails only when its client runs it, read its log. The
log has the server's stderr and each start and stop, and is kept after the
client has exited. Add *-f* to follow it.

```
$ mcpvisor logs weather
...
... server: ModuleNotFoundError: No module named 'requests_x'
... mcpvisor: stopping (crashed)
... mcpvisor: exited with status 1 before it answered; next try ...
```

*Step 4.* If the server runs but a call goes wrong, start a trace and repeat the
call in your client. Add *--payloads* to see the messages themselves.

```
$ mcpvisor trace weather
mcpvisor: tracing; Ctrl-C to stop
... weather #5 -> tools/call forecast  id 3  131 B
... weather #5 <- tools/call forecast  id 3  93 B  0.10 ms  ok
```

When you have fixed the cause, repeat step 2. It worked if the server answers
and *doctor* counts no problems:

```
$ mcpvisor doctor --probe -c .mcp.json
examined /home/me/weather/.mcp.json
probed weather in /home/me/weather/.mcp.json: answered in 16 ms
...
1 server in 1 file: 0 problems, 0 warnings
```

If *mcpvisor status* shows the server, and you didn't change its entry, run
*mcpvisor restart weather*. Otherwise restart the client, because it has given
up on the server or doesn't know the new entry.

# SEE AND CONTROL WHAT RUNS

*status* shows every server that mcpvisor supervises for you, whichever client
started it. CLIENT is the name that the client gives itself, and WORKSPACE is
the folder in which it started the server. An ID is the pid of the mcpvisor that
runs the server, and a serial number. *mcpvisor status --watch* keeps such a
table on the screen until you press q.

```
$ mcpvisor status
NAME     STATE  PID    ...  PSS      ID       CLIENT  WORKSPACE  ...
weather  ready  29922  ...  6.9 MiB  29916.1  editor  ~/weather
```

These are the states that you will see most often:

_ready_
	The server is running, and has answered.

_asleep_
	The server has no process, and its next call will start one.

_backoff_, _failed_
	The server keeps failing. The NOTES column says how, and when the next try
	is. If a server failed at launch and its client has given up on it, the
	cause is shown beneath the table, for a day or until the server starts well.

_stopped_
	The server has no process, usually because you stopped it.

You can restart, stop and start a server while its clients stay connected. Each
command waits for the outcome, and prints it. While a server is stopped, its
clients get an error for each call.

```
$ mcpvisor restart weather
weather: ready, pid 29936
$ mcpvisor stop weather
weather: stopped
$ mcpvisor start weather
weather: ready, pid 29941
```

For a server that *npx* or *uvx* launches, *restart* also gets the newest
release, and *status* _NAME_ shows the version that runs. If a new release can't
start, the old one goes on serving, and *status* says why.

If several projects have a server of that name, a command takes the one in the
current folder's project, and so does *status* _NAME_. To pick a single process,
give its ID from *status* in place of the name.

To follow the starts, stops and crashes of all servers, run *mcpvisor events*.
To keep servers running without any client, see *mcpvisor-service*(7).

# SEE WHAT YOU USE

Most clients put every server's list of tools into each prompt, whether the
server is called or not. After a few days of work, *usage* shows which servers
are worth that:

```
$ mcpvisor usage
NAME     SESSIONS  CALLS  STARTS  LAST CALL  TOOLS  LIST    TOKENS
weather  12        31     5       2 h ago    2      412 B   ~103
memory   12        0      1       never      9      10 KiB  ~2560
...
Sleeping saved 18 starts: 18 of 24 sessions needed no process.
Never called (about 2560 tokens in all): memory
```

A server that is never called costs no process while it sleeps, but its list
still costs tokens. To save those too, remove or disable it in your client. If
sleeping saved nothing, see *SUPERVISE ALL YOUR SERVERS*.

The counts cover 30 days, and only servers that mcpvisor supervises. They stay
on your machine, and include no arguments or results. *USAGE COUNTS* in
*mcpvisor*(1) says what each column means.

# UPDATE MCPVISOR

*Step 1.* Install the new version in the same way as the old one. Then read
_CHANGELOG.md_, which says whether that version needs anything more.

```
$ git pull
$ ./dev build
$ sudo meson install -C build
```

*Step 2.* Run any command of the new version. If you installed mcpvisor with npm
or as an extension, your configs run a copy of its binary, and this renews that
copy. After an update of a global npm package, the next launch of a server does
so too.

```
$ mcpvisor status
mcpvisor: updated /home/me/.local/share/mcpvisor/bin/mcpvisor, ...
```

If the new binary has another path than the old one, run *mcpvisor adopt --all*
to correct the path in your configs.

*Step 3.* Stop the old daemon, and restart your clients. If you share no
servers, *shutdown* reports that no daemon is running, which is fine. If systemd
runs the daemon, use *systemctl --user restart mcpvisor* instead.

```
$ mcpvisor shutdown
```

It worked if *mcpvisor --version* prints the new version, and *mcpvisor status*
has no line like this:

```
outdated: pid 31003 runs a binary that has since been replaced; ...
```

# REMOVE MCPVISOR

Take mcpvisor out of your configs before you delete it. A server whose entry
still names mcpvisor can't start without it.

*Step 1.* Close your clients, and run *uninstall*. It puts back every file that
was ever adopted, keeping your other edits, stops the daemon, and removes all
that mcpvisor has stored. That includes the backups, which hold any secrets that
your configs held. In a script, add *--yes*.

```
$ mcpvisor uninstall
This will:
  undo /home/me/.cursor/mcp.json: github, weather
  undo /home/me/weather/.mcp.json: weather
  stop the daemon
  remove /home/me/.cache/mcpvisor/profiles
  ...
Make this change? (d shows the diff) [y/N] y
No config that was found runs mcpvisor any more. Next, remove ...
```

If it names an entry that still runs mcpvisor, such as one that you wrote by
hand, change that entry first. Your own _~/.config/mcpvisor/servers.json_ stays.
To stop supervising and keep the rest, run *mcpvisor adopt --undo --all*
instead.

*Step 2.* Remove the program, with the command that matches how you installed
it. Run the first of these in the clone. If you only copied the binary into
place, delete it.

```
$ sudo ninja -C build uninstall
$ sudo apt remove mcpvisor
$ npm uninstall --global mcpvisor @mcpvisor/linux-x64
$ code --uninstall-extension mcpvisor.mcpvisor
```

On arm64, the second npm package is _@mcpvisor/linux-arm64_.

# SEE ALSO

*mcpvisor*(1) describes every command and option, and lists the other pages.
*mcpvisor*(7) explains how mcpvisor works, and has a *GLOSSARY*.
