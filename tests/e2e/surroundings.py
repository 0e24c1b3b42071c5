"""All that a server can see of how it was launched, with mcpvisor and without."""

import os

# A prelude for the fixture server.
TOOL = """
import resource
def tool_surroundings(request):
    status = open("/proc/self/status").read().splitlines() if os.path.exists("/proc/self") else []
    kinds = os.listdir("/proc/self/ns") if status else []
    inherited = ("Umask", "Groups", "Cap", "NoNewPrivs", "Seccomp", "Cpus_allowed")
    limits = [name for name in dir(resource) if name.startswith("RLIMIT_")]
    return {
        **tool_context(request),
        "user": [os.getuid(), os.getgid()],
        "nice": os.nice(0),
        "limits": {name: resource.getrlimit(getattr(resource, name)) for name in limits},
        "status": [line for line in status if line.startswith(inherited)],
        "namespaces": {kind: os.readlink(f"/proc/self/ns/{kind}") for kind in kinds},
    }
"""
ARGUMENTS = ["it's $HOME", 'a "b"', "", "*", "back\\slash", "two\nlines", "é;&|`x`"]
# As desktops have it. Node raises it.
FEW_FILES = ["sh", "-c", 'ulimit -Sn 256; exec "$@"', "sh"]


def is_npm_resident(project):
    """npm and npx 6 name themselves, or else show as Node running a script of that name."""
    words = [process.command.split()[:2] for process in project.processes()]
    return any(word.rpartition("/")[2] in ("npm", "npx") for two in words for word in two)


def seen_by(run):
    """Less what names the process's place in the tree. A new namespace's number says nothing."""
    seen = run.call("surroundings")
    for name in "MCPVISOR_TREE", "_", "SHLVL":
        seen["env"].pop(name, None)
    if "MCPVISOR_SANITIZED" in os.environ:
        del seen["limits"]["RLIMIT_CORE"]  # which the sanitizer sets
    ours = {kind: os.readlink(f"/proc/self/ns/{kind}") for kind in seen["namespaces"]}
    seen["namespaces"] = {kind for kind in ours if seen["namespaces"][kind] != ours[kind]}
    return seen


def seen_directly(project, command, **options):
    program = project.launch(*FEW_FILES, *command, **options)
    program.greet()
    seen = seen_by(program)
    program.finish()
    return seen


def supervised(project, command, **options):
    return project.run(command=command, under=FEW_FILES, **options)
