#include "mcpvisor/watch/selection.hpp"

#include <doctest/doctest.h>

#include "fake_disk.hpp"
#include "mcpvisor/base/error.hpp"

namespace mcpvisor::watch {
namespace {

Selection watching(const Strings& patterns, const Strings& ignore = {},
                   const std::string& cwd = "/p") {
    const testing::FakeDisk disk;
    std::vector<Rule> rules;
    for (const auto& pattern : patterns) {
        rules.push_back(parse_rule(pattern, cwd, disk));
    }
    return {rules, ignore, cwd};
}

TEST_CASE("a rule's base is the literal start of its pattern") {
    testing::FakeDisk disk;
    disk.files["/p/app/[id]/x.js"] = "";
    CHECK(parse_rule("./src/", "/p", disk) == Rule{"/p/src"});
    CHECK(parse_rule("../lib/**/*.js", "/p", disk) == Rule{"/lib", "**/*.js"});
    CHECK(parse_rule("/q/{a,b/c}/x", "/p", disk) == Rule{"/q", "{a,b/c}/x"});
    CHECK(parse_rule("app/[id]/x.js", "/p", disk) == Rule{"/p/app/[id]/x.js"});
    CHECK(parse_rule("app/[id]/*.js", "/p", disk) == Rule{"/p/app/[id]", "*.js"});
    CHECK(parse_rule("app/[ab]/x.js", "/p", disk) == Rule{"/p/app", "[ab]/x.js"});
    CHECK(parse_rule(R"(a\*b/c)", "/p", disk) == Rule{"/p/a*b/c"});
}

TEST_CASE("a malformed pattern is a usage error that quotes it") {
    CHECK_THROWS_WITH_AS(watching({"src/{a"}), "bad watch pattern 'src/{a': a '{' is never closed",
                         Error);
    CHECK_THROWS_WITH_AS(watching({"."}, {"[a"}), "bad ignore pattern '[a': a '[' is never closed",
                         Error);
    CHECK_THROWS_AS(watching({""}), Error);
    CHECK_THROWS_AS(watching({"{/a,/b}"}), Error);
    CHECK_THROWS_AS(watching({"."}, {""}), Error);
    CHECK_THROWS_AS(watching({"."}, {"!keep"}), Error);
}

TEST_CASE("only folders that could hold a covered file are entered") {
    const auto selection = watching({"*.py", "pkgs/*/src", "dist"});
    CHECK(selection.covers("/p/a.py"));
    CHECK(selection.covers("/p/pkgs/a/src/deep/x"));
    CHECK(selection.covers("/p/dist/build/out/target/x"));
    CHECK_FALSE(selection.covers("/p/distant/x"));
    CHECK(selection.enters("/p"));
    CHECK(selection.enters("/p/pkgs/a"));
    CHECK(selection.enters("/p/pkgs/a/src/deep"));
    CHECK_FALSE(selection.enters("/"));
    CHECK_FALSE(selection.enters("/p/sub"));
    CHECK_FALSE(selection.enters("/p/pkgs/a/test"));
}

TEST_CASE("noise is ignored beneath a base") {
    const auto selection = watching({".", "**/*.js"});
    for (const auto* file :
         {".git/HEAD", "a/node_modules/b/c.js", "__pycache__/a", "app.log", "app.log.1", "a.db",
          "a.sqlite-wal", "a.db-journal", ".a.js.swp", "a.js~", ".#a.js", "4913",
          "a.js___jb_tmp___", "a.pyc", "a.tsbuildinfo"}) {
        CAPTURE(file);
        CHECK_FALSE(selection.covers(path::join("/p", file)));
    }
    CHECK_FALSE(selection.enters("/p/.venv"));
    CHECK_FALSE(selection.enters("/p/node_modules/b"));
    CHECK(selection.covers("/p/logs/my-journal"));
    CHECK(selection.covers("/p/org.db/a.js"));
}

TEST_CASE("noise that is asked for by name is watched") {
    const auto selection = watching({"node_modules/foo", "app.log", "*.db", "*/venv/*.cfg", "src"});
    CHECK(selection.covers("/p/node_modules/foo/a.js"));
    CHECK(selection.covers("/p/app.log"));
    CHECK(selection.covers("/p/a.db"));
    CHECK(selection.covers("/p/a/venv/pyvenv.cfg"));
    CHECK_FALSE(selection.enters("/p/node_modules/foo/node_modules"));
    CHECK_FALSE(selection.covers("/p/src/a.db"));
    CHECK_FALSE(selection.covers("/p/.#a.db"));
}

TEST_CASE("an ignore without a slash matches any name beneath the base") {
    const auto selection = watching({"src", "a.json"}, {"*.{json,md}", "gen/", "src", "p"});
    CHECK(selection.enters("/p/src"));
    CHECK(selection.covers("/p/src/a.js"));
    CHECK(selection.covers("/p/src/gen"));
    CHECK_FALSE(selection.covers("/p/src/a/b.md"));
    CHECK_FALSE(selection.covers("/p/a.json"));
    CHECK_FALSE(selection.covers("/p/src/a/gen/b.js"));
    CHECK_FALSE(selection.enters("/p/src/a/gen"));
}

TEST_CASE("an ignore with a slash starts at the working directory") {
    const auto selection =
        watching({".", "/q"}, {"./data", "a/*.js", "/[p]/b/", "c/**", "../q/x", "**/fix"}, "/[p]");
    for (const auto* folder : {"/[p]/data", "/[p]/b", "/[p]/c", "/q/x", "/q/a/fix"}) {
        CAPTURE(folder);
        CHECK_FALSE(selection.enters(folder));
        CHECK_FALSE(selection.covers(path::join(folder, "file")));
    }
    CHECK_FALSE(selection.covers("/[p]/a/x.js"));
    CHECK(selection.covers("/[p]/z/a/x.js"));
    CHECK(selection.enters("/[p]/z/data"));
}

TEST_CASE("an inferred rule covers only code, and stays out of its excluded folder") {
    const Selection selection({{"/p", "**/*.{rs,js}", Role::code, "target"}}, {}, "/p");
    CHECK(selection.covers("/p/src/target/mod.rs"));
    CHECK_FALSE(selection.enters("/p/target"));
    CHECK_FALSE(selection.covers("/p/target/debug/out.rs"));
    CHECK_FALSE(selection.covers("/p/chart.js/data.json"));
}

TEST_CASE("a selection describes itself briefly") {
    CHECK(watching({"dist/**/*.{js,mjs}", "server.py", "*.py", ".", "/q"}).describe() ==
          "dist/**/*.{js,mjs}, server.py, *.py, ., /q");
    CHECK(watching({"a", "b", "c", "d", "e", "f", "g"}).describe() ==
          "a, b, c, d, e, f and 1 more");
    CHECK(watching({"/q/a"}, {}, "/").describe() == "/q/a");
    CHECK(watching({}).describe() == "nothing");
}

}  // namespace
}  // namespace mcpvisor::watch
