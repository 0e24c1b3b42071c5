#include <doctest/doctest.h>

#include <array>

#include "config_fixture.hpp"

using namespace mcpvisor;
using namespace mcpvisor::testing;

TEST_CASE_FIXTURE(ConfigFixture,
                  "a whole line in command is split, but a path with spaces is not") {
    context.environment["DIR"] = "/my files";
    CHECK(define(R"("command": " node 'a b'  c\\ d \"\" ${DIR}/e ${NO:-f g}")").args ==
          Strings{"a b", "c d", "", "/my files/e", "f g"});
    CHECK(server("a").command == "node");
    CHECK(define(R"("command": "\"/my files/x\" -v")").command == "/my files/x");
    CHECK(define(R"("command": "/my files/x")").command == "/my files/x");
    CHECK(define(R"("command": "my tool", "args": ["-v"])").command == "my tool");
}

TEST_CASE_FIXTURE(ConfigFixture, "a bad entry fails alone, and says why") {
    const std::array refusals{
        Refusal{R"("node x")", "bad: it is no server"},
        Refusal{R"({"args": []})", "bad: it has no command"},
        Refusal{R"({"type": "stdio", "url": "u"})", "bad: it has no command"},
        Refusal{R"({"commnad": "x"})", "bad.commnad: the entry has no command; did you mean"},
        Refusal{R"({"command": " "})", "bad.command: it is empty"},
        Refusal{R"({"command": [], "args": ["x"]})", "bad.command: it is empty"},
        Refusal{R"({"command": "npx\u00a0-y\u00a0x"})", "it has a no-break space"},
        Refusal{R"({"command": "cd x && y"})", "needs a shell"},
        Refusal{R"({"command": "K=/hunter2 y"})", "needs a shell"},
        Refusal{R"({"command": "x 'hunter2"})", "a quote in it is open"},
        Refusal{R"({"command": "C:\\Program Files\\x.exe"})", "bad.command: it is a Windows path"},
        Refusal{R"({"command": "${cwd}\\venv\\python"})", "bad.command: it is a Windows path"},
        Refusal{R"({"command": "x", "cwd": "d:/x"})", "bad.cwd: it is a Windows path"},
        Refusal{R"({"command": "x", "args": "hunter2"})", "bad.args: it is a string; give a list"},
        Refusal{R"({"command": "x", "args": [1, null]})", "bad.args[1]: it is null"},
        Refusal{R"({"command": "x", "args": ["\u0000"]})", "NUL"},
        Refusal{R"({"command": "x", "args": [")" + std::string(mib, 'x') + "\"]}", "too long"},
        Refusal{R"({"command": "x", "env": {"K": ["hunter2"]}})", "bad.env.K: it is a list"},
        Refusal{R"({"command": "x", "env": {"K=hunter2": ""}})", "bad.env: a name"},
        Refusal{R"({"command": "x", "envFile": "gone"})", "/src/shop/gone does not exist"},
        Refusal{R"({"command": "x", "disabled": "maybe"})", "give true or false"},
        Refusal{R"({"command": "x", "debounce": 5})", "bad.debounce: '5' is not a duration"},
        Refusal{R"({"command": "x", "debounce": "${WORD}"})", "expand to a bad value"},
        Refusal{R"({"command": "x", "sessionIdle": "0s"})", "too short"},
        Refusal{R"({"command": "x", "build": "make"})", "build needs watch"},
        Refusal{R"({"command": "mcpvisor"})", "on itself"},
        Refusal{R"({"command": "mcpvisor connect good"})", "on itself"},
        Refusal{R"({"command": "mv", "args": ["rpc"]})", "on itself"},
        Refusal{R"({"command": "mcpvisor run -- mcpvisor serve"})", "on itself"},
        Refusal{R"({"command": "mcpvisor run --"})", "on itself"},
        Refusal{R"({"command": "sh", "args": ["-c", "exec mcpvisor connect a"]})", "on itself"},
        Refusal{R"({"command": "mcpvisor run --http 80 -- x"})", "--http is no setting"},
        Refusal{R"({"command": "mcpvisor run --linger -- x"})", "--linger needs a value"},
        Refusal{R"({"command": "mcpvisor run -q --verbose -- x"})", "contradict each other"},
        Refusal{R"({"command": "mcpvisor run --linger 3 -- x"})", "--linger: '3' is not"},
    };
    context.environment["WORD"] = "hunter2";
    disk.add_program("/opt/mcpvisor");
    disk.links["/bin/mv"] = "/opt/mcpvisor";
    for (const auto& refusal : refusals) {
        read("my.json",
             "{\"mcpServers\": {\"good\": {\"command\": \"x\"},\n\"bad\": " + refusal.input + "}}");
        CAPTURE(problems());
        REQUIRE(result.problems().size() == 1);
        CHECK(result.servers.at("bad").problem->line == 2);
        CHECK_FALSE(contains(result.servers.at("bad").problem->cause, "; "));
        CHECK(server("bad").name == "bad");
        CHECK(server("good").command == "x");
        CHECK(contains(problems(), refusal.words));
        CHECK_FALSE(contains(problems(), "hunter2"));
    }
}

TEST_CASE_FIXTURE(ConfigFixture, "a wrapped entry is the server inside it") {
    const auto plain = define(
        R"("command": "x", "args": ["--", "y"], "watch": ["a", "b", "c"], "share": "single")");
    CHECK(define(R"("command": "/opt/mcpvisor", "watch": "old", "args": ["connect", "--name", "n",
        "-w", "a", "-wb", "--watch=c", "--share", "single", "--", "x", "--", "y"])") == plain);
    CHECK(define(R"("command": "mcpvisor run --no-watch -- x")").settings.watch == Strings{});
    CHECK(define(R"("command": "mcpvisor run -q -- x")").command == "x");
    CHECK(define(R"("command": "mcpvisor run --verbose -- x")").command == "x");
    CHECK(define(R"("command": "ssh box mcpvisor connect a")").command == "ssh");
}

TEST_CASE_FIXTURE(ConfigFixture, "a slip of a key gets a suggestion, and a client's own key none") {
    define(R"("command": "x", "debonce": "1s", "idle_stop": "1m")");
    CHECK(contains(warnings(), "a.debonce: it is ignored; did you mean debounce?"));
    CHECK(contains(warnings(), "did you mean idleStop?"));

    define(R"("command": "x", "type": "stdio", "timeout": 5, "trust": true, "tools": [], "dev": {},
        "disabledTools": [], "enabled_tools": [], "description": "", "startup_timeout_sec": 9)");
    CHECK(problems() + warnings() == "");
}

TEST_CASE_FIXTURE(ConfigFixture, "signs of Windows among the arguments are only warned of") {
    CHECK(define(R"("command": "cmd", "args": ["/c", "C:\\x"])").args.size() == 2);
    CHECK(contains(warnings(), "args[1]: it is a Windows path"));
    CHECK(contains(warnings(), "cmd /c is for Windows"));
}
