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
  weather  not supervised
...
```

*Step 2.* Close your clients, so that none of them writes its old config back.
Then put mcpvisor in front of every server. The command shows each edit, asks
once, and keeps a backup of each file. In a script, add *--yes*.

```
$ mcpvisor adopt --all --lazy
...
-      "command": "python3",
-      "args": ["/home/me/weather/weather.py"]
+      "command": "/usr/local/bin/mcpvisor",
+      "args": ["run", "--name", "weather", "--lazy", "--", ...
...
Make this change? [y/N] y
Changed /home/me/.cursor/mcp.json; restart its client, or its ...
```

Run the command again in each project that has a config of its own. *--all*
skips a file that git tracks, because your teammates would need mcpvisor too. To
change such a file anyway, name it: *mcpvisor adopt --lazy .mcp.json*. A
project's file gets the plain word *mcpvisor* if that is on your *PATH*, so it
must be on the client's too.

A server whose code is on your disk is now also reloaded when that code changes.
That is what _watching_ means in the output.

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
mcpvisor's own, which is at most about 3 MB for each entry.

The first call of a tool wakes its server, and takes longer by the time that the
server needs to start. In a new folder or terminal, a server may start for a
moment by itself, until mcpvisor has learnt that those make no difference. While
a server is awake, the NOTES column says why.

If *status* doesn't show a server at all, run *mcpvisor adopt* to see whether
its entry is supervised, or why it was left alone. If it is supervised, the
server may have failed at launch; see *FIND OUT WHY A SERVER FAILS*.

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
$ mcpvisor adopt --no-lazy --idle-stop off --only weather \\
    ~/.cursor/mcp.json
```

## Set other options

*adopt* sets only the commonest options. To set any other of the *SERVER
OPTIONS* in *mcpvisor*(1), edit the server's entry in the client's config, put
the option before the "--", and restart the client:

```
"args": ["run", "--name", "weather", "--call-timeout", "2m",
         "--", "python3", "/home/me/weather/weather.py"]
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

If the server doesn't need that variable, add *--drop-env FOO* before the "--"
in its entry. If the server must never run twice, even for different folders,
because it owns a port or a lock, add *--share single* there. This option of
*connect* takes a mode, unlike that of *adopt*, which takes a name.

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

If you need *--watch* or *--build*, add them to the entry, before the "--":

```
"args": ["run", "--name", "weather", "--dev",
         "--watch", "src", "--build", "npx tsc",
         "--", "node", "dist/index.js"]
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
config files and running servers, and starts no server. Each problem comes with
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
started it. WORKSPACE is the folder in which the client started it. An ID is the
pid of the mcpvisor that runs the server, and a serial number.
*mcpvisor status --watch* keeps such a table on the screen until you press q.

```
$ mcpvisor status
NAME     STATE  PID    UPTIME  RESTARTS  SESSIONS  PSS      ID  ...
weather  ready  29922  18 ms   0         1         6.9 MiB  29916.1
```

These are the states that you will see most often:

_ready_
	The server is running, and has answered.

_asleep_
	The server has no process, and its next call will start one.

_backoff_, _failed_
	The server keeps failing. The NOTES column says how, and when the next try
	is. A server that failed at launch may not be listed at all, because its
	client has given up on it.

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
NAME     SESSIONS   CALLS  STARTS  LAST CALL   TOOLS      LIST   TOKENS
weather        12      31       5  2 h ago         2     412 B     ~103
memory         12       0       1  never           9    10 KiB    ~2560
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

*Step 2.* If you installed mcpvisor with npm, run *install*. Your configs don't
run npm's binary but a copy of it, and only *install* renews that copy. The
extension for VS Code updates that copy by itself.

```
$ mcpvisor install
/home/me/.local/share/mcpvisor/bin/mcpvisor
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

*Step 1.* Close your clients, and undo *adopt*. This removes each prefix, with
any options that you added to it. Your other edits to the files are kept. In a
script, add *--yes*.

```
$ mcpvisor adopt --undo --all
...
  weather  not supervised
```

*Step 2.* *--all* misses the files of other projects, and files that git tracks.
The backups show every file that *adopt* has changed, so list those files and
undo each by name. It does no harm to undo a file twice.

```
$ find ~/.local/state/mcpvisor/backups -name 1.bak \\
    -printf '/%P\\n' | sed 's|/1.bak$||'
/home/me/.cursor/mcp.json
/home/me/weather/.mcp.json
$ mcpvisor adopt --undo /home/me/weather/.mcp.json
```

It worked if *grep mcpvisor* _FILE_ finds nothing in any of those files. Edit
any entry that remains, such as one that you wrote by hand, so that it runs the
server's own command.

*Step 3.* Stop the daemon, if one is running. If you enabled the systemd unit,
run *systemctl --user disable --now mcpvisor* first.

```
$ mcpvisor shutdown
$ mcpvisor status
No server is running.
```

*Step 4.* Delete what mcpvisor has stored: logs, backups, the HTTP token,
profiles and its copy of the binary. The backups hold any secrets that your
configs held.

```
$ rm -rf ~/.local/state/mcpvisor ~/.cache/mcpvisor \\
    ~/.local/share/mcpvisor
```

The runtime folder, which is _/run/user/UID/mcpvisor_ or else
_/tmp/mcpvisor-UID_, now holds only a lock, and you may delete it too.

If you have written _~/.config/mcpvisor/servers.json_, delete it or keep it as
you like. If you set *XDG_STATE_HOME* or its relatives, these folders are
elsewhere; see *FILES* in *mcpvisor*(1).

*Step 5.* Remove the program, with the command that matches how you installed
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
