mcpvisor-platforms(7)

# NAME

mcpvisor-platforms - where mcpvisor runs, and what is weaker on each system

# DESCRIPTION

mcpvisor is made for Linux, where it uses its _native_ back end to track
processes and files. On other systems it uses a _portable_ back end, which keeps
weaker promises. To check promises 1 to 3 on your own machine, run:

```
mcpvisor doctor --self-test
```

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
:  the end-to-end tests and the soak test's rounds of faults
|  macOS, arm64
:  portable
:  nothing; it has only been compiled and linked

There is no port to Windows. WSL 2 is Linux, but has not been tried.

# THE PORTABLE BACK END

This back end does without subreapers, pidfds, inotify and leases. Instead, each
keeper scans the process table once a second, and every 50 ms while it is ending
a tree. A process belongs to the tree if it belonged at the last scan. It also
belongs if it is no older than the keeper and has one of these four marks:

- Its parent belongs to the tree.
- A member of the tree began its Unix session.
- It has the tree's *MCPVISOR_TREE* variable.
- Its stderr is the tree's pipe.

The keeper confirms a process's pid and start time just before it sends a
signal. It records the tree's members in the runtime folder, so that they can
still be ended if the keeper is killed. The command that mcpvisor takes over
from npm also passes through a file in that folder, with mode 0600.

On Linux, _/proc_ must be that of mcpvisor's own pid namespace.

## Limits

These come on top of the limits in *mcpvisor*(7).

*Promise 1: nothing is left behind*
	A process escapes if it loses all four marks between two scans.

	If mcpvisor is killed while a keeper is suspended, or together with the
	keeper, or just after the keeper, the server runs on until the next
	supervisor starts. It ends sooner only if it exits at the end of its input.

	If another process keeps a client's pipes open, the client's death is
	noticed up to a second late.

*Promise 2: the call after a build runs that build*
	A file that is still open for writing counts as finished. An edit is noticed
	at the next request, or within a second.

*Promise 6: it costs what a pipe costs*
	Watched files are scanned before each request, at a cost that grows with
	their number. Stdout is written *PIPE_BUF* bytes at a time.

*Promise 7: an unused server costs nothing*
	An idle mcpvisor wakes once a second to scan its watched files.

# MACOS

Support for macOS is experimental, and has never been run on a Mac. There is no
package. With Homebrew installed, *./dev build* builds mcpvisor, and *./dev
test* runs the unit tests, the simulation and the quick tests of the portable
back end. Those scripts, and the GitHub Actions workflow that calls them, have
never been run either.

mcpvisor keeps its own files in the same places as on Linux. *adopt* and
*doctor* also look for clients' files in _~/Library/Application Support_.

## Limits

The system calls in _src/platform/darwin_ were checked against the source of
xnu-11417. By that reading, macOS has these further limits:

- The environment of a restricted program, such as Apple's own programs, is
  hidden. Its *MCPVISOR_TREE* variable therefore doesn't mark it as part of a
  tree.
- A process's start time is wall-clock time. If the clock is set back to before
  a keeper started, new processes are not recognised as part of that keeper's
  tree.
- The daemon can't tell whether a caller is in a sandbox, so it launches servers
  for every caller that can reach its socket.
- mcpvisor takes over npm's command even if npm has put itself in a sandbox.
- Memory is reported as a process's footprint, because there is no PSS.
- A supervisor starts its keepers from the path of its binary, so restart it
  after an upgrade.
- *doctor* can tell that a supervisor's binary has been replaced, but not that
  the supervisor is an older build.
- Stdin and stdout can't be named FIFOs.
- The runtime folder is _/tmp/mcpvisor-UID_, and a socket's path may have at
  most 102 bytes.

# SEE ALSO

*mcpvisor*(7), *mcpvisor-doctor*(1)
