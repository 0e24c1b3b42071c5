#include "machine.hpp"

namespace mcpvisor::watch {
namespace {

constexpr const char* output = "dist/**/*.{js,mjs,cjs}";
constexpr const char* sources = "src/**/*.{ts,tsx,mts,cts,js,jsx,mjs,cjs}";

TEST_CASE_FIXTURE(Machine, "the entry is what the tree runs, whatever launched it") {
    write("package.json dist/a.js dev.env node_modules/.bin/dotenv");
    expect_nothing({"npm start"});
    see("npm start", {"npm start", "sh -c 'trap x; node dist/a.js",
                      "node node_modules/.bin/dotenv -e dev.env -- node dist/a.js",
                      "node dist/a.js", "/usr/bin/python3 /usr/lib/helper.py"});
    expect({"npm start"}, "dist/a.js", output);
    CHECK(role("npm start", "dev.env") == Role::part);

    const auto stored = seen.serialize(cwd);
    cwd = "/home/me/worktree";
    CHECK(Sighting::parse(stored, command_of(define("npm start"), disk)).code.empty());
    write("package.json dist/a.js");
    seen = Sighting::parse(stored, command_of(define("npm start"), disk));
    expect({"npm start"}, "dist/a.js", output);
}

TEST_CASE_FIXTURE(Machine, "a program that an installed server runs is not that server") {
    write("package.json app.js node_modules/srv/index.js scripts/run.sh");
    Look look{{{.words = {"node", "node_modules/srv/index.js"}, .cwd = cwd, .pid = 1, .input = 7},
               {.words = {"node", "app.js"}, .cwd = cwd, .pid = 2, .parent = 1}},
              WallTime(1h)};
    const auto entries = [&] {
        const auto code = sight(command_of(define("npm start"), disk), look, {}).code;
        return code.empty() ? "" : std::string(path::relative(code.front().entry, cwd));
    };
    CHECK(entries().empty());
    look.tree[1].input = 7;
    CHECK(entries() == "app.js");
    look.tree[1].environment = {{"npm_lifecycle_script", "./scripts/run.sh"}};
    CHECK(entries() == "scripts/run.sh");
}

TEST_CASE_FIXTURE(Machine, "a process that has changed its folder is still found") {
    write("app/a.py");
    const Look look{{{{"python3", "app/a.py"}, "/var/lib/data"}}, WallTime(1h)};
    seen = sight(command_of(define("env unheard-of"), disk), look, {});
    expect({"env unheard-of"}, "app/a.py", "app/**/*.py");
}

TEST_CASE_FIXTURE(Machine, "installed code, and what is made for one launch, is not watched") {
    write("package.json go.mod main.go node_modules/.bin/remote /tmp/x1/a.js");
    see("npm start", {"npm start", "node node_modules/.bin/remote"});
    expect_nothing({"npm start"});
    const auto launched = tick();
    touch("/tmp/x1/a.js");
    see("npm start", {"node /tmp/x1/a.js"}, launched);
    CHECK(!role("npm start", "/tmp/x1/a.js"));
    CHECK(role("npm start", "main.go") == Role::code);
    disk.add_program("/var/cache/go/exe/a");
    see("npm start", {"go run .", "/var/cache/go/exe/a"});
    expect({"npm start"}, "", "**/*.go");
}

TEST_CASE_FIXTURE(Machine,
                  "until its entry has been seen, a project's task is watched as a whole") {
    write("package.json dist/a.js");
    SUBCASE("it has failed") {
        see("npm start", {});
    }
    SUBCASE("it has given itself a title") {
        see("npm start", {"npm start", "weather-server"});
    }
    CHECK(role("npm start", "lib/x.ts") == Role::code);
    CHECK(role("npm start", "package.json") == Role::manifest);
    expect_nothing({"npx -y @a/b"});
    see("npm start", {"node dist/a.js"});
    see("npm start", {});
    expect({"npm start"}, "dist/a.js", output);
}

struct Wrapped : Machine {
    Wrapped() { write("package.json src/a.ts dist/a.js"); }

    enum class Build : std::uint8_t { none, before_fork, after_fork };

    void launch(Build build) {
        const auto launched = tick();
        if (build == Build::before_fork) {
            touch("dist/a.js");
        }
        const auto forked = tick();
        if (build == Build::after_fork) {
            touch("dist/a.js");
        }
        see("npm start", {"node dist/a.js"}, launched, forked);
    }
    void expect_both() { expect({"npm start"}, "dist/a.js", std::string(output) + ", " + sources); }
};

TEST_CASE_FIXTURE(Wrapped, "a launch that builds is watched by its sources") {
    SUBCASE("as soon as it has written the output before running it") {
        launch(Build::before_fork);
    }
    SUBCASE("or once it has written that twice, for no edit") {
        launch(Build::after_fork);
        expect_both();
        launch(Build::after_fork);
    }
    expect({"npm start"}, "", sources);
    launch(Build::none);
    expect({"npm start"}, "", sources);
}

TEST_CASE_FIXTURE(Wrapped, "its sources stay watched though a launch has left an edit unbuilt") {
    launch(Build::before_fork);
    for (int edits = 0; edits < 3; ++edits) {
        touch("src/a.ts");
        launch(Build::none);
        expect_both();
    }
}

TEST_CASE_FIXTURE(Wrapped, "a compiler that races with launches isn't taken for their own") {
    launch(Build::before_fork);
    for (int edits = 0; edits < 3; ++edits) {
        touch("src/a.ts");
        launch(Build::after_fork);
        expect_both();
    }
}

TEST_CASE("a watching compiler is known by its words and its folder") {
    CHECK(is_watching_compiler({"node", "/p/node_modules/.bin/tsc", "-w"}, "/", "/p"));
    CHECK(is_watching_compiler({"esbuild", "a.ts", "--watch=forever"}, "/p/src", "/p"));
    CHECK(is_watching_compiler({"tsc", "-b", "--watch"}, "/p", "/p/packages/a"));
    CHECK(!is_watching_compiler({"tsc", "--watch"}, "/q", "/p"));
    CHECK(!is_watching_compiler({"tsc"}, "/p", "/p"));
    CHECK(!is_watching_compiler({"/bin/mcpvisor", "run", "--watch", "src"}, "/p", "/p"));
    CHECK(!is_watching_compiler({"node", "/p/node_modules/.bin/vitest", "watch"}, "/p", "/p"));
}

}  // namespace
}  // namespace mcpvisor::watch
