#include <doctest/doctest.h>

#include <array>

#include "config_fixture.hpp"

using namespace mcpvisor;
using namespace mcpvisor::testing;

namespace {

std::string utf16(std::u16string_view text, bool big_endian) {
    std::string bytes;
    for (const char16_t unit : u'\uFEFF' + std::u16string(text)) {
        const auto high = static_cast<char>(unit >> 8U);
        const auto low = static_cast<char>(unit & 0xFFU);
        bytes += big_endian ? std::string{high, low} : std::string{low, high};
    }
    return bytes;
}

std::string repeated(std::string_view text, std::size_t times) {
    std::string result;
    for (; times > 0; --times) {
        result += text;
    }
    return result;
}

}  // namespace

TEST_CASE_FIXTURE(ConfigFixture, "comments and trailing commas are allowed, but not in strings") {
    read("my.json", R"(// "open
        {"mcpServers": {"//": "a remark", "a": { /* } */ "command": "x",
            "args": ["a//b", "/* c */", "d,]", "e\\", /* last */ ], // more
        },},})");
    CHECK(problems() == "");
    CHECK(result.servers.size() == 1);
    CHECK(server("a").args == Strings{"a//b", "/* c */", "d,]", "e\\"});
}

TEST_CASE_FIXTURE(ConfigFixture, "a file means the same however it was saved") {
    constexpr std::u16string_view wide = u"{\"mcpServers\":\r\n{\"a\": {\"command\": \"é🦉\"}}}";
    const std::string rest = R"({"a": {"command": "é🦉"}}})";
    for (const auto& bytes :
         {utf16(wide, false), utf16(wide, true), "\uFEFF{\"mcpServers\":\r\n" + rest,
          "\uFEFF\uFEFF{\"mcpServers\":" + rest, "{\"mcpServers\": // old Mac\r" + rest,
          "{\u00A0\"mcpServers\":" + rest}) {
        read("my.json", bytes);
        CHECK(server("a").command == "é🦉");
    }
}

TEST_CASE_FIXTURE(ConfigFixture, "numbers and switches become text as they were spelt") {
    CHECK(define(R"("command": "x", "args": [80, 3.10, 1e3, -0, 123456789012345678901234, true])")
              .args == Strings{"80", "3.10", "1e3", "-0", "123456789012345678901234", "true"});
    read("my.toml",
         "[mcp_servers.a]\ncommand = 'x'\nargs = ['é', 3.10, 0x1F, 2020-01-02, false] # 1");
    CHECK(server("a").args == Strings{"é", "3.10", "0x1F", "2020-01-02", "false"});
}

TEST_CASE_FIXTURE(ConfigFixture, "the last of two equal keys counts, with a warning") {
    read("my.json",
         "{\"mcpServers\": {\n\"a\": {\"command\": \"x\"},\n\"a\": {\"command\": \"y\"}}}");
    CHECK(server("a").command == "y");
    CHECK(contains(warnings(), "my.json:3: mcpServers.a: it replaces the one on line 2"));
}

TEST_CASE_FIXTURE(ConfigFixture, "broken JSON is located and explained, but never quoted") {
    const std::array refusals{
        Refusal{"/*\r\n*/{\"env\": {\r\n\"K\": \"hunter2\\q\"}}", "my.json:3: env.K: a backslash"},
        Refusal{"{\"K\": \"hunter2\n}", "my.json:1: K: a string runs past"},
        Refusal{"{\"K\": 1\n\"L\": \"hunter2\"}", "my.json:2: a comma or closing bracket"},
        Refusal{"{\"K\": “hunter2”}", "straight double quotes"},
        Refusal{"{\"K\": \"hunter2\xE9\"}", "not UTF-8"},
        Refusal{"{\"K\": [\n", "ends too soon"},
        Refusal{"{} {}", "text follows the end"},
        Refusal{"{} /* hunter2", "comment"},
        Refusal{"```json\n{}\n```", "Markdown fence"},
        Refusal{" \n", "it is empty"},
        Refusal{"[]", "it is no object"},
        Refusal{R"({"mcpServers": [{}]})", "mcpServers: it is a list"},
        Refusal{std::string("{\0}\0", 4), "NUL"},
        Refusal{"\xFF\xFE{", "UTF-16"},
        Refusal{repeated("[", 100'000), "nested too deeply"},
        Refusal{repeated(std::string(mib, ' '), 33), "it is over 32 MiB"},
    };
    for (const auto& refusal : refusals) {
        read("my.json", refusal.input);
        CAPTURE(problems());
        CHECK(result.broken.size() == 1);
        CHECK(contains(problems(), refusal.words));
        CHECK_FALSE(contains(problems(), "hunter2"));
    }
}

TEST_CASE_FIXTURE(ConfigFixture, "broken TOML is located and explained") {
    const std::array refusals{
        Refusal{"[a]\n[b]\n[a]", "my.toml:3: "},
        Refusal{"\na = \"C:\\path\"", "my.toml:2: a backslash"},
        Refusal{"pin = 99999999999999999999", "too large"},
        Refusal{"[/]", "my.toml:1: "},
        Refusal{"[mcp_servers.café]", "close every quote"},
        Refusal{"a = " + repeated("[", 100'000), "my.toml:1: "},
        Refusal{repeated("a.", 100'000) + "a = 1", "too many dots"},
        Refusal{repeated("a.", 100) + "a = 1", "nested too deeply"},
    };
    for (const auto& refusal : refusals) {
        read("my.toml", refusal.input);
        CAPTURE(problems());
        CHECK(contains(problems(), refusal.words));
    }
}

TEST_CASE_FIXTURE(ConfigFixture, "a long TOML string keeps its accents") {
    read("my.toml", "[mcp_servers.a]\ncommand = \"\"\"\\\n  été\"\"\"");
    CHECK(server("a").command == "été");
}

TEST_CASE_FIXTURE(ConfigFixture, "an envFile is read as dotenv") {
    const auto file =
        write(".env",
              "\uFEFF# note\r\nexport A=1 # one\r\nB = 'x \\n#'\nC=\"l1\nl2\\n\\\"\"\n"
              "D=p#q=r\nE=\nnot a pair\nF=file");
    CHECK(define(R"("command": "x", "envFile": ".env", "env": {"F": "entry"})").env ==
          Environment{{"A", "1"},
                      {"B", "x \\n#"},
                      {"C", "l1\nl2\n\""},
                      {"D", "p#q=r"},
                      {"E", ""},
                      {"F", "entry"}});
    CHECK(contains(warnings(), ".env:8: the line is ignored"));
    CHECK(result.sources.contains(file));

    write(".env", "\nA=\"open");
    define(R"("command": "x", "envFile": ".env")");
    CHECK(contains(problems(), "a.envFile: /src/shop/.env:2: A: its quote is open"));
}
