"""A module uses only those above it, the pure ones do no I/O, and two alone know the system."""

import re

import pytest

from project import REPOSITORY

PURE = "base mcp document command secrets config watch lifecycle routing policy client".split()
EDGE = ["io", "platform", "wire", "telemetry", "supervisor", "daemon", "control http", "app"]
LAYERS = [*PURE, *EDGE, "adopt", "doctor console", "cli"]
RANK = {module: rank for rank, peers in enumerate(LAYERS) for module in peers.split()}
ROOTS = [REPOSITORY / "src", REPOSITORY / "include/mcpvisor"]
MODULES = sorted({path.parent.name for root in ROOTS for path in root.glob("*/*.[ch]pp")})
MODULES.remove("packaging")

ABOVE_THE_SYSTEM = sorted(set(MODULES) - {"io", "platform"})
PORTABLE_LIBRARIES = ("fmt/", "nlohmann/", "toml++/", "utf8.h", "xxhash.h", "emmintrin.h")
STANDARD_SYSTEM = {"cerrno", "csignal", "cstdio", "filesystem", "fstream", "iostream"}
STANDARD_THREADS = {"future", "thread"}

COMMENT = r"//[^\n]*|/\*.*?\*/"
LITERAL = r"""R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])+'"""
SYSTEM_NAME = (
    r"\b(SIG[A-Z]+[12]?|STD[A-Z]+_FILENO|[OS]_[A-Z]{4,}|\w*errno|last_error|[pug]id_t|ssize_t"
    r"|uv_\w+|__linux__|__APPLE__|_WIN32)\b"
)
# A slash by itself, or one that joins or roots a path.
SPELT_PATH = r"""'/'|"/"|\+=? "/|/" \+|"[^"\n]*(\{\}/|/\{\})|"/(dev|tmp|proc|usr|etc|run|bin)\b"""


def files(module):
    return [path for root in ROOTS for path in sorted((root / module).rglob("*.[ch]pp"))]


def read(path):
    return path.read_text(encoding="utf-8")


def includes_of(path):
    return re.findall(r'^\s*#\s*include\s*([<"])(.+?)[>"]', read(path), re.M)


def includes(module):
    for path in files(module):
        for opening, name in includes_of(path):
            yield f"{path.relative_to(REPOSITORY)}: {name}", opening, name


def statements(module, with_literals):
    """Each line of code, with no comment."""

    def kept(token):
        return token[0] if with_literals and not token[0].startswith("/") else " "

    for path in files(module):
        for line in re.sub(f"{LITERAL}|{COMMENT}", kept, read(path), flags=re.S).splitlines():
            yield path.relative_to(REPOSITORY).as_posix(), line.strip()


@pytest.mark.parametrize("module", MODULES)
def test_a_module_includes_only_those_above_it(module):
    assert module in RANK, "give the new module its place in LAYERS"
    allowed = {module} | {other for other in RANK if RANK[other] < RANK[module]}
    assert not [
        where
        for where, _, name in includes(module)
        if ".." in name or name.startswith("mcpvisor/") and name.split("/")[1] not in allowed
    ]


@pytest.mark.parametrize("module", ABOVE_THE_SYSTEM)
def test_a_module_includes_no_system_header(module):
    barred = STANDARD_SYSTEM | (STANDARD_THREADS if module in PURE else set())
    libraries = PORTABLE_LIBRARIES + (("boost/beast/",) if module == "wire" else ())

    def is_portable(name):
        is_standard = re.fullmatch(r"[a-z_]+", name) and name not in barred
        return is_standard or name.startswith(libraries)

    found = [(where, name) for where, opening, name in includes(module) if opening == "<"]
    assert found
    assert not [where for where, name in found if not is_portable(name)]


@pytest.mark.parametrize("module", ABOVE_THE_SYSTEM)
def test_a_module_names_no_signal_or_type_of_the_system(module):
    lines = list(statements(module, with_literals=False))
    assert lines
    assert not [(file, line) for file, line in lines if re.search(SYSTEM_NAME, line)]


@pytest.mark.parametrize("module", sorted(set(ABOVE_THE_SYSTEM) - {"wire", "http"}))
def test_a_module_spells_no_path(module):
    """base/path does that. A slash in anything else, such as a URL, is a constant with a name."""
    assert not [
        (file, line)
        for file, line in statements(module, with_literals=True)
        if re.search(SPELT_PATH, line) and "constexpr" not in line and file != "src/base/path.cpp"
    ]


@pytest.mark.parametrize("module", MODULES)
def test_a_public_header_serves_another_module(module):
    public = {f"mcpvisor/{module}/{path.name}": path for path in (ROOTS[1] / module).glob("*.hpp")}
    wanted = {name for other in MODULES if other != module for _, _, name in includes(other)}
    while used := wanted & set(public):
        wanted |= {name for header in used for _, name in includes_of(public.pop(header))}
    assert not public, f"move these to src/{module}"


def test_the_map_names_only_files_that_exist():
    names = re.findall(r"`(\w+/[\w/]+\.[ch]pp)`", read(ROOTS[0] / "README.md"))
    assert names
    assert not [name for name in names if not any((root / name).exists() for root in ROOTS)]
