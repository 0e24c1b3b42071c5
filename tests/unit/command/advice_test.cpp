#include "machine.hpp"

namespace mcpvisor::watch {
namespace {

struct AdvisedMachine : Machine {
    std::string advice(std::string_view line) {
        disk.add_program(path::join("/usr/bin", split(line, " ").front()));
        Strings lines;
        for (const auto& one : infer(define(line), disk, seen).advice) {
            lines.push_back(one.describe());
        }
        return join(lines, "\n");
    }
};

TEST_CASE_FIXTURE(AdvisedMachine,
                  "a watcher inside the command is named, with the command to use") {
    write("a.js a.ts a.py");
    write("package.json", R"({"main": "a.js"})");
    for (const auto& [line, culprit, replacement] :
         std::initializer_list<std::array<std::string, 3>>{
             {"tsx watch --exclude x --no-cache a.ts", "tsx watch", "tsx --no-cache a.ts"},
             {"tsx watch a.ts --token hunter2", "tsx watch", "tsx a.ts …"},
             {"node --watch-path src --import tsx a.ts", "node --watch-path",
              "node --import tsx a.ts"},
             {"bun --hot run a.ts", "bun --hot", "bun run a.ts"},
             {"deno run -A --watch=src a.ts", "deno --watch", "deno run -A a.ts"},
             {"npx nodemon -q a.js", "nodemon", "node a.js"},
             {"nodemon", "nodemon", "node ."},
             {"nodemon a.ts --exec tsx", "nodemon", "tsx a.ts"},
             {"nodemon -e py -x 'python a.py", "nodemon", "python a.py"},
             {"ts-node-dev --respawn a.ts", "ts-node-dev", "ts-node a.ts"},
             {"uv run watchfiles 'python a.py", "watchfiles", "python a.py"},
             {"watchexec -r -e py -- python a.py", "watchexec", "python a.py"},
             {"fastmcp run a.py --reload", "fastmcp --reload", "fastmcp run a.py"},
             {"cargo watch -q -x run", "cargo watch", "cargo run"},
         }) {
        const auto said = advice(line);
        CAPTURE(said);
        CHECK(said.starts_with(culprit + " restarts"));
        CHECK(contains(said, "run " + replacement + " in its place"));
    }
    expect({"nodemon a.js"}, "a.js", "**/*.{js,mjs,cjs}");
    for (const auto* line : {"node a.js --watch", "node watch", "sh -c 'tsc --watch & node a.js"}) {
        CHECK(advice(line).empty());
    }
    write("node_modules/.bin/tsx");
    see("npm run dev", {"node node_modules/.bin/tsx watch a.ts", "node --import x a.ts"});
    CHECK(advice("npm run dev").starts_with("tsx watch restarts"));
}

TEST_CASE_FIXTURE(AdvisedMachine, "a cached copy gets advice, and a live one is watched") {
    write("src/dev/__init__.py");
    write("pyproject.toml", "[project]\nname = 'dev'\nscripts.dev = 'dev:main'");
    for (const auto* line :
         {"uvx --from . dev", "uvx .", "uvx --refresh --from /home/me/proj[x] dev",
          "uv tool run --from ../proj dev", "pipx run --spec . dev", "uv run --no-editable dev"}) {
        CHECK_MESSAGE(advice(line).ends_with("run uv run --project /home/me/proj dev in its place"),
                      std::string(line));
    }
    for (const auto* line : {"uv run --project /home/me/proj dev", "uvx --with-editable . dev",
                             "uvx --no-cache --from . dev"}) {
        CHECK(advice(line).empty());
        expect({line}, "src/dev/__init__.py", "src/**/*.py");
    }
    CHECK(advice("uvx --from git+https://example.com/dev dev").empty());
}

TEST_CASE_FIXTURE(AdvisedMachine, "output that is older than its source gets the flags to use") {
    write("src/a.ts src/b.ts src/b.d.ts src/a.test.ts tools/d.ts out/a.js out/b.js");
    write("tsconfig.json", "\xEF\xBB\xBF{ // ours\r\n\"include\": [\"src/**/*\"],}");
    for (const auto* file : {"src/b.ts", "out/b.js", "src/b.d.ts", "src/a.test.ts", "tools/d.ts"}) {
        touch(file);
    }
    CHECK(advice("node out/a.js").empty());

    touch("src/b.ts");
    CHECK(advice("node out/a.js") ==
          "out/a.js is older than src/b.ts, so the server runs old code; give mcpvisor --watch src "
          "--build 'npx tsc -p .'");
    write("package.json", R"({"scripts": {"build": "tsc", "start": "node out/a.js"}})");
    write("pnpm-lock.yaml");
    CHECK(advice("node out/a.js").ends_with("--watch src --build 'pnpm run build'"));
    CHECK(advice("node /home/me/proj/out/a.js")
              .ends_with("--watch /home/me/proj/src --build 'cd /home/me/proj && pnpm run build'"));
    CHECK(advice("node tools/d.js").empty());

    auto built = define("node out/a.js");
    built.settings.build = "make";
    CHECK(infer(built, disk).advice.empty());
}

TEST_CASE_FIXTURE(AdvisedMachine, "any outDir, bundles and output beside its source") {
    write("app/package.json app/code/a.ts app/js/a.js");
    write("app/tsconfig.json", R"({"compilerOptions": {"outDir": "js", "rootDir": "code"}})");
    CHECK(advice("node app/js/a.js").empty());
    touch("app/code/a.ts");
    CHECK(
        advice("node app/js/a.js").ends_with("--watch app/code --build 'cd app && npx tsc -p .'"));

    write("bundle/src/a.ts bundle/src/b.ts bundle/dist/a.js flat/a.ts flat/a.js flat/plain.js");
    write("bundle/tsconfig.json flat/tsconfig.json", R"({"extends": "./tsconfig.json"})");
    touch("bundle/src/b.ts");
    touch("flat/a.ts");
    CHECK(advice("node bundle/dist/a.js")
              .starts_with("bundle/dist/a.js is older than bundle/src/b.ts"));
    CHECK(contains(advice("node flat/a.js"), "--watch 'flat/**/*.ts' --build"));
    CHECK(advice("node flat/plain.js").empty());
    disk.files.erase(cwd + "/bundle/dist/a.js");
    CHECK(advice("node bundle/dist/a.js").starts_with("bundle/dist/a.js has yet to be built"));
}

}  // namespace
}  // namespace mcpvisor::watch
