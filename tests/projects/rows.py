"""The projects. Paths and shell commands start from the project's top, and $SHELF has archives."""

import json
from dataclasses import dataclass, field

import servers
from servers import fill


@dataclass
class Row:
    """The files that a test edits are those that hold the mark of its column, such as `entry-1`."""

    name: str
    title: str  # in the table
    command: str
    files: dict
    setup: str = ""
    build: str = ""  # the author's own step after each edit
    upgrade: str = ""  # has the package manager put `dep` 2 in place of 1
    folder: str = "."  # where the command is run
    variables: dict = field(default_factory=dict)

    def holders(self, mark):
        return [path for path, text in self.files.items() if f"{mark}-1" in text]


def manifest(**fields):
    return json.dumps({"name": "demo", "version": "1.0.0", "type": "module", **fields}, indent=2)


READS_PROMPT = 'const prompt = readFileSync(new URL("../prompts/system.md", import.meta.url));\n'
LOADS_ENV = "process.loadEnvFile();\n"  # as dotenv does
NODE_SQLITE = '{ DatabaseSync as Database } from "node:sqlite"'
DOT_ENV = {".env": "MARK=env-1\n"}
TSC = "tsc && cp -r src/prompts dist/"
TSCONFIG = {
    "tsconfig.json": json.dumps(
        {
            "compilerOptions": {
                "module": "nodenext",
                "rootDir": "src",
                "outDir": "dist",
                "resolveJsonModule": True,
                "sourceMap": True,
                "noCheck": True,
            },
            "include": ["src"],
        }
    )
}
NPM_1, NPM_2 = (f"npm install $SHELF/dep-{version}.0.0.tgz" for version in (1, 2))


def javascript(prelude, imports="js", written="ts", sqlite=NODE_SQLITE, more="", **fields):
    entry = fill(servers.JAVASCRIPT, EXTENSION=imports, PRELUDE=prelude, SQLITE=sqlite, MORE=more)
    test = 'import { word } from "%s/word.%s";\nconsole.assert(word !== "test-1");\n'
    return {
        "package.json": manifest(**fields),
        f"src/transports/stdio.{written}": entry,
        f"src/tools/word.{written}": 'export const word = "module-1";\n',
        "src/tools/table.json": '{"mark": "json-1"}\n',
        "src/prompts/system.md": "prompt-1\n",
        f"src/tools/word.test.{written}": test % (".", imports),
        f"test/word.{written}": test % ("../src/tools", imports),
    }


def within(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


def pyproject(backend, name="demo", more=""):
    requires, module = {
        "setuptools": ("setuptools", "setuptools.build_meta"),
        "hatchling": ("hatchling", "hatchling.build"),
    }[backend]
    return (
        f'[build-system]\nrequires = ["{requires}"]\nbuild-backend = "{module}"\n\n'
        f'[project]\nname = "{name}"\nversion = "1.0.0"\nrequires-python = ">=3.10"\n{more}'
    )


def python(folder, package="demo.", prelude="", ending=servers.PYTHON_LOOP):
    depth = str(len(folder.split("/")))
    entry = fill(servers.PYTHON + ending, PACKAGE=package, PRELUDE=prelude, DEPTH=depth)
    test = f'from {package}tools.word import WORD\n\nassert WORD != "test-1"\n'
    code = {f"{part}__init__.py": "" for part in ("", "server/", "tools/")} | {
        "server/main.py": entry,
        "tools/word.py": 'WORD = "module-1"\n',
        "tools/table.json": '{"mark": "json-1"}\n',
        "prompts/system.md": "prompt-1\n",
        "tools/test_word.py": test,
    }
    return within(folder, code) | {"tests/test_server.py": test}


SCRIPT = '\n[project.scripts]\ndemo = "demo.server.main:main"\n'
VENV = "python -m venv --without-pip .venv"
PIP = "pip --python .venv/bin/python install"
JAVAC = (
    "javac -cp lib/dep.jar -d classes $(find src/main -name '*.java')"
    " && cp src/main/resources/* classes/"
)
JAR = "javac -d ../dep-{0} ../dep-{0}/Dep.java && jar -cf lib/dep.jar -C ../dep-{0} dep"
CLASS = 'package %s;\n\npublic class %s { public static String mark() { return "%s"; } }\n'
CRATE = '[package]\nname = "%s"\nversion = "%d.0.0"\nedition = "2021"\n'

ROWS = [
    Row(
        "tsc",
        "tsc",
        "node dist/transports/stdio.js",
        javascript(READS_PROMPT + LOADS_ENV) | TSCONFIG | DOT_ENV,
        setup=NPM_1,
        build=TSC,
        upgrade=NPM_2,
    ),
    Row(
        "tsx",
        "npx tsx",
        "npx tsx --env-file=.env src/transports/stdio.ts",
        javascript(READS_PROMPT) | TSCONFIG | DOT_ENV,
        setup=f"npm install --save-dev $SHELF/tsx/*.tgz && {NPM_1}",
        upgrade=NPM_2,
    ),
    Row(
        "esbuild",
        "esbuild",
        "node dist/index.js",
        javascript('import prompt from "../prompts/system.md";\n' + LOADS_ENV) | DOT_ENV,
        setup=NPM_1,
        build="esbuild src/transports/stdio.ts --bundle --platform=node --format=esm"
        " --loader:.md=text --sourcemap --outfile=dist/index.js",
        upgrade=NPM_2,
    ),
    Row(
        "bun",
        "bun",
        "bun src/transports/stdio.ts",
        javascript(
            'import prompt from "../prompts/system.md" with { type: "text" };\n',
            sqlite='{ Database } from "bun:sqlite"',
        )
        | DOT_ENV,
        setup="bun add dep@$SHELF/dep-1.0.0.tgz",
        upgrade="bun remove dep && bun add dep@$SHELF/dep-2.0.0.tgz",
    ),
    Row(
        "stripping",
        "Node's type stripping",
        "node --env-file=config/dev.env src/transports/stdio.ts",
        javascript(READS_PROMPT, imports="ts") | {"config/dev.env": DOT_ENV[".env"]},
        setup=NPM_1,
        upgrade=NPM_2,
    ),
    Row(
        "pnpm",
        "pnpm workspace",
        "pnpm --silent --filter demo start",
        within(
            "packages/server",
            javascript(
                READS_PROMPT + 'import { sibling } from "shared";\n',
                written="js",
                more="sibling",
                scripts={"start": "node --env-file=.env src/transports/stdio.js"},
                dependencies={"shared": "workspace:*"},
            )
            | DOT_ENV,
        )
        | {
            "package.json": manifest(name="workspace", private=True),
            "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
            "packages/shared/package.json": manifest(name="shared", exports="./src/index.js"),
            "packages/shared/src/index.js": 'export const sibling = "linked-1";\n',
        },
        setup="pnpm --filter demo add $SHELF/dep-1.0.0.tgz && pnpm install",
        upgrade="pnpm --filter demo add $SHELF/dep-2.0.0.tgz",
    ),
    Row(
        "prestart",
        "npm start, with tsc as prestart",
        "npm --silent start",
        javascript(
            READS_PROMPT,
            scripts={"prestart": TSC, "start": "node --env-file=.env dist/transports/stdio.js"},
        )
        | TSCONFIG
        | DOT_ENV,
        setup=NPM_1,
        upgrade=NPM_2,
    ),
    Row(
        "venv",
        "a venv's script",
        ".venv/bin/demo",
        python("src/demo")
        | {"pyproject.toml": pyproject("setuptools", more='dependencies = ["dep"]\n' + SCRIPT)},
        setup=f"{VENV} && {PIP} dep==1.0.0 --editable .",
        upgrade=f"{PIP} dep==2.0.0",
    ),
    Row(
        "uv",
        "uv run",
        "uv run --env-file .env demo",
        python("src/demo") | {"pyproject.toml": pyproject("hatchling", more=SCRIPT)} | DOT_ENV,
        setup="uv add dep==1.0.0",
        upgrade="uv add dep==2.0.0",
    ),
    Row(
        "elsewhere",
        "python -m, from another folder",
        "../demo/.venv/bin/python -m demo.server.main",
        python("demo")
        | {
            "pyproject.toml": pyproject("setuptools"),
            "../dep/pyproject.toml": pyproject("hatchling", "dep"),
            "../dep/src/dep/__init__.py": 'DEPENDENCY = "linked-1"\n',
        },
        setup=f"mkdir ../elsewhere && {VENV} && {PIP} --editable . --editable ../dep",
        folder="../elsewhere",
    ),
    Row(
        "fastmcp",
        "fastmcp run",
        ".venv/bin/fastmcp run src/server/main.py",
        python(
            "src",
            package="",
            prelude="from dotenv import load_dotenv\nfrom fastmcp import FastMCP\n\n"
            "load_dotenv()\n",
            ending=servers.FASTMCP,
        )
        | {"requirements.txt": "dep==1.0.0\n"}
        | DOT_ENV,
        # What fastmcp needs stays in the tools' Python.
        setup=f"{VENV} --system-site-packages"
        f" && {PIP} --no-deps --ignore-installed fastmcp -r requirements.txt",
        upgrade=f"echo dep==2.0.0 >requirements.txt && {PIP} -r requirements.txt",
        variables={"PYTHONPATH": "src", "FASTMCP_CHECK_FOR_UPDATES": "off"},
    ),
    Row(
        "gorun",
        "go run",
        "go run ./cmd/server",
        {
            "go.mod": "module example.com/demo\n\ngo 1.22\n\nrequire example.com/dep v0.0.0\n\n"
            "replace example.com/dep => ../dep-1\n",
            "cmd/server/main.go": fill(servers.GO),
            "internal/tools/word.go": 'package tools\n\nimport _ "embed"\n\n'
            'const Word = "module-1"\n\n//go:embed prompts/system.md\nvar Prompt string\n',
            "internal/tools/prompts/system.md": "prompt-1\n",
            "internal/tools/word_test.go": 'package tools\n\nconst other = "test-1"\n',
            "../dep-1/go.mod": "module example.com/dep\n",
            "../dep-1/dep.go": 'package dep\n\nconst Mark = "installed-1 linked-1"\n',
            "../dep-2/go.mod": "module example.com/dep\n",
            "../dep-2/dep.go": 'package dep\n\nconst Mark = "installed-2 linked-1"\n',
        },
        setup="go build -o /dev/null ./cmd/server",
        upgrade="go mod edit -replace example.com/dep=../dep-2",
    ),
    Row(
        "cargo",
        "cargo run",
        "cargo run --quiet",
        {
            "Cargo.toml": CRATE % ("demo", 1),
            "src/main.rs": fill(servers.RUST),
            "src/tools/mod.rs": 'pub const WORD: &str = "module-1";\n',
            "prompts/system.md": "prompt-1\n",
            "tests/server.rs": '#[test]\nfn runs() { assert_ne!("test-1", ""); }\n',
            "../dep-1/Cargo.toml": CRATE % ("dep", 1),
            "../dep-1/src/lib.rs": 'pub const MARK: &str = "installed-1 linked-1";\n',
            "../dep-2/Cargo.toml": CRATE % ("dep", 2),
            "../dep-2/src/lib.rs": 'pub const MARK: &str = "installed-2 linked-1";\n',
        },
        setup="cargo add --path ../dep-1 && cargo build",
        upgrade="cargo add --path ../dep-2",
    ),
    Row(
        "java",
        "java -cp",
        "java -cp classes:lib/dep.jar demo.server.Main",
        {
            "src/main/java/demo/server/Main.java": fill(servers.JAVA),
            "src/main/java/demo/tools/Word.java": CLASS % ("demo.tools", "Word", "module-1"),
            "src/main/resources/system.md": "prompt-1\n",
            "src/test/java/demo/WordTest.java": CLASS % ("demo", "WordTest", "test-1"),
            "../dep-1/Dep.java": CLASS % ("dep", "Dep", "installed-1"),
            "../dep-2/Dep.java": CLASS % ("dep", "Dep", "installed-2"),
        },
        setup="mkdir lib && " + JAR.format(1),
        build=JAVAC,
        upgrade=JAR.format(2),
    ),
]
