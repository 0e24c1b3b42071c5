#include "mcpvisor/watch/survey.hpp"

#include <doctest/doctest.h>

#include "fake_file_system.hpp"

namespace mcpvisor::watch {
namespace {

struct Surveyed {
    FakeFileSystem file_system;
    std::map<std::string, std::string>& files = file_system.disk.files;
    Survey survey;

    Surveyed() { file_system.has_stamps = true; }

    void plan(const std::string& folder, Instant since = Instant::min(), Strings more = {}) {
        const Rule code{folder, "**/*.{js,ts,py,go,rs}", Role::code, "", "test_*.py *.test.*"};
        more.insert(more.begin(), {"/p", "/p/src"});
        survey.replan({.selection = {{code}, {}, "/p"}, .options = {}, .import_folders = more},
                      since);
    }
    Strings scan() {
        Strings found;
        for (const auto& file : survey.scan({"/"}, file_system, file_system.disk)) {
            found.push_back(file.path);
        }
        return found;
    }
    /// Those outside the plan, with a `?` on a file that may be a store.
    std::string belongings() {
        scan();
        Strings names;
        for (const auto& [file, content] : files) {
            const auto role = survey.selection().role_of(file);
            if (role && (*role != Role::code || !file.starts_with("/p/src"))) {
                names.push_back(std::string(path::relative(file, "/p")) +
                                (role == Role::prompt ? "?" : ""));
            }
        }
        return join(names, " ");
    }
    void add(std::string_view names) {
        for (const auto name : split(names, " ")) {
            files[path::resolve("/p", name)] = "";
        }
    }
};

TEST_CASE_FIXTURE(Surveyed, "what JavaScript imports is watched, and what it merely reads is not") {
    add("src/a.json src/b.json src/c.json src/db.json src/memory.json src/run.test.ts "
        "lib/deep.json lib/y.ts "
        "system.md README.md node_modules/x/a.json");
    files["/p/lib/x.ts"] = "export * from './deep.json'";
    files["/p/src/main.ts"] = R"(// it's here
        import a from "./a.json" with {type: "json"}; const b = require( './b' );
        import c from '@/c.json'; import y from "@/lib/y"; await import(`./run.test.js`); import "../lib/x";
        const db = require("./db.json"); writeFileSync(join(here, "db.json"), "");
        read(new URL("./memory.json", import.meta.url)); read(top + "/system.md"); read("README.md");
        require("../node_modules/x/a.json"))";
    plan("/p/src");
    CHECK(belongings() ==
          "lib/deep.json lib/x.ts lib/y.ts src/a.json src/b.json src/c.json src/db.json "
          "src/run.test.ts "
          "system.md?");
}

TEST_CASE_FIXTURE(Surveyed, "so is what Python imports, and what Go and Rust embed") {
    add("lib/__init__.py lib/a.py lib/test_a.py one.py unused.py src/tools/test_runner.py "
        "src/tools/test_other.py src/t/a.txt src/s/b/c.css src/t/b.bin logo.svg");
    files["/p/src/main.py"] =
        "import os, lib.a as a\r\nif x:\n    from one import b\nfrom .tools import (\n  c,\n  "
        "test_runner,\n)";
    files["/p/src/main.go"] = "//go:embed t/*.txt all:s [bad\nvar files embed.FS";
    files["/p/src/main.rs"] = R"(const LOGO: &str = include_str!("../logo.svg");)";
    plan("/p/src");
    CHECK(belongings() ==
          "lib/__init__.py lib/a.py logo.svg one.py src/s/b/c.css src/t/a.txt "
          "src/tools/test_runner.py");
}

TEST_CASE_FIXTURE(Surveyed, "a file that is read once, as the code loads, is as good as imported") {
    add("src/data/table.json conf.yaml src/state.json src/each.json log.txt");
    add("src/by_name.json");
    files["/p/src/main.py"] = R"(
PATH = HERE / "by_name.json"
NAMED = json.loads(
    PATH.read_text()
)
TABLE = json.loads((HERE / "data" / "table.json").read_text())
with open("conf.yaml") as file:
    pass
with open("log.txt", "a") as log:
    pass
STATE = json.load(open("src/state.json"))
def call():
    json.dump(json.load(open("src/each.json")), open("src/state.json", "w"))
)";
    plan("/p/src");
    CHECK(belongings() == "conf.yaml? src/by_name.json? src/data/table.json?");
}

TEST_CASE_FIXTURE(Surveyed, "a file that the code writes is a store, whoever changes it") {
    add("notes.md hello.md CLAUDE.md src/db.json");
    files["/p/src/a.js"] = R"(const NOTES = join(top, "notes.md"), other = 1;
        read(NOTES); read("hello.md"); skip("CLAUDE.md");
        writeFileSync("db.json", x);
        fs.appendFileSync(NOTES, text))";
    plan("/p/src");
    CHECK(belongings() == "hello.md?");
    files["/p/src/b.js"] = "require('./db.json'); require('../later')";
    scan();
    files["/p/src/db.json"] = files["/p/later.js"] = "2";
    const auto found = survey.scan({"/"}, file_system, file_system.disk);
    REQUIRE(found.size() == 2);
    CHECK(found[0].path == "/p/later.js");
    CHECK(found[1].role == Role::prompt);
}

TEST_CASE_FIXTURE(Surveyed, "a file that comes into view is news only if a process may lack it") {
    add("src/a.js old/a.js old/b.js t.json /elsewhere/core/x.py");
    files["/p/src/b.py"] = "import core";
    plan("/p/src");
    scan();
    files["/p/src/a.js"] = "require('../t.json')";
    CHECK(scan() == Strings{"/p/src/a.js"});
    files["/p/t.json"] = "2";
    CHECK(scan() == Strings{"/p/t.json"});

    file_system.disk.times["/p/old/b.js"] = file_system.disk.times["/elsewhere/core/x.py"] = 7;
    plan("/p/old", Instant(Duration(5)), {"/elsewhere"});
    CHECK(scan() == Strings{"/p/old/b.js", "/elsewhere/core/x.py"});
    CHECK(scan().empty());
}

}  // namespace
}  // namespace mcpvisor::watch
