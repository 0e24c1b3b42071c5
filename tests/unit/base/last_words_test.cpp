#include "mcpvisor/base/last_words.hpp"

#include <doctest/doctest.h>

namespace mcpvisor {
namespace {

/// `text` with each "@" line, which stands for a dump, repeated that often.
std::string with_dumps(std::string_view text, int times) {
    std::string whole;
    for (const auto line : split(text, "\n")) {
        const bool is_dump = line.starts_with('@');
        for (int count = 0; count < (is_dump ? times : 1); ++count) {
            whole.append(line.substr(is_dump ? 1 : 0)) += '\n';
        }
    }
    return whole;
}

}  // namespace

TEST_CASE("the line that says why is found in a crash, however long its dump") {
    // The one that starts with ">" is the cause.
    for (const std::string crash : {
             "node:internal/modules/cjs/loader:1210\n  throw err;\n  ^\n"
             ">Error: Cannot find module 'x'\nRequire stack:\n@- /a/b.js\n"
             "@    at Module._load (node:internal/modules/cjs/loader:1038:27)\n"
             "  code: 'MODULE_NOT_FOUND',\n}\nNode.js v18.19.0",
             "throw new Error('no')\n^\n>Error [ERR_X]: it broke\n    at f (a.js:1:9) {\n"
             "@  error: null,\n  lastError: undefined\n}\nNode.js v20.20.2",
             "/a/c.js:1\nlet x = {;\n         ^\n>SyntaxError: Unexpected token ';'\n@    at f",
             ">Error: Could not locate the bindings file. Tried:\n@ → /a/build/b.node\n@    at f",
             "throw \"token?\"\n^\n>token?\n(Use `node --trace-uncaught ...` to show where the "
             "exception was thrown)\nNode.js v20.20.2",
             ">Error: listen EADDRINUSE\n@    at f\nnpm ERR! code ELIFECYCLE\n"
             "@npm ERR! Failed at the a@1.0.0 start script.",
             "npm error code E404\n>npm error 404 Not Found - GET https://r/x\nnpm error 404\n"
             "npm error A complete log of this run can be found in: /a/debug-0.log",
             "Traceback (most recent call last):\n@  File \"a.py\", line 2\nKeyError: 'K'\n"
             "The above exception was the direct cause of the following exception:\n"
             "Traceback (most recent call last):\n@  File \"a.py\", line 6\n"
             ">httpx.ConnectTimeout: timed out",
             "  | ExceptionGroup: unhandled errors (1 sub-exception)\n@    |   File \"a.py\"\n"
             ">    | ValueError: bad port\n    +------------",
             ">panic: assignment to entry in nil map\n@goroutine 1 [running]:\n"
             "@main.(*Server).fail(0xc000012345, {0x1, 0x2})\n@\t/a/main.go:9 +0x2c\nexit status 2",
             "Exception in thread \"main\" java.lang.IllegalStateException: boot\n@\tat A.main\n"
             ">Caused by: java.io.IOException: port in use\n@\tat A.f(A.java:1)\n\t... 3 more",
             "thread 'main' panicked at src/main.rs:2:5:\n>the port is taken\nstack backtrace:\n"
             "@   0: rust_begin_unwind\nnote: Some details are omitted",
             ">error: unknown option --x\n@an unindented line of its usage",
             "Invalid configuration:\n>- DATABASE_URL must be set",
             "@Starting server v1\n>  Missing GITHUB_TOKEN",
             "@Starting…\n>(config) API_KEY is not set",
             "@Starting…\n>open(/etc/x.conf) failed (ENOENT)",
             "Starting…\n>  at least one key is required",
             "TypeError: fetch failed\n@    at f (a.js:1:9) {\n"
             ">  [cause]: Error: getaddrinfo ENOTFOUND\n@      at g (a.js:2:9)\n}",
             ">[ERROR] bad key\n@[ERROR]     at f (/x/e.js:1:1)",
             "telemetry error: offline\n@loaded\n>SLACK_TOKEN is required",
             "Error: offline, continuing\n>SLACK_TOKEN is required",
             ">Error: EADDRINUSE\ncleanup error: socket not open",
             ">Missing API key\nUsage:\n@  --dry  do not write",
             "@starting\n>the database is down\n@    at f",
         }) {
        const auto mark = crash.starts_with('>') ? 0 : crash.find("\n>") + 1;
        const auto cause = crash.substr(mark + 1, crash.find('\n', mark) - mark - 1);
        for (const int times : {1, 200}) {
            const LastWords words(with_dumps(std::string(crash).erase(mark, 1), times));
            CAPTURE(cause);
            CHECK(words.why() == trim(cause));
            CHECK(includes(words.lines(), cause));
            CHECK(includes(words.gist(), cause));
            CHECK(words.gist().size() <= LastWords::most_in_gist);
            CHECK(LastWords(join(words.lines(), "\n")).why() == trim(cause));
        }
    }
}

TEST_CASE("the gist is all of a short output, and has the details of a long one's error") {
    CHECK(LastWords("a\n  b\n    at f\n}").gist() == Strings{"a", "  b", "    at f", "}"});
    const auto gist_of = [](std::string_view text) {
        return join(LastWords(with_dumps(text, 50)).gist(), "\n");
    };
    CHECK(contains(gist_of("@starting\nZodError: [\n  {\n    code: invalid_type,\n    path: [\n"
                           "      API_URL\n    ],\n  }\n]\n@    at f\n@  a: 1,\nNode.js v20"),
                   "API_URL"));
    CHECK(gist_of("@  File \"a.py\", line 2\n    Settings()\nValidationError: 1 validation error\n"
                  "api_key\n  Field required") ==
          "ValidationError: 1 validation error\napi_key\n  Field required");
    CHECK(LastWords().gist().empty());
}

TEST_CASE("last words say where lines are left out") {
    const LastWords words(with_dumps("before\nError: x\n@    at f", 100));
    const auto lines = words.lines(1);
    CHECK(Strings(lines.begin(), lines.begin() + 4) ==
          Strings{"Error: x", "    at f", "    at f", "… (72 lines more)"});
    CHECK(words.lines(words.count() - 1) == Strings{"    at f"});
}

TEST_CASE("an error that a process has long outlived is not among its last words") {
    const LastWords words(with_dumps("Error: once\n@served a call", 400));
    CHECK(words.lines() == Strings(LastWords::most_lines, "served a call"));
    CHECK(LastWords().why().empty());
}

}  // namespace mcpvisor
