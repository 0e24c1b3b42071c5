#include "machine.hpp"

namespace mcpvisor::watch {
namespace {

TEST_CASE_FIXTURE(Machine, "node's script is found past its flags") {
    write("dist/index.js setup.js .env data.json");
    write("package.json", R"({"main": "dist/index.js"})");
    expect({"node dist/index.js data.json", "node dist/index", "node dist", "node .",
            "node -r ./setup.js --import=tsx --env-file .env dist/index.js",
            "node --novel dist/index.js", "node --novel data.json dist/index.js",
            "node -- dist/index.js"},
           "dist/index.js", "dist/**/*.{js,mjs,cjs}");
    expect_nothing({"node", "node -e 1 setup.js", "node --novel data.json", "node -r"});
}

TEST_CASE_FIXTURE(Machine, "a missing script is an entry only beyond doubt") {
    write("package.json", R"({"main": "dist/index.js"})");
    disk.add_program("/usr/bin/tool.sh");
    expect({"node dist/index.js", "node --enable-source-maps dist/index.js", "node ."},
           "dist/index.js", "dist/**/*.{js,mjs,cjs}");
    expect_nothing({"node --novel dist/index.js", "node dist/index", "./nope", "./nope.py",
                    "./nope/node a.js", "pypy a.py", "deno run https://example.com/a.ts",
                    "deno run npm:pkg/a.js", "uv run https://example.com/a.py", "bash tool.sh",
                    "npx --novel tsx a.ts", "npx -w other tsx a.ts", "ruby -S a.rb", "npx chart.js",
                    "python3 -m absent", "dotnet run", "java -cp a.jar Main"});
}

TEST_CASE_FIXTURE(Machine, "TypeScript runners") {
    write("src/main.ts dev.ts");
    expect({"tsx src/main.ts", "tsx watch src/main", "tsx src/main.js", "npx -y tsx@4 src/main.ts",
            "pnpm exec tsx src/main.ts", "ts-node -P a.json src/main.ts", "bun run src/main.ts",
            "bun --cwd src main.ts", "deno run -A --allow-net=x -c deno.json src/main.ts",
            "node --import tsx src/main.ts"},
           "src/main.ts", "src/**/*.{ts,tsx,mts,cts,js,jsx,mjs,cjs}");
    expect_nothing({"bun run dev", "deno task dev"});
}

TEST_CASE_FIXTURE(Machine, "Python scripts, also through uv and the SDKs") {
    write("app/server.py");
    disk.add_program(cwd + "/.venv/bin/python");
    expect({"python3.12 -uB -W ignore -Xdev app/server.py", ".venv/bin/python app/server.py",
            "uv run app/server.py", "uv --directory app run server.py",
            "uv run --directory=app --with httpx python server.py",
            "uv run --project elsewhere app/server.py", "uv run mcp run app/server.py",
            "uvx fastmcp@2 run -t stdio app/server.py:mcp", "python3 -m fastmcp run app/server.py"},
           "app/server.py", "app/**/*.py");
    expect_nothing({"python3 -c pass app/server.py", "uv sync", "uvx pkg app/server.py"});
}

TEST_CASE_FIXTURE(Machine, "Python modules and console scripts") {
    write("src/pkg/__main__.py src/pkg/cli/serve.py env/pyvenv.cfg env/bin/serve env/bin/other");
    write("pyproject.toml", "[project.scripts]\n\"serve\" = 'pkg.cli.serve:main' # here\n");
    expect({"python3 -m pkg", "python3 -umpkg", "uv run -m pkg", "python3 src/pkg",
            "uv run --directory /tmp --project /home/me/proj python -m pkg",
            "env -C /tmp PYTHONPATH=/home/me/proj/src python3 -m pkg"},
           "src/pkg/__main__.py", "src/**/*.py");
    expect({"python3 -m pkg.cli.serve", "uv run serve"}, "src/pkg/cli/serve.py", "src/**/*.py");
    expect_nothing({"uv run other", "env/bin/other", "uv tool run serve", "python3 -m"});
}

TEST_CASE_FIXTURE(Machine, "an editable install is found from any folder") {
    write("lib/pyproject.toml lib/src/pkg/__main__.py lib/src/pkg/cli.py /env/pyvenv.cfg");
    disk.add_program("/env/bin/python");
    disk.add_program("/env/bin/serve", "#!/env/bin/python\nfrom pkg.cli import main\n");
    const std::string site = "/env/lib/python3.12/site-packages/";
    SUBCASE("by a .pth file") {
        write(site + "pkg.pth", "import os\r\n" + cwd + "/lib/src\r\n");
    }
    SUBCASE("by the finder of setuptools") {
        write(site + "__editable___pkg_1_finder.py",
              "MAPPING: dict[str, str] = {'pkg': '" + cwd + "/lib/src/pkg'}\n");
    }
    expect({"/env/bin/python -m pkg"}, "lib/src/pkg/__main__.py", "lib/src/**/*.py");
    expect({"/env/bin/serve", "/env/bin/python /env/bin/serve"}, "lib/src/pkg/cli.py",
           "lib/src/**/*.py");
    write(site + "other/__main__.py");
    expect_nothing({"/env/bin/python -m other"});
}

TEST_CASE_FIXTURE(Machine, "what belongs to an entry is watched, and tests and data are not") {
    write("package.json dist/mcp/a.js ../pnpm-lock.yaml");
    write("dist/package.json", R"({"type": "module"})");
    write("package.json", R"({"imports": {"#a": "./lib/a.js", "#b/*": {"node": "./b/*.js"}}})");
    write("setup.js");
    const auto* line = "node --env-file conf/dev.env -r ./setup.js dist/mcp/a.js";
    expect({line}, "dist/mcp/a.js", "dist/**/*.{js,mjs,cjs}");
    for (const auto* file :
         {".env", ".env.development", "conf/dev.env", "setup.js", "lib/a.js", "b/c.js"}) {
        CHECK(role(line, file) == Role::part);
    }
    for (const auto* file : {"package.json", "yarn.lock", "node_modules/.package-lock.json"}) {
        CHECK(role(line, file) == Role::manifest);
    }
    for (const auto* file : {"dist/x/hello.md", "dist/system_prompt.txt", "prompts/a/b.txt"}) {
        CHECK(role(line, file) == Role::prompt);
    }
    for (const auto* file :
         {"dist/a.test.js", "dist/__tests__/a.js", "dist/memory.json", "dist/log.txt", "README.md",
          "dist/README.md", ".env.example", "dist/test-client.js", "notes/a.md", ".env/lib/a.js",
          "src/a.ts", "node_modules/x/a.js", "../pnpm-lock.yaml"}) {
        CHECK_MESSAGE(!role(line, file), file);
    }
    expect_nothing({"dotenv -e .env -- npx -y @a/b", "docker run --env-file .env a"});
}

TEST_CASE_FIXTURE(Machine, "only a folder that holds no source is a build's output") {
    write("package.json server/src/a.ts server/dist/a.js src/b.ts src/b.js go.mod cmd/c/c");
    CHECK(infer(define("node server/dist/a.js"), disk).outputs == Strings{cwd + "/server/dist"});
    CHECK(infer(define("node src/b.js"), disk).outputs.empty());
    CHECK(infer(define("cmd/c/c"), disk).outputs.empty());
}

TEST_CASE_FIXTURE(Machine, "java's class path is watched, but for what is installed") {
    write("classes/a/Main.class lib/dep.jar ../.m2/x.jar more/b.jar");
    expect({"java -cp lib/dep.jar:classes:../.m2/x.jar:more/* a.Main"}, "classes/a/Main.class",
           "lib/dep.jar, classes/**/*.class, more/*.jar");
    CHECK(role("java -cp classes a.Main", "classes/app.properties") == Role::prompt);
}

TEST_CASE_FIXTURE(Machine, "go and cargo watch the whole project") {
    write("cmd/a/main.go rs/Cargo.toml rs/src/main.rs");
    write("go.mod", "module example.com/m\n");
    expect({"go run ./cmd/a", "go -C cmd/a run -tags x .", "go run example.com/m/cmd/a"}, "",
           "**/*.go");
    expect({"go run cmd/a/main.go"}, "cmd/a/main.go", "**/*.go");
    expect({"cargo +nightly run -q --manifest-path rs/Cargo.toml -- x", "env -C rs/src cargo run"},
           "", "rs/**/{*.rs,Cargo.toml}");
    expect_nothing({"go run example.com/other@latest", "go version", "cargo run"});
    CHECK(infer(define("go run ."), disk).rules.at(0).excluded == "vendor");
    CHECK(infer(define("env -C rs cargo run"), disk).rules.at(0).excluded == "target");
}

TEST_CASE_FIXTURE(Machine, "other languages, shebang scripts and binaries") {
    expect({"java -Xmx1g -Da=b -jar out/a.jar"}, "out/a.jar", "out/a.jar");
    expect({"dotnet out/a.dll"}, "out/a.dll", "out/*.dll");
    expect({"ruby -Ilib a.rb"}, "a.rb", "**/*.rb");
    expect({"php -d a=b a.php"}, "a.php", "**/*.php");
    expect({"perl -w a.pl"}, "a.pl", "**/*.{pl,pm}");
    expect({"bash -euo pipefail a.sh"}, "a.sh", "a.sh");
    write("bin/serve", "#!/usr/bin/env -S uv run --script\n");
    expect({"bin/serve"}, "bin/serve", "bin/**/*.py, bin/serve");
    disk.add_program(cwd + "/out/mcp");
    expect({"out/mcp run a.py", "env PATH=out mcp"}, "out/mcp", "out/mcp");
}

TEST_CASE_FIXTURE(Machine, "env and plain shell lines are seen through") {
    write("app/a.py");
    expect({"env A=B python3 app/a.py", "sh -c 'python3 app/a.py", "bash -lc 'pypy app/a.py",
            "sh -c 'cd app && A=B exec python3 a.py", "sh -c 'python3 app/a.py | tee log",
            "env -S 'python3 app/a.py"},
           "app/a.py", "app/**/*.py");
    expect_nothing({"sh -c 'python3 $DIR/a.py", "sh -c '", "env A=B",
                    join(Strings(20, "env"), " ") + " python3 app/a.py"});
}

TEST_CASE_FIXTURE(Machine, "installed code is not watched, unless it links to a project") {
    write("node_modules/a/x.js /opt/a/x.py ../.local/bin/a ../.cargo/bin/a ../go/bin/a ../b/x.js");
    disk.links["/usr/bin/linked"] = "/home/me/b/x.js";
    disk.links[cwd + "/node_modules/.bin/linked"] = "/home/me/b/x.js";
    disk.links[cwd + "/shortcut"] = "/opt/a/x.py";
    expect_nothing({"node node_modules/a/x.js", "python3 /opt/a/x.py", "../.local/bin/a",
                    "../.cargo/bin/a", "../go/bin/a", "./shortcut", "npx -y @a/b", "docker run a"});
    expect({"linked", "npx linked"}, "../b/x.js", "/home/me/b/**/*.{js,mjs,cjs}");
}

TEST_CASE_FIXTURE(Machine, "a path leads through links as it does for the kernel") {
    write("/data/real/a.txt");
    disk.links[cwd + "/link"] = "/data/real";
    expect({"python3 link/../app/a.py"}, "/data/app/a.py", "/data/app/**/*.py");
}

TEST_CASE_FIXTURE(Machine, "a script in a shared folder is watched alone") {
    for (const std::string file : {"/home/me/a.py", "/a.py", "/tmp/a.py", "/home/a.py"}) {
        expect({"python3 " + file}, file, file);
    }
    write("../go.mod ../Cargo.toml");
    expect_nothing({"go run ..", "cargo run"});
}

TEST_CASE_FIXTURE(Machine, "unreadable and malformed files are passed over") {
    write("index.js");
    for (const auto& text : Strings{"{", "[]", R"({"name": 1, "main": "."})",
                                    std::string(100'000, '[') + std::string(100'000, ']')}) {
        write("package.json", text);
        expect({"node ."}, "index.js", "**/*.{js,mjs,cjs}");
        expect_name({"node ."}, "proj");
    }
    disk.locked = true;
    expect({"node .", "./index.js"}, "index.js", "**/*.{js,mjs,cjs}");
}

TEST_CASE_FIXTURE(Machine, "a server is named for its project") {
    write("js/package.json", R"({"name": "@acme/weather"})");
    write("py/pyproject.toml", "[tool.x]\nname = 'no'\n[project]\nname = \"weather\"\n");
    write("rs/Cargo.toml", "[package]\r\nname = \"weather\"\r\n");
    write("go/go.mod", "module example.com/acme/weather/v2\n");
    write("rs/target/debug/a");
    expect_name({"node js/dist/index.js", "uv run py/src/a.py", "env -C rs cargo run",
                 "rs/target/debug/a", "go run ./go"},
                "weather");
    write("js/node_modules/dep/index.js");
    expect_name({"node js/node_modules/dep"}, "dep");
}

TEST_CASE_FIXTURE(Machine, "a server is named for its package or image") {
    expect_name(
        {"npx -y @acme/weather@1.2 key", "npx @weather/mcp@latest", "uvx weather[cli]==1",
         "uvx --from git+https://token@example.com/a weather", "python3 -m weather.server",
         "go run example.com/weather@v1", "docker run -i --rm -e KEY=x host:5000/a/weather:1",
         "docker run weather@sha256:00", "env KEY=x weather", "uv run weather"},
        "weather");
}

TEST_CASE_FIXTURE(Machine, "failing that, for its script, folder or command") {
    write("../package.json", R"({"name": "home"})");
    expect_name({"python3 weather.py", "node weather/dist/index.js", "./weather"}, "weather");
    expect_name({"node build/src/server.js"}, "proj");
    expect_name({"node '.my weather!/main.js"}, "my-weather");
    expect_name({"node ../index.js"}, "node");
}

TEST_CASE_FIXTURE(Machine, "a name never comes from what could be a secret") {
    expect_name({"npx --token hunter2", "npx https://me:hunter2@example.com/a.tgz"}, "npx");
    expect_name({"docker run --novel hunter2", "docker login hunter2"}, "docker");
    expect_name({"uv run --token hunter2"}, "uv");
    expect_name({"node --token hunter2"}, "node");
    expect_name({"env KEY=hunter2"}, "env");
}

}  // namespace
}  // namespace mcpvisor::watch
