#include "machine.hpp"

namespace mcpvisor::watch {
namespace {

const std::string built_js = "dist/**/*.{js,mjs,cjs}";
const std::string source_ts = "src/**/*.{ts,tsx,mts,cts,js,jsx,mjs,cjs}";

TEST_CASE_FIXTURE(Machine, "a guess at a script never keeps its server from starting") {
    expect({"sh -c 'make && node dist/a.js", "sh -c './fetch; node dist/a.js",
            "sh -c '. ./env; node dist/a.js"},
           "", built_js);
    expect_nothing({"sh -c 'cd $WHERE && node a.js", "sh -c 'cd \"$(find x)/..\"; node a.js",
                    "sh -c 'node $SCRIPT a.js", "sh -c 'node `x`/a.js"});
}

TEST_CASE_FIXTURE(Machine, "a package's own programs are found, and its scripts wait for a look") {
    write("dist/a.js");
    write("package.json",
          R"({"name": "dev", "bin": {"dev-cli": "dist/a.js"}, "scripts": {"tsx": "node a.js"}})");
    expect({"yarn node dist/a.js", "npx .", "npx dev", "npx dev-cli", "npx -c 'node dist/a.js"},
           "dist/a.js", built_js);
    expect_nothing({"npm start", "pnpm tsx dist/a.js", "node --run serve", "npm install", "yarn"});
    expect_name({"npm start", "pnpm dev"}, "dev");
}

TEST_CASE_FIXTURE(Machine, "what people put in front of a server is seen through") {
    write("app/a.py");
    write("pyproject.toml", "[project.scripts]\ndev = 'app.a:main'");
    const auto check = [&](const std::string& line) {
        disk.add_program(path::join("/usr/bin", split(line, " ").front()));
        expect({line}, "app/a.py", "app/**/*.py");
    };
    for (const std::string prefix : {"poetry -C . run",
                                     "pdm run",
                                     "pipenv run",
                                     "hatch -e a run",
                                     "pixi run -e a",
                                     "conda run -s -n a",
                                     "micromamba run -p /e",
                                     "mise exec python@3 node@22 --",
                                     "mise x --",
                                     "asdf exec",
                                     "fnm exec --using=20",
                                     "volta run --node 20",
                                     "direnv exec .",
                                     "dotenv -e .env --",
                                     "npx dotenv-cli --",
                                     "npx -y @dotenvx/dotenvx run --",
                                     "op run --env-file=.env --",
                                     "doppler run -p a -c dev --",
                                     "infisical run --env=dev --novel --",
                                     "aws-vault exec dev --",
                                     "timeout -k 1 5",
                                     "nice -n 5 stdbuf -oL",
                                     "sudo --novel",
                                     "unheard-of run --profile python --",
                                     "npx -y some-proxy",
                                     "uvx some-proxy --"}) {
        check(prefix + " python app/a.py");
    }
    for (const auto* line :
         {"conda run -n a dev", "doppler run --command 'python app/a.py",
          "sops exec-env a.yaml 'python app/a.py", "python3 -m debugpy --listen 5678 app/a.py"}) {
        check(line);
    }
    disk.add_program("/usr/bin/ssh");
    write("data.txt");
    expect_nothing({"ssh host python app/a.py", "docker run image python app/a.py",
                    "unheard-of app/a.py", "unheard-of -- ./data.txt",
                    "unheard-of python absent.py"});
    disk.add_program(cwd + "/time");
    expect({"./time"}, "time", "time");
}

TEST_CASE_FIXTURE(Machine, "a stub is watched by its package") {
    write("package.json bin/cli.js");
    expect({"node bin/cli.js"}, "bin/cli.js", "**/*.{js,mjs,cjs}");
}

TEST_CASE_FIXTURE(Machine, "a runner may be given by its path") {
    write(
        "src/a.ts node_modules/tsx/dist/cli.mjs node_modules/ts-node/dist/bin.js "
        "/usr/lib/node_modules/npm/bin/npx-cli.js");
    disk.links[cwd + "/node_modules/.bin/tsx"] = cwd + "/node_modules/tsx/dist/cli.mjs";
    expect(
        {"node_modules/.bin/tsx src/a.ts", "node node_modules/.bin/tsx src/a.ts",
         "node_modules/tsx/dist/cli.mjs src/a.ts", "node node_modules/ts-node/dist/bin.js src/a.ts",
         "node /usr/lib/node_modules/npm/bin/npx-cli.js tsx src/a.ts", "pnpm tsx src/a.ts",
         "yarn run tsx src/a.ts", "bun x tsx src/a.ts"},
        "src/a.ts", source_ts);
}

TEST_CASE_FIXTURE(Machine, "the workspace packages that a server depends on are watched") {
    write("p/app/dist/a.js p/core/lib/x.js p/util/src/index.ts p/other/index.js");
    write("package.json", R"({"workspaces": ["p/*"]})");
    write(
        "p/app/package.json",
        R"({"name": "app", "scripts": {"start": "node dist/a.js"}, "dependencies": {"@x/core": "*", "zod": "3"}})");
    write(
        "p/core/package.json",
        R"({"exports": {".": {"types": "t.d.ts", "import": "./lib/x.js"}}, "dependencies": {"util": "workspace:*", "app": "workspace:*"}})");
    write("p/util/package.json", R"({"name": "util", "main": "src/index.ts"})");
    write("p/other/package.json node_modules/zod/package.json", "{}");
    disk.links[cwd + "/node_modules/@x/core"] = cwd + "/p/core";
    const auto watched =
        "p/app/" + built_js + ", p/core/lib/**/*.{js,mjs,cjs}, p/util/" + source_ts;
    expect({"node p/app/dist/a.js"}, "p/app/dist/a.js", watched);
    write("package.json", "{}");
    write("pnpm-workspace.yaml", "packages:\r\n  - 'p/**'\r\n");
    expect({"pnpm -F ./p/app exec node dist/a.js"}, "p/app/dist/a.js", watched);
    expect_nothing({"pnpm --filter absent start"});
}

TEST_CASE_FIXTURE(Machine, "so are those of Go and Rust") {
    write("rs/core/Cargo.toml rs/util/Cargo.toml go/core/go.mod");
    write("go/app/go.mod", "module app\n// a comment\nreplace core => ../core\n");
    expect({"go -C go/app run ."}, "", "go/app/**/*.go, go/core/**/*.go");
    write("rs/Cargo.toml", "workspace.dependencies.util.path = 'util'");
    write("rs/app/Cargo.toml",
          "[dependencies]\ncore.path = '../core'\nserde = '1'\nutil.workspace = true");
    expect(
        {"env -C rs/app cargo run"}, "",
        "rs/app/**/{*.rs,Cargo.toml}, rs/core/**/{*.rs,Cargo.toml}, rs/util/**/{*.rs,Cargo.toml}");
}

}  // namespace
}  // namespace mcpvisor::watch
