mcpvisor-platforms(7)

# NAME

mcpvisor-platforms - where it runs, and what is weaker there

# DESCRIPTION

[[ *Platform*
:[ *Back end*
:[ *What has been run*
|  Linux 5.3 or later, x86-64
:  native
:  everything
|  Linux, arm64
:  native
:  the self-test and the tests of trees and reloads, under emulation
|  Linux, with _-Dplatform=portable_
:  portable
:  the end-to-end tests and the soak test's chaos
|  macOS, arm64
:  portable
:  nothing; it has only been compiled and linked

*mcpvisor doctor --self-test* tries promises 1 to 3 on the machine at hand. For Windows there is no
port; WSL 2 is Linux, but has not been tried.

# THE PORTABLE BACK END

It does without subreapers, pidfds, inotify and leases. Each keeper looks at the process table once a
second, and every 50 ms while it ends a tree. A process belongs to the tree if it did at the last look,
or if it is no older than the keeper and has one of these:

- a parent that belongs;
- a session that a member began;
- the tree's *MCPVISOR_TREE* variable;
- the tree's pipe as its stderr.

A process is signalled only just after its pid and start time have been confirmed.

These limits come on top of those in *mcpvisor*(7). A test that shows one is marked with it.

*Promise 1*
	A process escapes if it sheds all four of those between two looks.

	If mcpvisor is killed while a keeper is stopped, together with it or just after it, the server runs
	on until the next mcpvisor starts, unless the end of its input ends it.

	A client's death is seen up to a second late if something else keeps its pipes open.

*Promise 2*
	A file that is still open for writing counts as finished. An edit is seen at the next request, or
	within a second.

*Promise 6*
	Watched files are scanned before each request, at a cost that grows with their number. Stdout is
	written a *PIPE_BUF* at a time.

*Promise 7*
	An idle mcpvisor wakes each second, and scans its watched files then.

A keeper notes its tree's members in the runtime folder, for whoever has to end them if it is killed.
The command that npm hands over passes through a file there, of mode 0600. On Linux,
_/proc_ must be that of mcpvisor's own pid namespace.

# MACOS

It is experimental, and has never been run on a Mac. There is no package. With Homebrew, *./dev build*
builds it, and *./dev test* runs the unit tests, the simulation and the quick tests of the portable back
end. Those scripts, and the GitHub Actions workflow that calls them, have never been run either.

The calls in _src/platform/darwin_ were checked against the source of xnu-11417. By that reading, there
are these further limits:

- The environment of a restricted program, such as Apple's own, is hidden. Its *MCPVISOR_TREE* then
  counts for nothing.
- A process's start is in wall-clock time. One that starts after the clock was set back, to before its
  keeper's start, is taken for a stranger.
- A caller in a sandbox can't be told from any other, so the daemon launches for all who can reach its
  socket.
- npm hands its command over even if it has put itself in a sandbox.
- Memory is a process's footprint, as there is no PSS.
- A supervisor starts its keepers from the path of its binary. Restart it after an upgrade.
- *doctor* can tell that a supervisor's binary has been replaced, but not that it is an older build.
- Stdin and stdout can't be named FIFOs.
- The runtime folder is _/tmp/mcpvisor-UID_, and a socket's path may have 102 bytes.

mcpvisor's own files are where they are on Linux. *adopt* and *doctor* also look beneath
_~/Library/Application Support_.

# SEE ALSO

*mcpvisor*(7), *mcpvisor-doctor*(1)
